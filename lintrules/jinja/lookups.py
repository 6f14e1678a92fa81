"""Ansible's built-in lookups. Any other one is unknown, and none is ever run."""

import itertools
import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lintrules.jinja import finding_files
from lintrules.jinja.collection_filters import flatten, subelements
from lintrules.jinja.operations import listed
from lintrules.syntax.jinja import Broken, parse_scalar
from lintrules.syntax.yaml_tree import as_list
from lintrules.values.faults import Kind
from lintrules.values.terms import Unknown, derive, is_known, is_unknown, to_text

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator

Options = dict[str, Any]


class Choice(Unknown):
    """What `first_found` gives when facts decide: one of these files."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(derive("first_found", *paths).key)
        self.paths = paths


def call(evaluator: "Evaluator", arguments: list[Any], options: Options, as_list: bool) -> Any:
    name, *terms = arguments
    start = len(evaluator.faults)
    # Ansible templates a term once more, so `lookup('file', '{{ path }}')` works.
    terms = [evaluator.value(t, evaluator.here) if _is_nested(t) else t for t in terms]
    found = run(evaluator, to_text(name).rpartition(".")[2], terms, options)
    if options.get("errors") in ("ignore", "warn") and len(evaluator.faults) > start:
        del evaluator.faults[start:]
        return derive("lookup", *arguments)
    if as_list or options.get("wantlist") or not isinstance(found, list):
        return found
    if found and all(isinstance(each, str) for each in found):
        return ",".join(found)
    return found[0] if len(found) == 1 else found


def _is_nested(term: Any) -> bool:
    return type(term) is str and "{{" in term and not isinstance(parse_scalar(term), Broken)


def run(evaluator: "Evaluator", name: str, terms: list[Any], options: Options) -> Any:
    """A list of results, or an unknown."""
    terms = [evaluator.opened(term) for term in terms]
    found = _LOOKUPS[name](evaluator, terms, options) if name in _LOOKUPS else None
    if found is None:
        by_chance = _BY_CHANCE.search(f"{name} {terms[:1]}")
        found = derive(name, *[Unknown("random", per_host=True)] * bool(by_chance), *terms)
        if len(terms) == 1 and isinstance(terms[0], str) and name not in _NOT_FILES:
            found.likely = terms[0]
    return found


def _file(evaluator: "Evaluator", terms: list[Any], options: Options) -> None:
    for term in terms:
        if path := finding_files.find_file(evaluator, term, "files"):
            evaluator.fail(Kind.READ_FILE, path)
        _note_read(evaluator, term)


def _note_read(evaluator: "Evaluator", term: Any) -> None:
    """The run itself may have put the file there, or on another machine."""
    if isinstance(term, str | Unknown) and (path := to_text(term)):
        evaluator.fail(Kind.READ_FILE, path, "controller")


def _fileglob(evaluator: "Evaluator", terms: list[Any], options: Options) -> None:
    for term in terms:
        _note_read(evaluator, term)


def _table_file(evaluator: "Evaluator", terms: list[Any], options: Options) -> None:
    inline = re.search(r"\bfile=(\S+)", " ".join(map(to_text, terms)))
    _note_read(evaluator, options.get("file") or (inline and inline[1]))


def _template(evaluator: "Evaluator", terms: list[Any], options: Options) -> Any:
    from lintrules.jinja.statements import render_file

    names = options.get("template_vars")
    delimiters = tuple((k, v) for k, v in options.items() if k.endswith("_string"))
    if isinstance(names, Unknown) or not is_known(delimiters):
        return None
    texts = []
    for term in terms:
        path = finding_files.find_file(evaluator, term, "templates")
        if not path:
            _note_read(evaluator, term)
            return None
        text = render_file(evaluator, path, delimiters, names if isinstance(names, dict) else None)
        # Such text is usually parsed further, which its unknown lines would spoil.
        parsed = is_unknown(text) or text.lstrip().startswith(("[", "{"))
        texts.append(derive("template", text) if parsed else text)
    return texts


def _first_found(evaluator: "Evaluator", terms: list[Any], options: Options) -> Any:
    names: list[Any] = []
    skip = False
    given = flatten(evaluator.used_whole(terms), None) or []
    if "files" in options or "paths" in options:
        given = [{"files": given, **options}]
    for term in given:
        spec = term if isinstance(term, dict) else {"files": term}
        skip = skip or bool(spec.get("skip", options.get("skip")))
        files, folders = (_split(spec.get(key)) for key in ("files", "paths"))
        names += [os.path.join(f, n) for f in folders or [""] for n in files]
    # A candidate that reads an undefined name is passed over.
    kind = evaluator.value_of("!file_kind") or "files"
    possible: list[str] = []
    for name in names:
        if is_unknown(name):
            possible += finding_files.possible_files(evaluator, name, kind)
        elif path := finding_files.find_file(evaluator, name, kind, optional=True):
            possible.append(path)
            break
    possible = list(dict.fromkeys(possible))
    elsewhere = [n for n in names if n.startswith(("/", "~")) and not evaluator.project.holds(n)]
    if len(possible) > 1 or (possible and (elsewhere or any(map(is_unknown, names)))):
        return [Choice(possible)]
    if possible or elsewhere or not given or any(map(is_unknown, names)):
        return possible or None
    if not skip and names:
        finding_files.find_file(evaluator, names[-1], kind)
    return [] if skip else None


def _split(value: Any) -> list[str]:
    parts = flatten(as_list(value), None) or []
    return [name for part in parts for name in re.split("[,;]", to_text(part)) if name]


def _vars(evaluator: "Evaluator", terms: list[Any], options: Options) -> Any:
    if not all(isinstance(term, str) and not is_unknown(term) for term in terms):
        return None
    if "default" not in options:
        return [evaluator.variable(term) for term in terms if term[:1].isalpha() or term[:1] == "_"]
    found = [evaluator.rescue(lambda: evaluator.variable(term)) for term in terms]
    return [options["default"] if defined is False else value for value, defined in found]


def _inventory_hostnames(evaluator: "Evaluator", terms: list[Any], options: Options) -> Any:
    is_plain = len(terms) == 1 and isinstance(terms[0], str) and re.fullmatch(r"[\w-]+", terms[0])
    return evaluator.value_of(f"#{terms[0]}") if is_plain else None


def _dict(evaluator: "Evaluator", terms: list[Any], options: Options) -> Any:
    if all(isinstance(term, dict) for term in terms):
        return [{"key": key, "value": value} for term in terms for key, value in term.items()]
    return None


def _items(evaluator: "Evaluator", terms: list[Any], options: Options) -> list[Any]:
    return [item for term in terms for item in (term if isinstance(term, list) else [term])]


def _flattened(evaluator: "Evaluator", terms: list[Any], options: Options) -> Any:
    return flatten(terms, None)


def _of_lists(combine: Callable[..., Any]) -> Callable[..., Any]:
    def lookup(evaluator: "Evaluator", terms: list[Any], options: Options) -> Any:
        if not all(isinstance(term, list) for term in terms):
            return None
        return listed(_items(evaluator, row, options) for row in combine(*terms))

    return lookup


def _sequence(evaluator: "Evaluator", terms: list[Any], options: Options) -> Any:
    """Only `key=value` terms with plain numbers."""
    words = " ".join(map(to_text, terms)).split() if len(terms) < 2 else [""]
    given = dict(word.partition("=")[::2] for word in words) | {
        k: str(v) for k, v in options.items()
    }
    pattern = given.pop("format", "%d")
    is_plain = all(re.fullmatch(r"0|[1-9]\d{0,8}", number) for number in given.values())
    bounds = given.keys() - {"start", "stride"}
    if not (is_plain and bounds in ({"end"}, {"count"}) and _NUMBER_FORMAT.fullmatch(pattern)):
        return None
    start, stride = int(given.get("start", 1)), int(given.get("stride", 1))
    stop = int(given["end"]) + 1 if "end" in given else start + int(given["count"]) * stride
    return listed(pattern % number for number in range(start, stop, stride)) if stride else None


_NUMBER_FORMAT = re.compile(r"[\w./-]*%0?\d?[dsx][\w./-]*")
_BY_CHANCE = re.compile(r"^random_|^password .*/dev/null|^pipe .*(?:mktemp|uuid|(?i:rand)|%N)")
_NOT_FILES = frozenset({"env", "pipe", "password", "file", "url", "fileglob", "lines", "template"})
_LOOKUPS: dict[str, Callable[["Evaluator", list[Any], Options], Any]] = {
    "file": _file,
    "fileglob": _fileglob,
    "ini": _table_file,
    "csvfile": _table_file,
    "template": _template,
    "first_found": _first_found,
    "vars": _vars,
    "inventory_hostnames": _inventory_hostnames,
    "dict": _dict,
    "items": _items,
    "flattened": _flattened,
    "list": lambda evaluator, terms, options: terms,
    "indexed_items": lambda evaluator, terms, options: [
        [index, item] for index, item in enumerate(_items(evaluator, terms, options))
    ],
    "sequence": _sequence,
    "nested": _of_lists(itertools.product),
    "cartesian": _of_lists(itertools.product),
    "together": _of_lists(itertools.zip_longest),
    "subelements": lambda evaluator, terms, options: subelements(*terms[:2]) if terms[1:] else None,
}
