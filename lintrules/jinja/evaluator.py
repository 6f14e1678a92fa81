"""Evaluates the project's values for a host. A fault is recorded, and evaluation goes on."""

from collections.abc import Callable
from typing import Any, TypeVar

from lintrules import limits
from lintrules.jinja import access, concealing, expressions, statements
from lintrules.jinja.host_lookups import NothingSelected
from lintrules.jinja.operations import merge
from lintrules.knowledge.facts import is_fact
from lintrules.project.project import Project
from lintrules.syntax import jinja
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Text, UnsafeText, VaultText, position_of
from lintrules.values.faults import ALL_FAULTS, UNDEFINED_KINDS, Fault, Kind, distinct, under
from lintrules.values.terms import (
    NO_CLAIMS,
    Claims,
    OneOf,
    Truth,
    Unknown,
    derive,
    has_holes,
    is_unknown,
    named,
)
from lintrules.variables.definitions import NOWHERE, Definition, Definitions, Source
from lintrules.variables.hosts import Unseen, View
from lintrules.variables.memo import Entry, Memo
from lintrules.variables.objects import Deferred, Facts, Members

T = TypeVar("T")
_OF_FACTS = (Kind.NO_FACT, Kind.MEMBER_FACT)
_PER_HOST_CONNECTION = ("ansible_host", "ansible_ssh_host")


PAST_LIMIT = (
    f"evaluating this passes the limit of {limits.EVALUATION_STEPS:,} steps, or nests too deeply"
)


class PastLimit(Exception):
    pass


