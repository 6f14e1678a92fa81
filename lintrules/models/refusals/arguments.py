"""The arguments that a module, or a role's `argument_specs`, refuses."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from lintrules.knowledge.keywords import TASK_KEYWORDS, UNMISTAKABLE_KEYWORDS
from lintrules.knowledge.releases import NEWEST, OLDEST, RETIRED_ARGUMENTS, Release
from lintrules.knowledge.signatures import TAKE_ANY_NAME, Option, Signature, core_signature
from lintrules.models.refusals.history import of_other_releases
from lintrules.models.refusals.refusal import About, Refusal, removal
from lintrules.models.refusals.values import BOOLEAN_WORDS, NOUNS, fits, is_open
from lintrules.project.near_miss import closest, slips_for, suggestion
from lintrules.project.tasks import FREE_FORM
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import position_of
from lintrules.values.terms import Value, to_text

_UNDOCUMENTED = "it takes no more than its documentation says"
_CHOICES_SHOWN = 8


class Callee(NamedTuple):
    """A module or a role, as one task calls it."""

    name: str
    signature: Signature
    at: Position
    # For a module of ansible-core: the project's release.
    release: Release | None = None

    def in_each_release(self, takes: Callable[[Signature], bool]) -> Callable[[Release], bool]:
        """One that lacks the whole module does not refuse a part of it."""
        return lambda each: takes(core_signature(self.name, each) or self.signature)


def _refusal(at: Position, subject: str, message: str, says: str, help: str) -> Refusal:
    return Refusal(About.ARGUMENT, at, subject, message, says, help, at_load=False, since=OLDEST)


def _as_a_slip(found: Refusal, meant: list[str], callee: Callee) -> Refusal:
    """No release took a misspelling."""
    return found._replace(
        meant=tuple(meant),
        since=None if meant else found.since,
        assuming="" if callee.signature.is_closed else _UNDOCUMENTED,
    )


def _is_in_the_source(word: str, signature: Signature) -> bool:
    return bool(signature.source and re.search(rf"\b{re.escape(word)}['\":=]", signature.source))


def may_be_omitted(value: Value) -> bool:
    return is_open(value) and "omit" in to_text(value)


@cache
def _lasting_names(module: str, release: Release) -> frozenset[str]:
    """Those that a module of ansible-core takes in this release, and still does in the newest."""
    now, newest = core_signature(module, release), core_signature(module, NEWEST)
    names = set(now.names).intersection(newest.names) if now and newest else ()
    return frozenset(name for name in names if (module, name) not in RETIRED_ARGUMENTS)


def of_names(callee: Callee, given: Mapping[str, Value]) -> Iterator[Refusal]:
    usual = _lasting_names(callee.name, callee.release) if callee.release else ()
    for key, value in given.items():
        # Ansible keeps those with an underscore for its own use.
        if key in usual or str(key).startswith("_") or "{" in str(key) or is_open(key):
            continue
        if found := _of_a_name(callee, str(key), position_of(key, callee.at), given):
            if not may_be_omitted(value):
                yield found._replace(at_load=False)
            # It is refused only where it gets a value, and a misspelling is soon given one.
            elif found.meant:
                yield found._replace(at_load=False, assuming="its value is not omitted")


def _of_a_name(
    callee: Callee, name: str, at: Position, given: Mapping[str, Value]
) -> Refusal | None:
    signature, module = callee.signature, callee.name
    says = f"Unsupported parameters for ({module}) module: {name}"
    if callee.release and signature.is_closed:
        what = f"`{name}` of {module}"
        if instead := RETIRED_ARGUMENTS.get((module, name)):
            return removal(at, name, what, OLDEST, instead)._replace(ansible_says=says)
        takes = callee.in_each_release(lambda each: bool(each.name_of(name)))
        if dated := of_other_releases(takes, callee.release, About.ARGUMENT, at, name, what):
            return dated._replace(ansible_says=says)
    if signature.name_of(name) or _is_in_the_source(name, signature):
        return None
    if name in (TASK_KEYWORDS if signature.is_closed else UNMISTAKABLE_KEYWORDS) or (
        signature.is_closed and name.startswith("with_")
    ):
        message = f"`{name}` is indented as an argument of {module}"
        says *= module not in TAKE_ANY_NAME
        found = _refusal(at, name, message, says, "it is a keyword: put it level with the module")
        return _as_a_slip(found, [], callee)._replace(since=None)
    taken = set(map(signature.name_of, map(str, given)))
    free = [each for each in signature.names if signature.name_of(each) not in taken]
    meant = slips_for(name, free)
    # An option is meant sooner than its alias.
    meant = [each for each in meant if each in signature.options] or meant
    if module in TAKE_ANY_NAME or not (signature.is_closed or meant):
        return None
    help = suggestion(meant or closest(name, free), "leave it out")
    found = _refusal(at, name, f"{module} has no argument `{name}`", says, help)
    return _as_a_slip(found, meant, callee)


def of_value(callee: Callee, key: str, value: Value, at: Position) -> Iterator[Refusal]:
    name = callee.signature.name_of(key)
    if name is None or value is None or is_open(value):
        return
    option = callee.signature.options[name]
    if not (option.type in NOUNS or option.choices or option.options):
        return
    what = f"`{key}` of {callee.name}" if key != FREE_FORM else callee.name
    if not fits(value, option.type):
        if callee.signature.is_closed:
            says = (
                f"argument '{name}' is of type {type(value).__name__} and we were unable to convert"
            )
            help = "for a variable, add {{ }}" if isinstance(value, str) else "change the value"
            yield _refusal(at, key, f"{what} takes {NOUNS[option.type]}", says, help)
        return
    items: list[Value] = value if isinstance(value, list) and option.type == "list" else [value]
    if option.type == "list" and isinstance(value, str):
        items = [*value.split(",")]
    for item in items:
        if option.choices and isinstance(item, (str, int)) and not is_open(item):
            yield from _of_a_choice(callee, name, what, str(item), position_of(item, at))
        if option.options and isinstance(item, dict):
            inner = Signature(option.options, callee.signature.is_closed)
            entries = {to_text(key): entry for key, entry in item.items()}
            yield from of_whole(Callee(what, inner, position_of(item, at)), entries)


def _is_among(word: str, option: Option | None) -> bool:
    """YAML makes a boolean of `yes`, which Ansible then matches to a choice that spells one."""
    choices = option.choices if option else ()
    is_boolean = word in ("True", "False") and any(c.lower() in BOOLEAN_WORDS for c in choices)
    return not choices or word in choices or is_boolean


def _of_a_choice(
    callee: Callee, name: str, what: str, word: str, at: Position
) -> Iterator[Refusal]:
    signature, option = callee.signature, callee.signature.options[name]
    newest = core_signature(callee.name, NEWEST) if callee.release else None
    if word in option.choices and (newest is None or _is_among(word, newest.options.get(name))):
        return
    shown = ", ".join(option.choices[:_CHOICES_SHOWN]) + " and more" * bool(
        option.choices[_CHOICES_SHOWN:]
    )
    says = f"value of {name} must be one of: {shown}"
    if callee.release:
        takes = callee.in_each_release(lambda each: _is_among(word, each.options.get(name)))
        whole = f"'{word}' for {what}"
        if dated := of_other_releases(takes, callee.release, About.ARGUMENT, at, word, whole):
            yield dated._replace(ansible_says=says, at_load=False)
            return
    meant = slips_for(word, option.choices)
    is_closed = signature.is_closed or name == FREE_FORM
    if not _is_among(word, option) and (
        is_closed or (meant and not _is_in_the_source(word, signature))
    ):
        help = suggestion(meant or closest(word, option.choices), f"choose from {shown}")
        found = _refusal(at, word, f"{what} cannot be '{word}'", says, help)
        yield _as_a_slip(found, meant, callee)._replace(assuming=_UNDOCUMENTED * (not is_closed))


def of_sets(callee: Callee, given: Mapping[str, Value], is_whole: bool) -> Iterator[Refusal]:
    """What must, or may not, stand together. More may be given unless it `is_whole`."""
    signature, module = callee.signature, callee.name
    values = {signature.name_of(key) or key: value for key, value in given.items()} | dict(given)
    certain = {name for name, value in values.items() if value and not is_open(value)}
    for names in signature.mutually_exclusive:
        if len(both := [name for name in names if name in certain]) > 1:
            says = f"parameters are mutually exclusive: {'|'.join(names)}"
            message = f"{module} takes only one of {_listed(both, 'and')}"
            yield _refusal(callee.at, both[-1], message, says, "keep one")
    options = signature.options
    for names, reason in _demands(signature, values, certain) if is_whole else ():
        if not any(name in values or (name in options and options[name].default) for name in names):
            message = f"{module} needs {_listed(names, 'or')}{reason}"
            says = f"missing required arguments: {names[0]}"
            yield _refusal(callee.at, names[0], message, says, "add it, or look at its indentation")


def _demands(
    signature: Signature, values: Mapping[str, Value], certain: set[str]
) -> Iterator[tuple[list[str], str]]:
    """Names of which one must be given, with the words that say why."""
    yield from (([name], "") for name, option in signature.options.items() if option.required)
    yield from ((list(map(str, names)), "") for names in signature.required_one_of)
    for names in signature.required_together:
        if first := next((name for name in names if name in certain), None):
            yield from (([name], f" with `{first}`") for name in names)
    for entry in signature.required_if:
        match entry:
            case [str(key), wanted, [*needed], *is_one_enough] if key in signature.options:
                value = values.get(key, signature.options[key].default)
                if type(value) is not int and value == wanted:
                    groups = [needed] if any(is_one_enough) else [[each] for each in needed]
                    reason = f" when `{key}` is {wanted}"
                    yield from ((list(map(str, names)), reason) for names in groups)


def _listed(names: Iterable[str], word: str) -> str:
    return f" {word} ".join("a command" if name == FREE_FORM else f"`{name}`" for name in names)


def of_whole(callee: Callee, given: Mapping[str, Value], is_whole: bool = True) -> list[Refusal]:
    found = list(of_names(callee, given))
    # A misspelt name explains why the right one is missing.
    is_whole &= not any(each.since in (None, OLDEST) for each in found)
    is_whole &= not any("{" in str(key) or is_open(key) for key in given)
    for key, value in given.items():
        found += of_value(callee, key, value, position_of(value, position_of(key, callee.at)))
    return [*found, *(of_sets(callee, given, is_whole) if callee.signature.is_closed else ())]
