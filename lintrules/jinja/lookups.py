"""Ansible's built-in lookups. Any other one is unknown, and none is ever run."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable
from typing import cast

from lintrules.jinja import finding_files
from lintrules.jinja.collection_filters import could_be_a_list, flatten, subelements
from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.first_found import first_found
from lintrules.jinja.operations import as_mapping, join, listed
from lintrules.knowledge.plugin_names import LOOKUPS
from lintrules.knowledge.shapes import ANYTHING, LIST, TEXT
from lintrules.lazy_regex import regex
from lintrules.syntax.jinja import Broken, parse_scalar
from lintrules.syntax.yaml_tree import position_of
from lintrules.values.conditions import guard_of
from lintrules.values.faults import Fault, Kind
from lintrules.values.terms import (
    BY_CHANCE,
    Record,
    Unknown,
    Value,
    derive,
    is_known,
    is_unknown,
    to_text,
)
from lintrules.variables.definitions import NOWHERE
from lintrules.variables.questions import members_of

Options = dict[str, Value]


def call(evaluation: Evaluation, arguments: list[Value], options: Options, as_list: bool) -> Value:
    name, *terms = arguments
    start = len(evaluation.faults)
    # Ansible templates a term once more, so `lookup('file', '{{ path }}')` works.
    terms = [evaluation.value(t, evaluation.here) if _is_nested(t) else t for t in terms]
    if isinstance(name, str) and not is_unknown(name):
        check_name(evaluation, name)
    found = run(evaluation, short := to_text(name).rpartition(".")[2], terms, options)
    if short in ("items", "flattened", "indexed_items") and any(map(could_be_a_list, terms)):
        return derive("lookup", *arguments)
    if options.get("errors") in ("ignore", "warn") and len(evaluation.faults) > start:
        del evaluation.faults[start:]
        if not (isinstance(found, list) and to_text(name).endswith("first_found")):
            return derive("lookup", *arguments)
    if as_list or options.get("wantlist"):
        return found.with_shape(LIST) if type(found) is Unknown and found.shape is TEXT else found
    if not isinstance(found, list):
        return found
    if found[1:] and all(isinstance(each, str) for each in found):
        return join(found, ",")
    # They are joined if all turn out to be text.
    if found[1:] and all(isinstance(each, (str, Unknown)) for each in found):
        return derive("lookup", *arguments)
    return found[0] if len(found) == 1 else found


def check_name(evaluation: Evaluation, name: str) -> None:
    """A name with dots belongs to a collection, which may not be here."""
    name = name.removeprefix("ansible.builtin.")
    if not (name in LOOKUPS or "." in name or evaluation.project.plugins.may_define_lookup(name)):
        evaluation.fail(Kind.NO_PLUGIN, name, "lookup")


def _is_nested(term: Value) -> bool:
    return type(term) is str and "{{" in term and not isinstance(parse_scalar(term), Broken)


def run(evaluation: Evaluation, name: str, terms: list[Value], options: Options) -> Value:
    """A list of results, or an unknown."""
    terms = terms if name == "first_found" else [evaluation.opened(term) for term in terms]
    was_in_lookup, evaluation.in_lookup = evaluation.in_lookup, True
    try:
        found = _LOOKUPS[name](evaluation, terms, options) if name in _LOOKUPS else None
    finally:
        evaluation.in_lookup = was_in_lookup
    if found is None:
        by_chance = _BY_CHANCE.search(f"{name} {terms[:1]}")
        chance: list[Value] = [BY_CHANCE, str(evaluation.here)] if by_chance else []
        named_ones: list[Value] = [as_mapping(options)] if options else []
        found = derive(
            f"lookup {name}",
            *chance,
            *terms,
            *named_ones,
            shape=TEXT if name in _GIVE_TEXT else ANYTHING,
        )
        # A file or a program may give something else the next time.
        found.shifting |= name != "env"
        if len(terms) == 1 and isinstance(terms[0], str) and name not in _NOT_FILES:
            found.likely = terms[0]
    return found


def _file(evaluation: Evaluation, terms: list[Value], options: Options) -> None:
    for term in terms:
        if path := finding_files.find_file(evaluation, term, "files"):
            evaluation.record(Fault(Kind.READ_FILE, path, evaluation.here))
        _note_read(evaluation, term)


def _note_read(evaluation: Evaluation, term: Value) -> None:
    """The run itself may have put the file there, or on another machine."""
    if isinstance(term, (str, Unknown)) and (path := to_text(term)):
        evaluation.fail(Kind.READ_FILE, path, "controller")


def _fileglob(evaluation: Evaluation, terms: list[Value], options: Options) -> None:
    for term in terms:
        _note_read(evaluation, term)


def _table_file(evaluation: Evaluation, terms: list[Value], options: Options) -> None:
    inline = re.search(r"""\bfile=("[^"]*"|'[^']*'|\S+)""", " ".join(map(to_text, terms)))
    if name := options.get("file") or (inline and inline[1].strip("'\"")):
        _file(evaluation, [name], options)


