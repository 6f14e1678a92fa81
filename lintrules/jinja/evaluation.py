"""The state of an evaluation, and all that expressions, filters and lookups may ask of it.

Evaluation never stops at a fault: it is recorded with the runs in which it happens, and gives an
unknown. A branch that is taken in some runs is evaluated `assuming` them, and an operation on
guarded values is carried out for `each` arm. All that depends on the host is read through `view`,
and noted in `reads`, by which the memo knows when a result still holds.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from lintrules import limits
from lintrules.jinja.scope import Scope
from lintrules.knowledge.releases import Change, Release
from lintrules.project.project import Project
from lintrules.syntax import jinja
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Yaml
from lintrules.values.choices import Owner
from lintrules.values.conditions import (
    Test,
    Truth,
    guard_of,
    is_defined,
    is_supplied,
    truth_of,
    where,
)
from lintrules.values.faults import (
    ALL_FAULTS,
    UNDEFINED_KINDS,
    Fault,
    Kind,
    distinct,
    in_arm,
    read_at,
    under,
)
from lintrules.values.gaps import NO_GAPS, Gaps
from lintrules.values.guarded import WITH_ARMS, Guarded, arms_of, combinations, has_arms, joined
from lintrules.values.guards import ALWAYS, NEVER, Guard, any_of
from lintrules.values.terms import OMIT, Unknown, Value, derive, named, placeholder
from lintrules.values.upgrades import NoElse, from_release
from lintrules.variables.definitions import NOWHERE, Definition, Definitions
from lintrules.variables.hosts import View
from lintrules.variables.memo import Entry, Memo
from lintrules.variables.misses import NothingSelected
from lintrules.variables.objects import Members
from lintrules.variables.questions import Key, gaps_for, is_a_host, is_in, of_any_host
from lintrules.variables.structures import Deferred

T = TypeVar("T")
_OF_FACTS = (Kind.NO_FACT, Kind.MEMBER_FACT)
_GIVE_A_VALUE = ("+", "-", "*", "/", "//", "%", "default", "from_json", "from_yaml")


class PastLimit(Exception):
    pass


class Evaluation(ABC):
    def __init__(self, project: Project, release: Release) -> None:
        self.project = project
        self.release = release
        self.definitions = Definitions(project.config.merges_hashes)
        self.view: View
        self.reads: set[Key] = set()
        self.faults: list[Fault] = []
        self.scope = Scope(NOWHERE)
        self.line = 1
        self.steps = 0
        self.in_lookup = False
        # By the known parts of a path.
        self.fitting_files: dict[tuple[str, ...], list[str]] = {}
        # By those of a name, its kind and the search path.
        self.fitting_names: dict[Hashable, list[str]] = {}
        # By a template's text: the filters, tests and tags in it that Ansible does not bring.
        self.unusual_uses: dict[str, list[jinja.Use]] = {}
        # Whether any entry so far has put off a failed `index`. If none has, none need be sought.
        self.has_deferred_a_miss = False
        self._read_sets: dict[frozenset[Key], frozenset[Key]] = {}

    @abstractmethod
    def variable(self, name: str) -> Value: ...

    @abstractmethod
    def variable_of(self, host_name: str, name: str) -> Value:
        """Read through `hostvars`, which holds nothing of the play or its roles."""

    @abstractmethod
    def resolve(self, definition: Definition) -> Value: ...

    @abstractmethod
    def value(self, written: Yaml, near: Position = NOWHERE, secret: str = "") -> Value:
        """Template a piece of YAML. `secret` names the secret that it is, or is part of."""

    @abstractmethod
    def render_file(
        self,
        path: str,
        options: jinja.Options = (),
        names: dict[Value, Value] | None = None,
        *,
        is_looked_up: bool = False,
    ) -> str: ...

    @abstractmethod
    def template_at(self, path: str, options: jinja.Options) -> tuple[str, jinja.Tree]: ...

    def computed(self, compute: Callable[[], T]) -> Entry[T]:
        """Apart from the faults and reads so far."""
        outer = self.reads, self.faults
        self.reads, self.faults = set(), []
        try:
            value = compute()
            return Entry(value, distinct(self.faults) if self.faults else (), self.frozen_reads())
        finally:
            self.reads, self.faults = outer

    def frozen_reads(self) -> frozenset[Key]:
        """One object for equal sets, as many evaluations read the same hundreds of names."""
        reads = frozenset(self.reads)
        return self._read_sets.setdefault(reads, reads)

    def remembered(self, memo: Memo[T], key: Hashable, compute: Callable[[], T]) -> Entry[T]:
        """A memoised part of an evaluation. Its faults are left to the caller."""
        entry = memo.find(key, self.view)
        if entry is None:
            return self.learnt(memo, key, compute)
        self.reads |= entry.reads
        return entry

    def learnt(self, memo: Memo[T], key: Hashable, compute: Callable[[], T]) -> Entry[T]:
        entry = self.computed(compute)
        memo.store(key, self.view, entry)
        self.reads |= entry.reads
        return entry

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > limits.EVALUATION_STEPS:
            raise PastLimit

    @property
    def here(self) -> Position:
        return Position(self.scope.at.path, self.line) if self.scope.in_file else self.scope.at

    def record(self, fault: Fault) -> None:
        self.faults.append(fault)

    def fail(self, kind: Kind, subject: str, detail: str = "") -> Unknown:
        return self.failed(Fault(kind, subject, self.here, detail))

    def since(self, change: Change) -> Guard:
        """The runs under a release that has this change."""
        return from_release(self.release, change.since)

    def fail_from(self, change: Change, kind: Kind, subject: str, detail: str = "") -> None:
        self.faults.append(Fault(kind, subject, self.here, detail, bad=self.since(change)))

    def failed(self, fault: Fault) -> Unknown:
        """Record it, and give the value to go on with."""
        self.faults.append(fault)
        if fault.kind is Kind.UNDEFINED:
            return named(fault.subject)
        return placeholder(fault.subject, fault.detail, str(fault.at))

    def assuming(self, guard: Guard, compute: Callable[[], T]) -> T:
        """Evaluate a branch that is taken only where the guard holds."""
        start = len(self.faults)
        value = compute()
        if len(self.faults) > start:
            self.narrow(start, guard)
        return value

    def narrow(self, start: int, guard: Guard) -> None:
        """The faults from this index on are met only where the guard holds."""
        self.faults[start:] = under(self.faults[start:], guard)

    def in_arm(self, guard: Guard, compute: Callable[[], T]) -> T:
        """Evaluate for the value that something has only where the guard holds."""
        start = len(self.faults)
        value = compute()
        if len(self.faults) > start:
            self.faults[start:] = in_arm(self.faults[start:], guard)
        return value

    def each(self, operation: Callable[..., Value], *operands: Value) -> Value:
        """Carry it out for each combination of arms. Past the limit, they are plain unknowns."""
        if WITH_ARMS.isdisjoint(map(type, operands)):
            return operation(*operands)
        ways = combinations(operands)
        if ways is None:
            return operation(*map(_without_arms, operands))
        self.spend(len(ways) // 8)
        start = len(self.faults)
        arms = []
        for guard, parts in ways:
            before = len(self.faults)
            opened = map(self.opened, parts) if Deferred in map(type, parts) else parts
            arms.append((guard, operation(*opened)))
            if len(self.faults) > before:
                self.faults[before:] = in_arm(self.faults[before:], guard)
        if len(self.faults) > start:
            self.faults[start:] = distinct(self.faults[start:])
        return joined(arms)

    def test_each(self, test: Callable[..., Value], *operands: Value) -> Truth:
        value = self.each(test, *operands)
        return value if isinstance(value, bool) else self.truth(value)

    def tested(self, value: Guarded, key: Hashable, test: Callable[[Value], Value]) -> Truth:
        """As `test_each`, for a test that `key` identifies and that reads nothing else."""
        if key not in value.tested:
            start = len(self.faults)
            truth = self.test_each(test, value)
            if len(self.faults) > start:
                return truth
            value.tested[key] = truth
        return value.tested[key]

    def truth(self, value: Value) -> Truth:
        if not has_arms(value):
            return truth_of(value)
        return where(any_of(guard & guard_of(truth_of(arm)) for guard, arm in arms_of(value)))

    def caught(self, compute: Callable[[], Value]) -> tuple[Value, Guard]:
        """Evaluate where undefined is no fault; give the value, and the runs that meet none."""
        start = len(self.faults)
        value = compute()
        return value, ALWAYS if len(self.faults) == start else self.catch(start)

    def catch(self, start: int) -> Guard:
        """The same, for the faults from this index on."""
        undefined, met = NEVER, self.faults[start:]
        del self.faults[start:]
        for fault in met:
            if fault.kind in UNDEFINED_KINDS:
                undefined |= _undefined_by(fault)
            else:
                self.faults.append(fault)
        return ~undefined

    def rescue(self, compute: Callable[[], Value]) -> tuple[Value, Truth]:
        """The same, with whether the value is defined."""
        value, defined = self.caught(compute)
        if defined is not NEVER and isinstance(value, Unknown):
            defined &= _exists(value)
        return value, where(defined)

    def either(self, guard: Guard, one: Value, other: Value) -> Value:
        """A template's file only gives text, so arms there are not worth their cost."""
        if self.scope.in_file and guard.weight and one is not other:
            if not (isinstance(one, (bool, Test)) and isinstance(other, (bool, Test))):
                return derive("arms", where(guard), one, other)
        return joined([(guard, one), (~guard, other)])

    def is_defined(self, compute: Callable[[], Value]) -> Truth:
        return self.rescue(compute)[1]

    def definition(self, key: Key) -> Definition | None:
        self.reads.add(key)
        return self.view[key]

    def value_of(self, key: Key) -> Value:
        """One of Ansible's own values, or the answer to a question; None when there is none."""
        definition = self.definition(key)
        return None if definition is None else self.resolve(definition)

    def gaps(self, name: str = "") -> Gaps:
        answer = self.definition(gaps_for(name))
        return answer.value if answer else NO_GAPS

    def is_member(self, group: str) -> Truth:
        return truth_of(self.value_of(is_in(group)))

    def knows_host(self, name: str) -> bool:
        """Most words that are tried are no host, and that holds in other inventories too."""
        is_known = self.view.host.fleet.host(name) is not None
        self.reads.add(of_any_host("inventory_hostname") if is_known else is_a_host(name))
        return is_known

    def deferred(self, compute: Callable[[], Value], kinds: frozenset[Kind] = ALL_FAULTS) -> Value:
        """Evaluate an entry whose faults of these kinds count only when it is read."""
        start = len(self.faults)
        value = compute()
        if len(self.faults) == start:
            return value
        faults = self.faults[start:]
        self.faults[start:] = [fault for fault in faults if fault.kind not in kinds]
        faults = [fault for fault in faults if fault.kind in kinds]
        self.has_deferred_a_miss |= any(fault.kind is Kind.NOT_MEMBER for fault in faults)
        return Deferred(value, faults) if faults else value

    def opened(self, value: Value) -> Value:
        if type(value) is Deferred:
            self.pass_on(value.faults)
            return self.opened(value.value)
        return value

    def pass_on(self, faults: Sequence[Fault]) -> None:
        """Those of a value that is read here."""
        self.faults += read_at(faults, self.here)

    def check_stored(self, value: Value) -> None:
        if type(value) is not Guarded and type(value) is not NoElse:
            return
        for guard, arm in arms_of(value):
            if type(arm) is NoElse:
                bad = guard & self.since(Change.NO_ELSE_IS_NO_VALUE)
                detail = "an `if` without `else` gives no value when it is false"
                self.record(Fault(Kind.WRONG_TYPE, "else", self.here, detail, bad=bad))

    def read_whole(self, value: Value) -> None:
        """Meet the faults that its entries have put off."""
        if not isinstance(value, (list, dict, Deferred)):
            return
        pending: list[Value] = [value]
        for each in pending:
            if isinstance(each := self.opened(each), (list, dict)) and type(each) is not Members:
                self.spend(len(each) // 8)
                inner = each.values() if isinstance(each, dict) else each
                pending += [entry for entry in inner if isinstance(entry, (list, dict, Deferred))]
                if len(pending) > limits.VALUE_ITEMS:
                    return

    def used_whole(self, value: Value, depth: int = 20) -> Value:
        """The value as a module gets it: every entry is read."""
        if type(value) in (str, int):
            return value
        value = self.opened(value)
        self.check_stored(value)
        if (
            depth
            and isinstance(value, (list, dict))
            and not isinstance(value, (Members, NothingSelected))
        ):
            self.spend(1 + len(value) // 8)
            if isinstance(value, list):
                return [self.used_whole(item, depth - 1) for item in value]
            return {key: self.used_whole(item, depth - 1) for key, item in value.items()}
        return value


def _without_arms(value: Value) -> Value:
    if isinstance(value, Guarded):
        return derive("text", value, shape=value.shape)
    return str.__str__(value) if isinstance(value, str) and has_arms(value) else value


def _undefined_by(fault: Fault) -> Guard:
    # A fact may come from a cache.
    if fault.kind in _OF_FACTS:
        return fault.guard & ~is_supplied(f"ansible_{fault.subject}")
    return fault.guard


def may_be_undefined(value: Value) -> bool:
    """An unknown of no shape may stand for an undefined value, and a host may lack a fact."""
    if type(value) is not Unknown or value is OMIT or value.is_some_item:
        return False
    if value.origin:
        return not (value.shape.of_type or value.origin[0] in _GIVE_A_VALUE)
    return not value.shape.of_type or value.owner is Owner.PLATFORM


def _exists(value: Value) -> Guard:
    if type(value) is Guarded and value.owner is not Owner.PLATFORM:
        return any_of(guard & _exists(arm) for guard, arm in value.arms)
    return is_defined(value) if isinstance(value, Unknown) and may_be_undefined(value) else ALWAYS


class entered:
    """Evaluates in a scope, for the length of a `with` block."""

    __slots__ = ("evaluation", "line", "outer", "scope")

    def __init__(self, evaluation: Evaluation, scope: Scope) -> None:
        self.evaluation, self.scope = evaluation, scope

    def __enter__(self) -> None:
        self.outer, self.line = self.evaluation.scope, self.evaluation.line
        self.evaluation.scope = self.scope

    def __exit__(self, *error: object) -> None:
        self.evaluation.scope, self.evaluation.line = self.outer, self.line
