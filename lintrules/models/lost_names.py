"""Why a name that no run defines is still no input: the project shows that it once was defined."""

import os
import re
from functools import cache, cached_property
from typing import NamedTuple

from lintrules.knowledge.facts import LOOP_NAMES
from lintrules.lazy_regex import regex
from lintrules.models.files import is_within
from lintrules.models.suppliers import Suppliers
from lintrules.project.names import Use
from lintrules.project.roles import Role
from lintrules.secrecy.names import is_secret_name
from lintrules.syntax.position import Position
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault, Kind
from lintrules.variables.definitions import Definition

_ASKS_FOR_IT = regex(r"(?i)-e\b|extra.vars|required|mandatory|must\b|deprecated")
_NOT_RUN = regex(r"/(?:molecule|tests?|examples?|samples?|docs?|contrib|ci)/|\.(?:sample|example)")
_IN_A_ROLE = regex(r"/([^/]+)/(?:defaults|vars)/main[./]")
_OF_A_GROUP = regex(r"(.*)/group_vars/([^/]+?)(?:\.ya?ml|\.json|/.*)?$")
_AS_A_RESULT = (
    r"(?:\.(?:std|rc\b|stat|changed|failed|results|files|json|content)| is (?:not )?(?:ch|fa|su))"
)
# A role that lacks more names than this takes them from outside, by habit.
_MOST_LOST = 2
_MOST_LOST_IN_A_RUN = 8
_ROLES_OF_A_LIBRARY = 3


def _words(name: str) -> list[str]:
    return re.split(r"[\W_]", name)


def _are_akin(name: str, other: str) -> bool:
    """They share a word besides the role's prefix."""
    return not set(_words(name)[1:]).isdisjoint(_words(other)[1:])


class Renamed(NamedTuple):
    # Defaults, facts and results of the role that nothing reads, the likeliest first.
    unread: list[Definition]
    is_clear: bool
    # In a library of roles: they have no more in common than any two settings of one.
    is_unlikely: bool = False


