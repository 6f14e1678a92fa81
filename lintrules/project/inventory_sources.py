"""Reads what `-i` takes: INI and YAML files, folders and host lists. Scripts never run."""

import ast
import os
import re
import shlex
import string
import warnings
from collections.abc import Sequence
from typing import Any

from lintrules import limits
from lintrules.errors import CannotCheck
from lintrules.project.disk import VAULTED, Disk
from lintrules.project.inventory import Inventory
from lintrules.syntax.numbers import has_long_number
from lintrules.syntax.position import Position, Unreadable
from lintrules.syntax.yaml_tree import located, position_of

_IGNORED_SUFFIXES = (
    *(".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst"),
    *(".orig", ".cfg", ".retry"),
)
_TOO_LONG = f"a line is past the limit of {limits.LINE_CHARACTERS:,} characters"
_NOT_SOURCES = frozenset({"group_vars", "host_vars", "vars_plugins"})
SECTION = re.compile(r"\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$")
_RANGE = re.compile(r"\[(\w*):(\w+)(?::(\d{1,9}))?\]", re.ASCII)
_ADDRESS_IN_BRACKETS = re.compile(r"\[([^\[\]]+)\]")
_WITH_PORT = re.compile(r"((?:[^:\[\]]|\[[^\]]*\])+):(\d{1,5})")


def load_inventory(disk: Disk, sources: Sequence[str]) -> Inventory:
    inventory = Inventory()
    for source in sources:
        path = os.path.abspath(source)
        if os.path.isdir(path):
            inventory.folders.append(path)
            for file in sorted(disk.files_below(path, _NOT_SOURCES), key=lambda f: f.split("/")):
                if not any(n.endswith(_IGNORED_SUFFIXES) for n in file[len(path) :].split("/")):
                    _read_file(disk, file, inventory)
        elif os.path.exists(path):
            inventory.folders.append(os.path.dirname(path))
            _read_file(disk, path, inventory)
        elif "," in source:
            for name in filter(None, (part.strip() for part in source.split(","))):
                name, port = _without_port(name, Position(""))
                inventory.add_host(name, "ungrouped", Position(""), {}, port)
        else:
            raise CannotCheck(f"the inventory {source} does not exist")
    try:
        inventory.finish()
    except Unreadable as problem:
        raise CannotCheck(f"the inventory {problem.reason}") from None
    return inventory


def _read_file(disk: Disk, path: str, inventory: Inventory) -> None:
    inventory.files.append(path)
    try:
        text = disk.read(path)
        tree = disk.parsed(path)
        is_plugin = (isinstance(tree, dict) and "plugin" in tree) or path.endswith(".toml")
        if text.startswith(("#!", "\x7fELF")) or tree is VAULTED or is_plugin:
            inventory.dynamic = True
        elif isinstance(tree, dict):
            for name, content in tree.items():
                if content is None or isinstance(content, dict):
                    _read_yaml_group(inventory, name, content, Position(path))
        elif isinstance(tree, Unreadable) and path.endswith((".yml", ".yaml", ".json")):
            raise tree
        elif tree is not None:
            _read_ini(text, path, inventory)
    except Unreadable as problem:
        disk.report(problem)
        inventory.dynamic = True


def _read_yaml_group(inventory: Inventory, name: Any, content: Any, near: Position) -> None:
    at = position_of(name, near)
    group = inventory.group(str(name), at)
    for section, entries in content.items() if isinstance(content, dict) else ():
        if section not in ("hosts", "vars", "children") or entries is None:
            continue
        if isinstance(entries, str):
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
                variables = value if isinstance(value, dict) else {}
                _add_hosts(inventory, str(key), str(name), position_of(key, at), variables)


def _read_ini(text: str, path: str, inventory: Inventory) -> None:
    group, kind = "ungrouped", "hosts"
    # A child joins its parents only once it is declared, which decides the order of their hosts.
    undeclared: dict[str, list[tuple[str, Position]]] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        at = Position(path, number)
        if not line or line[0] in "#;":
            continue
        if len(line) > limits.LINE_CHARACTERS:
            raise Unreadable(at, _TOO_LONG)
        if header := SECTION.match(line):
            group, kind = header[1], header[2] or "hosts"
            if kind not in ("hosts", "vars", "children"):
                raise Unreadable(at, f"a section cannot be of the kind '{kind}'")
            inventory.group(group, at)
            for parent, listed_at in undeclared.pop(group, ()):
                inventory.add_child(parent, group, listed_at)
        elif kind == "vars":
            inventory.groups[group].variables.update([_ini_variable(line, at)])
        elif kind == "children":
            if (child := line.partition("#")[0].strip()) in inventory.groups:
                inventory.add_child(group, child, at)
            else:
                undeclared.setdefault(child, []).append((group, at))
        else:
            try:
                plain = not any(mark in line for mark in "'\"\\#")
                name, *pairs = line.split() if plain else shlex.split(line, comments=True)
            except ValueError as error:
                raise Unreadable(at, f"invalid host line: {error}") from None
            _add_hosts(inventory, name, group, at, dict(_ini_variable(p, at) for p in pairs))
    for child, parents in undeclared.items():
        for parent, listed_at in parents:
            inventory.add_child(parent, child, listed_at)


def _ini_variable(pair: str, at: Position) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in pair.partition("="))
    if not equals:
        raise Unreadable(at, "expected key=value")
    is_address = text[:1].isdigit() and text.count(".") == 3
    is_word = text[:1].isalpha() and not re.match(r"True|False|None|[rRuU]['\"]", text)
    value = text if is_word or is_address else python_literal(text)
    return located(key, at), located(value, at) if isinstance(value, str) else value


def python_literal(text: str) -> Any:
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
    return value if value is None or isinstance(value, str | int | float | list | dict) else text


def _add_hosts(
    inventory: Inventory, pattern: str, group: str, at: Position, variables: dict[Any, Any]
) -> None:
    if len(pattern) > limits.LINE_CHARACTERS:
        raise Unreadable(at, _TOO_LONG)
    pattern, port = _without_port(pattern, at)
    for name in _expand(pattern, at):
        inventory.add_host(name, group, at, variables, port)


def _without_port(host: str, at: Position) -> tuple[str, dict[Any, Any]]:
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
        if first.isdigit() and last.isdigit() and len(first + last) < 18:
            values = range(int(first), int(last) + 1, step)
        elif len(first + last) == 2 and (first + last).isalpha():
            letters = string.ascii_letters
            values = letters[letters.index(first) : letters.index(last) + 1 : step]
        else:
            raise Unreadable(at, f"invalid host range {found[0]}")
        if len(values) * len(names) > limits.INVENTORY_HOSTS:
            reason = f"the range gives more than the limit of {limits.INVENTORY_HOSTS:,} hosts"
            raise Unreadable(at, reason)
        width = len(first) if first.startswith("0") else 0
        between = pattern[done : found.start()]
        names = [name + between + str(value).zfill(width) for name in names for value in values]
        done = found.end()
    return [name + pattern[done:] for name in names]
