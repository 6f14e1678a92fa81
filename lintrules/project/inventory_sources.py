"""Reads what `-i` takes: INI and YAML files, folders and host lists. Scripts never run."""

import ast
import os
import re
import shlex
import string
import warnings
from collections.abc import Sequence

from lintrules import limits
from lintrules.errors import CannotCheck
from lintrules.project.config import Config
from lintrules.project.disk import VAULTED, YAML_SUFFIXES, Disk
from lintrules.project.inventory import Inventory
from lintrules.syntax.numbers import has_long_number
from lintrules.syntax.position import Malformed, Position, TooLarge, Unreadable
from lintrules.syntax.regex import bounded_regex
from lintrules.syntax.yaml_tree import Yaml, located, position_of

_IGNORED_SUFFIXES = (
    *(".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst"),
    *(".orig", ".cfg", ".retry"),
)
_TOO_LONG = f"a line is past the limit of {limits.LINE_CHARACTERS:,} characters"
_BAD_RANGE = "invalid host range; write it as [1:9] or [a:f]"
_NOT_SOURCES = frozenset({"group_vars", "host_vars", "vars_plugins"})
_PLUGINS = frozenset(
    "advanced_host_list auto constructed generator host_list ini script toml yaml".split()
)
SECTION = re.compile(r"\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$")
_YAML_KEY = re.compile(r"^[ \t]*[\w.-]+:[ \t]*$", re.M)
_CHILD = re.compile(r"([^:\]\s]+)\s*(?:#.*)?")
# Such a file is copied before it is used.
SAMPLE_SUFFIX = re.compile(r"\.(?:sample|example|dist|template)$")
_RANGE = re.compile(r"\[(\w*):(\w+)(?::(\d{1,9}))?\]", re.ASCII)
_ADDRESS_IN_BRACKETS = re.compile(r"\[([^\[\]]+)\]")
_WITH_PORT = re.compile(r"((?:[^:\[\]]|\[[^\]]*\])+):(\d{1,5})")


def load_inventory(disk: Disk, sources: Sequence[str], config: Config | None = None) -> Inventory:
    inventory, config = Inventory(), config or Config(disk, None)
    suffixes = tuple(config.words("ignore_extensions") or _IGNORED_SUFFIXES)
    patterns = [bounded_regex(each, 255) for each in config.words("ignore_patterns") or ()]

    def is_ignored(name: str) -> bool:
        return name.endswith(suffixes) or any(each.search(name) for each in patterns if each)

    for source in sources:
        path = os.path.abspath(source)
        if disk.is_folder(path):
            inventory.folders.append(path)
            for file in sorted(disk.files_below(path, _NOT_SOURCES), key=lambda f: f.split("/")):
                if not any(map(is_ignored, file[len(path) + 1 :].split("/"))):
                    _read_file(disk, file, inventory, config)
        elif disk.exists(path):
            inventory.folders.append(os.path.dirname(path))
            _read_file(disk, path, inventory, config)
        elif "," in source:
            for name in filter(None, (part.strip() for part in source.split(","))):
                name, port = _without_port(name, Position(""))
                inventory.add_host(name, "ungrouped", Position(""), {}, port)
        else:
            raise CannotCheck(f"the inventory {source} does not exist")
    if config.get("force_valid_group_names") in ("always", "silently"):
        inventory.make_group_names_valid()
    try:
        inventory.finish()
    except Unreadable as problem:
        raise CannotCheck(f"the inventory {problem.reason}") from None
    return inventory


def _require_plugin(config: Config, name: str, path: str) -> None:
    """One that is not Ansible's own may read any file."""
    enabled = {
        each.removeprefix("ansible.builtin.") for each in config.words("enable_plugins") or ()
    }
    if enabled and name not in enabled and enabled <= _PLUGINS:
        raise Unreadable(Position(path), f"enable_plugins leaves out the {name} inventory plugin")


