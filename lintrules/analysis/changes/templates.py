"""The plays and roles that a check of some changed templates must walk."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from lintrules.analysis.changes import words
from lintrules.analysis.changes.outline import Outline, Unit, roles_in_paths
from lintrules.analysis.changes.paths import folders_of
from lintrules.lazy_regex import regex

T = TypeVar("T")
_CHANGES_HOSTS = regex(r"meta: *(?:end_|clear_facts|refresh_inventory)")
_GATHERS = regex(r"(?:setup|\.gather_facts|getent):")
_IS_PUBLIC = regex(r"public: *(?:true|yes)", re.IGNORECASE)
_PLATFORM = {"os_family", "distribution", "ansible_os_family", "ansible_distribution"}
_LOOKS_UP = regex(r"""(?:lookup|query|q)\(\s*["'][\w.]*(?:template|file)["']""")
_GUARDED = regex(r"\b(\w+)\s*(?:is\s+(?:not\s+)?(?:un)?defined|\|\s*(?:d|default|mandatory)\b)")


def is_template(path: str) -> bool:
    return "templates" in folders_of(path)


def affected_by(outline: Outline, path: str, old: str, new: str) -> set[Unit] | None:
    """Those whose findings the change can alter. None if that may be any."""
    if not (users := _users_of(outline, path)) or words.clues(old) - words.clues(new):
        return None
    lost = (words.variables_read(old) - words.variables_read(new)) & outline.values.keys()
    if not all(any(outline.readers(name)) for name in lost):
        # Wherever it is set, it may now be an override of nothing.
        return None
    # A test in one place shows that the name is optional everywhere.
    names = set(_GUARDED.findall(old)) - set(_GUARDED.findall(new)) - outline.values.keys()
    names &= words.variables_read(old)
    names.update(*(words.facts_set(user.text) for user in users if _LOOKS_UP.search(user.text)))
    users |= {unit for unit in outline.units if names and names & unit.reads}
    if "#!" in (old[:2], new[:2]):
        program = os.path.basename(path).removesuffix(".j2")
        users |= {unit for unit in outline.units if program in unit.text}
    return users


def bears_on_overrides(outline: Outline, path: str, old: str, new: str) -> bool:
    """Whether a defined name has lost a reader, or got its first."""
    before, after = (words.variables_read(text) & outline.values.keys() for text in (old, new))
    is_alone = (all(each == path for each in outline.readers(name)) for name in after - before)
    return bool(before - after) or any(is_alone)


def vouching_for(outline: Outline, template: str) -> set[Unit]:
    """Those that test or demand a name which the template reads and no file defines."""
    names = words.variables_read(template) - outline.values.keys()
    return {
        unit
        for unit in outline.units
        if any(name in unit.text for name in names)
        and not names.isdisjoint([*_GUARDED.findall(unit.text), *words.demanded(unit.text)])
    }


def leading_to(outline: Outline, units: set[Unit]) -> set[Unit]:
    return _closure(units, outline.callers.__getitem__)


def needed_for(
    outline: Outline, wanted: set[Unit], vouching: set[Unit], around: set[Unit]
) -> set[Unit]:
    """With what they call, what leads to them, and what of `around` sets a name that they read."""
    needed = _closure(wanted, outline.callees.__getitem__) | leading_to(outline, wanted)
    suppliers = {unit for unit in around if unit in vouching or _shapes_the_run(unit, outline)}
    # The variables of a public role outlive the task that includes it.
    suppliers.update(*(outline.callees[unit] for unit in around if _IS_PUBLIC.search(unit.text)))
    suppliers -= needed
    asked, followed = set[Unit](), set[str]()
    while fresh := (needed := needed | (leading_to(outline, suppliers) & around)) - asked:
        asked |= fresh
        reads = set[str]().union(*(unit.reads - unit.results for unit in fresh))
        followed |= _through_values(outline.values, reads - followed, followed)
        # A role reads the result that it or its caller has just registered, not an earlier one.
        lacking = followed - set[str]().union(*(unit.results for unit in needed))
        text = "\n".join(words.about_groups(unit.text) for unit in fresh)
        suppliers = {
            unit
            for unit in around - needed
            if unit.leaves & lacking or _makes_a_group_in(text, unit, outline)
        }
    return needed


def run_with(outline: Outline, plays: Iterable[Unit]) -> set[Unit]:
    return _closure(plays, outline.callees.__getitem__)


def _users_of(outline: Outline, path: str) -> set[Unit]:
    """None are known for one that a variable or a template outside any role names."""
    others = [text for each, text in outline.loose.items() if each != path]
    if folder := outline.role_around(path):
        is_named = any(os.path.basename(folder) in roles_in_paths(text) for text in others)
        return set() if is_named else {outline.roles[folder]}
    stem = os.path.basename(path).removesuffix(".j2")
    if any(stem in text for text in others):
        return set()
    return {unit for unit in outline.units if stem in unit.text}


def _makes_a_group_in(text: str, unit: Unit, outline: Outline) -> bool:
    """A name of which nothing is written out may be any."""
    for name in unit.groups:
        parts = [words.longest_literal(name)]
        if parts == [""] and (variables := words.in_expressions(name) & outline.values.keys()):
            values = (value for each in variables for value in outline.values[each])
            parts = [*variables, *(words.longest_literal(v.partition("#")[0]) for v in values)]
        if any(part in text for part in parts):
            return True
    return False


def _shapes_the_run(unit: Unit, outline: Outline) -> bool:
    if _GATHERS.search(unit.text) and unit in outline.plays.values():
        return True
    return bool(_CHANGES_HOSTS.search(unit.text) or _PLATFORM & words.demanded(unit.text))


def _through_values(values: Mapping[str, list[str]], names: set[str], known: set[str]) -> set[str]:
    def read_by(name: str) -> set[str]:
        return words.in_expressions("\n".join(values.get(name, ()))) - known

    return _closure(names, read_by)


def _closure(start: Iterable[T], following: Callable[[T], set[T]]) -> set[T]:
    found = set(start)
    pending = list(found)
    for each in pending:
        fresh = following(each) - found
        found |= fresh
        pending += fresh
    return found