class Evaluator:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.definitions = Definitions(project.config.merges_hashes)
        self.memo = Memo()
        self.view: View
        self.reads: set[str] = set()
        self.faults: list[Fault] = []
        self.scope = statements.Scope(NOWHERE)
        self.line = 1
        self.steps = 0
        # Names that the project tests to be defined, and so expects from outside.
        self.tested_names: set[str] = set()
        self.templates: dict[Any, Any] = {}
        self._active: dict[tuple[int, Definition], None] = {}

    def run(self, view: View, key: Any, compute: Callable[[], Any]) -> Entry:
        """The way in from the walk: one evaluation, with the faults and names that it met."""
        self.view = view
        if key is not None and (entry := self.memo.find(key, view)):
            return entry
        self.steps = 0
        scope = self.scope
        try:
            return self._compute(key, compute)
        except (PastLimit, RecursionError):
            self.view, self.scope = view, scope
            self._active.clear()
            entry = Entry(None, (Fault(Kind.LIMIT, "", NOWHERE, PAST_LIMIT),), frozenset())
            if key is not None:
                self.memo.store(key, view, entry)
            return entry

    def _compute(self, key: Any, compute: Callable[[], Any]) -> Entry:
        outer = self.reads, self.faults
        self.reads, self.faults = set(), []
        try:
            value = compute()
            entry = Entry(value, distinct(self.faults), frozenset(self.reads))
        finally:
            self.reads, self.faults = outer
        if key is not None:
            self.memo.store(key, self.view, entry)
        return entry

    def entry(self, key: Any, compute: Callable[[], Any]) -> Entry:
        """A memoised part of an evaluation. Its faults are left to the caller."""
        entry = self.memo.find(key, self.view) or self._compute(key, compute)
        self.reads |= entry.reads
        return entry

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > limits.EVALUATION_STEPS:
            raise PastLimit

    @property
    def here(self) -> Position:
        return Position(self.scope.at.path, self.line) if self.scope.in_file else self.scope.at

    def fail(self, kind: Kind, subject: str, detail: str = "", **more: Any) -> Unknown:
        self.faults.append(Fault(kind, subject, self.here, detail, **more))
        return named(subject)

    def assuming(self, claims: Claims, compute: Callable[[], T]) -> T:
        """Evaluate a branch that is taken only where the claims hold."""
        start = len(self.faults)
        value = compute()
        if len(self.faults) > start:
            self.faults[start:] = under(self.faults[start:], claims)
        return value

    def rescue(self, compute: Callable[[], Any]) -> tuple[Any, Truth]:
        """Evaluate where undefined is no fault; give the value and whether it is defined."""
        start = len(self.faults)
        value = compute()
        caught = [fault for fault in self.faults[start:] if fault.kind in UNDEFINED_KINDS]
        if caught:
            self.faults[start:] = [f for f in self.faults[start:] if f.kind not in UNDEFINED_KINDS]
            # A fact may come from a cache.
            if any(not fault.maybe and fault.kind not in _OF_FACTS for fault in caught):
                return value, False
        elif type(value) not in (Unknown, OneOf) or value.key in ("inventory_hostname", "omit"):
            return value, True
        defined = derive("defined", value)
        if needs := NO_CLAIMS.union(*(fault.unless for fault in caught)):
            defined.if_true = needs | {(defined.key, True)}
        return value, defined

    def is_defined(self, compute: Callable[[], Any]) -> Truth:
        return self.rescue(compute)[1]

    def definition(self, name: str) -> Definition | None:
        self.reads.add(name)
        return self.view[name]

    def value_of(self, name: str) -> Any:
        """One of Ansible's own values; None when there is none."""
        definition = self.definition(name)
        return None if definition is None else self.resolve(definition)

    def is_member(self, group: str) -> Truth:
        member: Truth = self.value_of("?" + group)
        return member

    def knows_host(self, name: str) -> bool:
        self.reads.add("@inventory_hostname")
        return self.view.host.fleet.host(name) is not None

    def get(self, container: Any, key: Any) -> Any:
        return access.get(self, container, key)

    def variable(self, name: str) -> Any:
        self.reads.add(name)
        definition = self.view[name]
        if definition is None:
            return self._absent(name)
        if definition.hides:
            self._check_hidden(definition, definition.hides)
        return definition.value if definition.final else self.resolve(definition)

    def _absent(self, name: str) -> Any:
        if name.startswith("ansible_") and is_fact(fact := name.removeprefix("ansible_")):
            return self.get(self.value_of("ansible_facts"), fact)
        # Connection settings, and facts of modules that we do not know.
        if name.startswith(("ansible_", "facter_", "ohai_", "getent_")) and not self._is_the_roles(
            name
        ):
            if self.view.in_play or name not in _PER_HOST_CONNECTION or self.view.host.invented:
                return named(name, per_host=True)
        unseen = Unseen.NOTHING if name == "item" else self.value_of("!incomplete")
        modules = () if name == "item" else self.value_of("!fact_modules")
        if unseen is Unseen.VARIABLES or any(
            self.project.plugins.may_set(m, name) for m in modules
        ):
            return named(name)
        if self.view.in_play:
            return self.fail(Kind.UNDEFINED, name, maybe=bool(unseen))
        return self.fail(Kind.NO_HOST_VARIABLE, name, self.view.host.name, maybe=bool(unseen))

    def _is_the_roles(self, name: str) -> bool:
        return name.startswith(f"{self.value_of('role_name')}_")

    def _check_hidden(self, inner: Definition, outer: Definition) -> None:
        """A variable of the looped include itself can only mean the outer item."""
        for _, reader in self._active:
            near = abs(reader.at.line - outer.at.line) < 40 and reader.at.path == outer.at.path
            if near and reader.source is Source.PARAMETER:
                self.fail(Kind.HIDDEN_ITEM, inner.name, reader.name, cause=inner.at)

    def resolve(self, definition: Definition) -> Any:
        if definition.final:
            return definition.value
        mark = (id(self.view), definition)
        if mark in self._active:
            return self._recursion(mark)
        entry = self.memo.find(definition, self.view)
        if entry is None:
            self._active[mark] = None
            entry = self._compute(definition, lambda: self._evaluate(definition))
            del self._active[mark]
        self.reads |= entry.reads
        if entry.faults:
            here = self.here
            self.faults += [fault._replace(via=(*fault.via, here)) for fault in entry.faults]
        return entry.value

    def _evaluate(self, definition: Definition) -> Any:
        if definition.under:
            value = self.resolve(definition.value)
            if not isinstance(value, dict):
                return value
            weaker, defined = self.rescue(lambda: self.resolve(definition.under or definition))
            if isinstance(weaker, Unknown) or defined is not True:
                return derive("merge", weaker, value)
            return merge(weaker, value) if isinstance(weaker, dict) else value
        return self.value(definition.value, definition.at, definition.name * definition.is_secret)

    def _recursion(self, mark: tuple[int, Definition]) -> Unknown:
        marks = list(self._active)
        cycle = [definition for _, definition in marks[marks.index(mark) :]]
        # Entries of a list or mapping are templated one by one, and may refer to each other.
        if all(isinstance(definition.value, str) for definition in cycle):
            first = min(cycle, key=lambda definition: definition.at)
            names = " -> ".join(definition.name for definition in (*cycle, cycle[0]))
            others = tuple(definition.at for definition in cycle if definition is not first)
            self.faults.append(Fault(Kind.RECURSION, first.name, first.at, names, via=others))
        return named(mark[1].name)

    def variable_of(self, host_name: str, name: str) -> Any:
        """Read through `hostvars`, which holds nothing of the play or its roles."""
        host = self.view.host.fleet.host(host_name)
        if host is None:
            return named(name)
        view, reads = self.view, self.reads
        self.view, self.reads = host.hostvars, set()
        start = len(self.faults)
        try:
            value = self.variable(name)
        finally:
            inner, self.view, self.reads = self.reads, view, reads
        reads.update(each if each[:1] == "@" else "@" + each for each in inner)
        owner = "" if host.invented else host.name
        for index, fault in enumerate(self.faults[start:], start):
            if fault.kind is Kind.NO_FACT and not fault.detail:
                self.faults[index] = fault._replace(detail=owner)
            elif fault.kind is Kind.NO_HOST_VARIABLE and fault.via:
                # Whether such a value fails or stays untemplated depends on the release.
                self.faults[index] = fault._replace(kind=Kind.NO_ELEMENT, maybe=True)
        if isinstance(value, Facts):
            return Facts(value.gathered, owner)
        if type(value) in (Unknown, OneOf) and value.per_host and owner:
            return named(f"hostvars.{owner}.{name}")
        return value

    def value(self, written: Any, near: Position = NOWHERE, secret: str = "") -> Any:
        """Template a piece of YAML. `secret` names the secret that it is, or is part of."""
        if isinstance(written, list):
            self.spend(len(written) // 8)
            return [self.deferred(lambda: self._item(item, near, secret)) for item in written]
        if isinstance(written, dict):
            return self._mapping(written, position_of(written, near), secret, listed=False)
        if secret:
            return self._secret(written, near, secret)
        if type(written) is VaultText:
            return derive("vault", written)
        if isinstance(written, str) and type(written) is not UnsafeText:
            if jinja.is_template(written):
                written = statements.render_scalar(self, written, position_of(written, near))
        return concealing.concealed_credentials(written)

    def _item(self, written: Any, near: Position, secret: str) -> Any:
        if isinstance(written, dict):
            return self._mapping(written, position_of(written, near), secret, listed=True)
        return self.value(written, near, secret)

    def _secret(self, written: Any, near: Position, name: str) -> Any:
        start = len(self.faults)
        value = self.value(written, near)
        faults = self.faults[start:]
        self.faults[start:] = [concealing.concealed_fault(each, name, written) for each in faults]
        # An unknown is named after what it was made from.
        if any(fault.secret for fault in self.faults[start:]):
            return concealing.unknown_secret(value, name)
        return concealing.concealed(value, name)

    def _mapping(self, written: dict[Any, Any], at: Position, around: str, listed: bool) -> Mapping:
        self.spend(len(written) // 8)
        result = Mapping()
        result.at = at
        for key, item in written.items():
            secret = concealing.secret_name_of(key, written, around, listed)
            if secret or type(item) is not Text or "{" in item or "@" in item:
                item = self.deferred(lambda: self.value(item, at, secret))
            if isinstance(key, str) and "{" in key:
                key = self.deferred(lambda: self.value(key, at))
                key = key if isinstance(key, (str, int)) else repr(derive("key", key))
            result[key] = item
        return result

    def deferred(self, compute: Callable[[], Any], kinds: frozenset[Kind] = ALL_FAULTS) -> Any:
        """Evaluate an entry whose faults of these kinds count only when it is read."""
        start = len(self.faults)
        value = compute()
        if len(self.faults) == start:
            return value
        faults = self.faults[start:]
        self.faults[start:] = [fault for fault in faults if fault.kind not in kinds]
        faults = [fault for fault in faults if fault.kind in kinds]
        return Deferred(value, faults) if faults else value

    def opened(self, value: Any) -> Any:
        if type(value) is Deferred:
            here = self.here
            self.faults += [fault._replace(via=(*fault.via, here)) for fault in value.faults]
            return self.opened(value.value)
        return value

    def used_whole(self, value: Any, depth: int = 20) -> Any:
        """The value as a module gets it: every entry is read."""
        value = self.opened(value)
        if (
            depth
            and isinstance(value, (list, dict))
            and not isinstance(value, Members | NothingSelected)
        ):
            self.spend(1 + len(value) // 8)
            if isinstance(value, list):
                return [self.used_whole(item, depth - 1) for item in value]
            return {key: self.used_whole(item, depth - 1) for key, item in value.items()}
        return value

    def condition(self, written: Any, near: Position = NOWHERE) -> Truth:
        """Evaluate one entry of `when` or its like."""
        if not isinstance(written, str):
            return True if written is None else bool(written)
        at = position_of(written, near)
        entry = self.entry((written, at), lambda: self._condition(written, at))
        self.faults += entry.faults
        truth: Truth = entry.value
        return truth

    def _condition(self, text: str, at: Position) -> Truth:
        if not text.strip():
            return True
        if "{{" in text or "{%" in text:
            start = len(self.faults)
            rendered = statements.render_scalar(self, text, at)
            if not isinstance(rendered, str):
                return rendered if is_unknown(rendered) else bool(rendered)
            if has_holes(rendered) or isinstance(jinja.parse_expression(rendered), jinja.Broken):
                # The braces may only be text inside a quoted string.
                self.faults[start:] = [f for f in self.faults[start:] if f.kind is not Kind.SYNTAX]
                return derive("condition", rendered)
            text = rendered
        tree = jinja.parse_expression(str(text))
        with statements.entered(self, statements.Scope(at)):
            if isinstance(tree, jinja.Broken):
                return statements.broken(self, tree, text)
            return expressions.condition(self, tree)

    def conditions(
        self, written: list[Any] | tuple[Any, ...], near: Position
    ) -> tuple[Any, Claims]:
        """Evaluate in order, as `when` does: give the false one (or None), and what is assumed."""
        claims = NO_CLAIMS
        for each in written:
            truth = self.assuming(claims, lambda: self.condition(each, near))
            if isinstance(truth, Unknown):
                claims |= truth.claims(True)
            elif not truth:
                return (each if isinstance(each, str) else False), claims
        return None, claims