def _read_file(disk: Disk, path: str, inventory: Inventory, config: Config) -> None:
    inventory.files.append(path)
    try:
        text = disk.read(path)
        tree = disk.parsed(path)
        suffix = os.path.splitext(SAMPLE_SUFFIX.sub("", path))[1]
        is_plugin = (isinstance(tree, dict) and tree.get("plugin")) or suffix == ".toml"
        if text.startswith(("#!", "\x7fELF")) or tree is VAULTED or is_plugin:
            inventory.dynamic = True
        elif isinstance(tree, dict) and suffix in YAML_SUFFIXES:
            _require_plugin(config, "yaml", path)
            for name, content in tree.items():
                if content is None or isinstance(content, dict):
                    _read_yaml_group(inventory, name, content, Position(path))
        elif tree is not None:
            _require_plugin(config, "ini", path)
            _read_what_is_no_yaml(disk, path, suffix, inventory)
    except Unreadable as problem:
        disk.report(problem)
        inventory.dynamic = True


def _read_what_is_no_yaml(disk: Disk, path: str, suffix: str, inventory: Inventory) -> None:
    """Ansible tries INI whatever the suffix. The error is that of the form that was meant."""
    text, tree = disk.read(path), disk.parsed(path)
    is_like_yaml = bool(_YAML_KEY.search(text))
    try:
        disk.require_plain_start(path)
        _read_ini(text, path, inventory)
    except Unreadable:
        if any(SECTION.match(line.strip()) for line in text.split("\n")):
            raise
        if isinstance(tree, dict) and is_like_yaml:
            reason = "Ansible reads a YAML inventory only as .yml, .yaml, .json or with no suffix"
            raise Unreadable(Position(path), reason) from None
        if suffix in YAML_SUFFIXES and (suffix or is_like_yaml):
            no_mapping = Unreadable(Position(path), "should hold a mapping of groups")
            raise tree if isinstance(tree, Unreadable) else no_mapping from None
        raise


def _read_yaml_group(inventory: Inventory, name: object, content: object, near: Position) -> None:
    at = position_of(name, near)
    group = inventory.group(str(name), at)
    for section, entries in content.items() if isinstance(content, dict) else ():
        if section not in ("hosts", "vars", "children") or entries is None:
            continue
        if isinstance(entries, str):
            if len(entries.split()) > 1:
                reason = (
                    f"Ansible reads all of '{section}' as one name; end each entry with a colon"
                )
                raise Malformed(position_of(entries, section.at), reason)
            entries = {entries: None}
        if not isinstance(entries, dict):
            raise Unreadable(section.at, f"'{section}' of group {name} should be a mapping")
        for key, value in entries.items():
            if section == "vars":
                group.variables[key] = value
            elif section == "children":
                _read_yaml_group(inventory, key, value, at)
                inventory.add_child(str(name), str(key), position_of(key, at))
            else:
                if not isinstance(key, str):
                    raise Unreadable(section.at, "a host's name is a number; quote it")
                if value and not isinstance(value, dict):
                    raise Unreadable(position_of(key, at), "a host takes a mapping of variables")
                _add_hosts(inventory, str(key), str(name), position_of(key, at), value or {})


def _read_ini(text: str, path: str, inventory: Inventory) -> None:
    group, kind = "ungrouped", "hosts"
    # A child joins its parents only once it is declared, which decides the order of their hosts.
    waiting: dict[str, list[tuple[str, Position]]] = {}
    undeclared: dict[str, Position] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        at = Position(path, number)
        if not line or line[0] in "#;":
            continue
        if len(line) > limits.LINE_CHARACTERS:
            raise TooLarge(at, _TOO_LONG)
        if header := SECTION.match(line):
            group, kind = header[1], header[2] or "hosts"
            if kind not in ("hosts", "vars", "children"):
                raise Unreadable(at, f"a section cannot be of the kind '{kind}'")
            if kind != "vars":
                undeclared.pop(group, None)
            elif group not in inventory.groups:
                undeclared.setdefault(group, at)
            inventory.group(group, at)
            for parent, listed_at in waiting.pop(group, ()):
                inventory.add_child(parent, group, listed_at)
        elif line[0] == "[" and line[-1] == "]":
            raise Unreadable(at, "a section's name may hold no space or other odd character")
        elif kind == "vars":
            inventory.groups[group].variables.update([_ini_variable(line, at)])
        elif kind == "hosts":
            _read_ini_host(line, group, at, inventory)
        elif not (child := _CHILD.fullmatch(line)):
            raise Unreadable(at, "expected the name of a group, and nothing else")
        elif child[1] in inventory.groups:
            inventory.add_child(group, child[1], at)
        else:
            waiting.setdefault(child[1], []).append((group, at))
            undeclared.setdefault(child[1], at)
    for name, parents in waiting.items():
        for parent, listed_at in parents:
            inventory.add_child(parent, name, listed_at)
    if not inventory.dynamic:
        inventory.undeclared |= undeclared