class LostNames:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._suppliers = trace.model(Suppliers)
        self._is_unexplained = cache(self._nothing_explains)
        self._lost_in = cache(self._names_lost_in)
        self._is_unread = cache(self._nothing_reads)
        # By the `id` of a step's role defaults, and a role: those that are its own.
        self._defaults: dict[tuple[int, Role], list[Definition]] = {}
        self.elsewhere = cache(self._elsewhere)

    def _nothing_explains(self, name: str) -> bool:
        trace, names = self.trace, self.trace.names
        if (
            name in trace.defined
            or name in LOOP_NAMES
            or any(map(is_secret_name, (name, name.removesuffix("s"))))
        ):
            return False
        if self._suppliers.is_input(name) or names.has(
            name, Use.DEFINED, Use.TESTED, Use.DEFAULTED
        ):
            return False
        return not (self._is_asked_for(name) or trace.vocabulary.spells_as_a_value(name))

    def _is_asked_for(self, name: str) -> bool:
        if self.trace.manuals.show_in_a_sample(name) or name in self.trace.launching.passed:
            return True
        for at in self.trace.names.places(name, Use.DOCUMENTED):
            line = self._line(at)
            # A sample of the inventory may only repeat the defaults, each with its value.
            is_a_sample = "group_vars/" in at.path and not line.rstrip().endswith(":")
            if _ASKS_FOR_IT.search(line) or (line.lstrip().startswith("#") and not is_a_sample):
                return True
        return False

    def _line(self, at: Position) -> str:
        return self.trace.project.disk.peek(at.path).split("\n")[at.line - 1]

    def _names_lost_in(self, role: Role) -> set[str]:
        faults = self.trace.faults(Kind.UNDEFINED)
        own = {fault.subject for _, fault in faults if is_within(fault.at.path, role.path)}
        return set(filter(self._is_unexplained, own))

    def renamed(self, step: Step, fault: Fault) -> Renamed | None:
        """The role lacks this name and defines another that nothing reads."""
        name, roles = fault.subject, step.context.roles
        if not self._is_unexplained(name):
            return None
        if not (role := next((r for r in roles if is_within(fault.at.path, r.path)), None)):
            return None
        layer = step.context.frame.role_defaults
        if (key := (id(layer), role)) not in self._defaults:
            self._defaults[key] = [e for e in layer.values() if is_within(e.at.path, role.path)]
        defaults = self._defaults[key]
        longer = [each for each in defaults if each.name.endswith(f"_{name}")]
        if len(longer) == 1 and self._is_unread(longer[0].name):
            return Renamed(longer, is_clear=True)
        results = self._results_beside(fault)
        if not self._is_the_roles_own(name, role, [*defaults, *results]):
            return None
        words = set(name.split("_"))
        unread = [each for each in (*results, *defaults) if self._is_unread(each.name)]
        unread.sort(key=lambda each: -len(words.intersection(each.name.split("_"))))
        # Where inputs abound, one unlike name among several that nothing reads shows little.
        is_a_guess = len(unread) > 1 and self._takes_many_inputs
        if not unread or (is_a_guess and not _are_akin(name, unread[0].name)):
            return None
        prefixes = (name.split("_")[0], role.name.replace("-", "_").split("_")[0])
        is_unlikely = self._is_of_a_library(step, role) and all(
            each in defaults and each.name.startswith(prefixes) and not _are_akin(name, each.name)
            for each in unread
        )
        return Renamed(unread, is_clear=False, is_unlikely=is_unlikely)

    def _is_of_a_library(self, step: Step, role: Role) -> bool:
        """Its inputs lie in an inventory that the project does not hold."""
        project, folder = self.trace.project, os.path.dirname(role.path)
        is_inner = step.host.invented and project.holds(f"{folder}/")
        return is_inner and sum(project.disk.entries(folder).values()) >= _ROLES_OF_A_LIBRARY

    @cached_property
    def _takes_many_inputs(self) -> bool:
        names = {fault.subject for _, fault in self.trace.faults(Kind.UNDEFINED)}
        return sum(map(self._is_unexplained, names)) > _MOST_LOST_IN_A_RUN

    def _is_the_roles_own(self, name: str, role: Role, defined: list[Definition]) -> bool:
        names, first = self.trace.names, name.split("_")[0]
        if len(self._lost_in(role)) > _MOST_LOST:
            return False
        if name.startswith(f"{role.name}_".replace("-", "_")):
            return True
        if not all(is_within(at.path, role.path) for at in names.places(name, Use.READ)):
            return False
        has_the_prefix = any(each.name.split("_")[0] == first for each in defined)
        return has_the_prefix or (self.trace.lone_role and names.has(name, Use.DOCUMENTED))

    def _results_beside(self, fault: Fault) -> list[Definition]:
        """Many a result is never read, so it shows something only where one is missed."""
        path = fault.at.path
        if not re.search(
            re.escape(fault.subject) + _AS_A_RESULT, self.trace.project.disk.peek(path)
        ):
            return []
        return [each for each in self.trace.set_names.values() if each.at.path == path]

    def _nothing_reads(self, name: str) -> bool:
        trace = self.trace
        if name.startswith("ansible_"):
            return False
        return not (trace.names.has(name, Use.READ) or trace.vocabulary.may_be_put_together(name))

    def _elsewhere(self, name: str) -> Position | None:
        """Where another inventory, or a role that is no part of this run, defines it."""
        trace, names, root = self.trace, self.trace.names, self.trace.project.root
        if self._suppliers.is_input(name) or self._suppliers.is_optional(name):
            return None
        places = sorted(names.places(name, Use.DEFINED))
        # It may lie in a file of this run that cannot be read.
        if any(at.path in trace.files for at in places):
            return None
        # A sample that shows it asks the operator for it, and so does a manual.
        is_shown = any(_NOT_RUN.search(at.path[len(root) :]) for at in places)
        if is_shown or self._is_asked_for(name):
            return None
        has_hosts = bool(trace.fleet.environment.inventory.hosts)
        of_others = (at for at in places if self._is_of_another_inventory(at.path))
        # With no inventory to look into, or a name of no role's own, it may well be an input.
        roles = ((at, _IN_A_ROLE.search(at.path)) for at in places if has_hosts)
        of_roles = (at for at, role in roles if role and name.split("_")[0] in _words(role[1]))
        return next(of_others, None) or next(of_roles, None)

    def _is_of_another_inventory(self, path: str) -> bool:
        """One that stands in for this run's, and so has the group too."""
        environment = self.trace.fleet.environment
        found = _OF_A_GROUP.match(path)
        if not (found and environment.inventory.hosts) or found[1] in environment.folders:
            return False
        peers = {os.path.dirname(each) for each in environment.inventory.folders}
        return os.path.dirname(found[1]) in peers and found[2] in environment.members