def _template(evaluation: Evaluation, terms: list[Value], options: Options) -> Value:
    names = options.get("template_vars")
    delimiters = tuple((k, to_text(v)) for k, v in options.items() if k.endswith("_string"))
    if isinstance(names, Unknown) or not is_known(delimiters):
        return None
    texts: list[Value] = []
    for term in terms:
        path = finding_files.find_file(evaluation, term, "templates")
        if not path:
            _note_read(evaluation, term)
            return None
        text = evaluation.render_file(
            path, delimiters, names if isinstance(names, dict) else None, is_looked_up=True
        )
        # Such text is usually parsed further, which its unknown lines would spoil.
        parsed = is_unknown(text) or text.lstrip().startswith(("[", "{"))
        texts.append(derive("template", text) if parsed else text)
    return texts


def _vars(evaluation: Evaluation, terms: list[Value], options: Options) -> Value:
    if not all(isinstance(term, str) and not is_unknown(term) for term in terms):
        return None
    if "default" not in options:
        return [evaluation.variable(str(term)) for term in terms]
    found = [evaluation.rescue(lambda: evaluation.variable(str(term))) for term in terms]
    return [
        evaluation.either(guard_of(defined), value, options["default"]) for value, defined in found
    ]


def _inventory_hostnames(evaluation: Evaluation, terms: list[Value], options: Options) -> Value:
    is_plain = len(terms) == 1 and isinstance(terms[0], str) and re.fullmatch(r"[\w-]+", terms[0])
    return evaluation.value_of(members_of(str(terms[0]))) if is_plain else None


def _dict(evaluation: Evaluation, terms: list[Value], options: Options) -> Value:
    if all(isinstance(term, dict) for term in terms):
        pairs = (pair for term in terms if isinstance(term, dict) for pair in term.items())
        return [{"key": key, "value": value} for key, value in pairs]
    return None


def _items(evaluation: Evaluation, terms: list[Value], options: Options) -> list[Value]:
    return [item for term in terms for item in (term if isinstance(term, list) else [term])]


def _flattened(evaluation: Evaluation, terms: list[Value], options: Options) -> Value:
    return flatten(terms, None)


def _of_lists(combine: Callable[..., Iterable[Iterable[Value]]]) -> Callable[..., Value]:
    def lookup(evaluation: Evaluation, terms: list[Value], options: Options) -> Value:
        if not all(isinstance(term, list) for term in terms):
            return None
        return listed(_items(evaluation, [*row], options) for row in combine(*terms))

    return lookup


def _subelements(evaluation: Evaluation, terms: list[Value], options: Options) -> Value:
    """Unlike the filter, it takes the inner list out of each item."""
    pairs = subelements(terms[0], terms[1]) if terms[1:] else None
    return pairs and [_without(pair, terms[1]) for pair in pairs]


def _without(pair: Value, key: Value) -> Value:
    item, inner = cast(tuple[dict[Value, Value], Value], pair)
    kept = Record((name, value) for name, value in item.items() if name != key)
    kept.at = position_of(item, NOWHERE)
    return [kept, inner]


def _sequence(evaluation: Evaluation, terms: list[Value], options: Options) -> Value:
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


_NUMBER_FORMAT = regex(r"[\w./-]*%0?\d?[dsx][\w./-]*")
_BY_CHANCE = regex(r"^random_|^password .*/dev/null|^pipe .*(?:mktemp|uuid|(?i:rand)|%N)")
_GIVE_TEXT = frozenset({"env", "file", "password", "pipe"})
_NOT_FILES = frozenset({"env", "pipe", "password", "file", "url", "fileglob", "lines", "template"})
_LOOKUPS: dict[str, Callable[[Evaluation, list[Value], Options], Value]] = {
    "file": _file,
    "fileglob": _fileglob,
    "ini": _table_file,
    "csvfile": _table_file,
    "template": _template,
    "first_found": first_found,
    "vars": _vars,
    "inventory_hostnames": _inventory_hostnames,
    "dict": _dict,
    "items": _items,
    "flattened": _flattened,
    "list": lambda evaluation, terms, options: terms,
    "indexed_items": lambda evaluation, terms, options: [
        [index, item] for index, item in enumerate(_items(evaluation, terms, options))
    ],
    "sequence": _sequence,
    "nested": _of_lists(itertools.product),
    "cartesian": _of_lists(itertools.product),
    "together": _of_lists(itertools.zip_longest),
    "subelements": _subelements,
}