def _read_ini_host(line: str, group: str, at: Position, inventory: Inventory) -> None:
    try:
        plain = not any(mark in line for mark in "'\"\\#")
        name, *pairs = line.split() if plain else shlex.split(line, comments=True)
    except ValueError as error:
        raise Unreadable(at, f"invalid host line: {error}") from None
    if name == "---" or name.endswith(":"):
        raise Unreadable(at, "this line is YAML, in a file that Ansible reads as INI")
    _add_hosts(inventory, name, group, at, dict(_ini_variable(pair, at) for pair in pairs))


def _ini_variable(pair: str, at: Position) -> tuple[str, object]:
    key, equals, text = (part.strip() for part in pair.partition("="))
    if not equals:
        raise Unreadable(at, "expected key=value")
    is_address = text[:1].isdigit() and text.count(".") == 3
    is_word = text[:1].isalpha() and not re.match(r"True|False|None|[rRuU]['\"]", text)
    value = text if is_word or is_address else python_literal(text)
    return located(key, at), located(value, at) if isinstance(value, str) else value


def python_literal(text: str) -> object:
    """The value that the text spells in Python, or else the text."""
    if has_long_number(text):
        return text
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text
    if isinstance(value, tuple):
        return list(value)
    return value if value is None or isinstance(value, (str, int, float, list, dict)) else text


def _add_hosts(
    inventory: Inventory, pattern: str, group: str, at: Position, variables: dict[Yaml, Yaml]
) -> None:
    if len(pattern) > limits.LINE_CHARACTERS:
        raise TooLarge(at, _TOO_LONG)
    pattern, port = _without_port(pattern, at)
    for name in _expand(pattern, at):
        inventory.add_host(name, group, at, variables, port)


def _without_port(host: str, at: Position) -> tuple[str, dict[str, int]]:
    found = _WITH_PORT.fullmatch(host) if ":" in host else None
    if not found:
        return host, {}
    in_brackets = _ADDRESS_IN_BRACKETS.fullmatch(found[1])
    return in_brackets[1] if in_brackets else found[1], {located("ansible_port", at): int(found[2])}


def _expand(pattern: str, at: Position) -> list[str]:
    names, done = [""], 0
    for found in _RANGE.finditer(pattern):
        first, last, step = found[1] or "0", found[2], int(found[3] or 1) or 1
        values: Sequence[int | str]
        width = len(first) if first.startswith("0") else 0
        if width > 1 and width != len(last):
            raise Unreadable(at, "both ends of a range with leading zeros need the same length")
        if first.isdigit() and last.isdigit() and len(first + last) < 18:
            values = range(int(first), int(last) + 1, step)
        elif len(first + last) == 2 and (first + last).isalpha():
            letters = string.ascii_letters
            values = letters[letters.index(first) : letters.index(last) + 1 : step]
        else:
            raise Unreadable(at, _BAD_RANGE)
        if len(values) * len(names) > limits.INVENTORY_HOSTS:
            reason = f"the range gives more than the limit of {limits.INVENTORY_HOSTS:,} hosts"
            raise TooLarge(at, reason)
        between = pattern[done : found.start()]
        names = [name + between + str(value).zfill(width) for name in names for value in values]
        done = found.end()
    if "[" in _RANGE.sub("", pattern):
        raise Unreadable(at, _BAD_RANGE)
    return [name + pattern[done:] for name in names]
