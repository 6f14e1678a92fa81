"""Evaluates the project's variables, YAML and conditions for a host.

A variable is templated when it is read, as in Ansible, and remembered by the definitions that this
read in turn. So hosts and plays that see the same definitions share the work, and the faults.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, TypeVar

from lintrules import limits
from lintrules.jinja import access, concealing, conditionals, statements
from lintrules.jinja.evaluation import Evaluation, PastLimit
from lintrules.jinja.operations import join, merge
from lintrules.jinja.other_hosts import fault_of_host, value_of_host
from lintrules.jinja.scope import Scope
from lintrules.knowledge.facts import CONNECTION_NAMES, LOOP_NAMES, is_fact, is_fact_variable
from lintrules.knowledge.releases import Change, Release
from lintrules.project.own_names import meant_by_ansibles
from lintrules.project.project import Project
from lintrules.syntax import jinja
from lintrules.syntax.position import Position, Unreadable
from lintrules.syntax.yaml_tree import Mapping, Text, UnsafeText, VaultText, Yaml, position_of
from lintrules.values.choices import Owner
from lintrules.values.conditions import Truth, guard_of, is_supplied
from lintrules.values.faults import Fault, Kind
from lintrules.values.gaps import NO_GAPS, Unseen
from lintrules.values.guarded import joined
from lintrules.values.guards import ALWAYS, NEVER, Guard
from lintrules.values.terms import (
    Record,
    Unknown,
    Value,
    derive,
    named,
    placeholder,
    to_text,
)
from lintrules.variables.definitions import NOWHERE, Definition, Source
from lintrules.variables.hosts import Sight, View
from lintrules.variables.memo import Entry, Memo
from lintrules.variables.objects import Facts
from lintrules.variables.questions import of_any_host, without_host

T = TypeVar("T")
_PER_HOST_CONNECTION = ("ansible_host", "ansible_ssh_host")
NOT_INJECTED = "not injected"
# An include's own variables stand within this many lines of its loop.
_LINES_OF_A_TASK = 40
PAST_LIMIT = (
    f"the loops and filters of this task's Jinja pass the limit of {limits.EVALUATION_STEPS:,}"
    " steps, or it nests too deeply"
)


class Conditions(NamedTuple):
    """What a list of conditions comes to."""

    # The runs in which they all hold.
    guard: Guard
    # One that holds in no run by itself, and the runs that get as far as it.
    false: str | bool | None = None
    before: Guard = ALWAYS


_ALL_HOLD = Conditions(ALWAYS)


class Evaluator(Evaluation):
    def __init__(self, project: Project, release: Release) -> None:
        super().__init__(project, release)
        self._is_lazy = release.has(Change.LAZY_CONTAINERS)
        self._values: Memo[Value] = Memo()
        self._rows: Memo[Value] = Memo()
        self._truths: Memo[Truth] = Memo()
        self._texts: Memo[str] = Memo()
        self._templates: dict[tuple[str, jinja.Options], tuple[str, jinja.Tree]] = {}
        self._active: dict[tuple[int, Definition], None] = {}

    def run(self, view: View, compute: Callable[[], T]) -> Entry[T | None]:
        """The way in from the walk. Past the limit, the value is None."""
        self.view, self.steps, scope = view, 0, self.scope
        try:
            return self.computed(compute)
        except (PastLimit, RecursionError):
            self.view, self.scope = view, scope
            self._active.clear()
            return Entry(None, (Fault(Kind.LIMIT, "", NOWHERE, PAST_LIMIT),), frozenset())

    def variable(self, name: str) -> Value:
        self.reads.add(name)
        definition = self.view[name]
        if definition is None:
            return self._absent(name)
        if definition.hides:
            self._check_hidden(definition, definition.hides)
        if definition.final:
            value: Value = definition.value
            return value
        if definition.covers is ALWAYS:
            return self.resolve(definition)
        start, uncovered = len(self.faults), ~definition.covers
        otherwise = self.in_arm(uncovered, lambda: self._absent(name, definition.at))
        is_undefined = len(self.faults) > start and not self.faults[-1].gaps
        made = self.resolve(definition)
        return made if is_undefined else joined([(~uncovered, made), (uncovered, otherwise)], name)

    def _absent(self, name: str, made_at: Position | None = None) -> Value:
        """`made_at` is where a task defines it in other runs."""
        view, is_ansibles = self.view, name.startswith("ansible_")
        if is_ansibles and meant_by_ansibles(name):
            return self._undefined(name, made_at)
        if is_ansibles and is_fact(fact := name.removeprefix("ansible_")):
            if view.sight is Sight.WITHOUT_HOST:
                return self.fail(Kind.UNDEFINED, name)
            if not self.project.config.flag("inject_facts_as_vars", default=True):
                return self.failed(Fault(Kind.NO_FACT, fact, self.here, options=(NOT_INJECTED,)))
            # A variable named `ansible_facts` hides that mapping, but not the facts' own names.
            facts = self.value_of("ansible_facts")
            return named(name, True) if isinstance(facts, dict) else access.get(self, facts, fact)
        if name == "ansible_user" and view.in_play:
            self.record(Fault(Kind.UNDEFINED, name, self.here, bad=~is_supplied(name)))
        if self._may_be_ansibles(name):
            return named(name, True, Owner.INVENTORY)
        return self._undefined(name, made_at)

    def _undefined(self, name: str, made_at: Position | None) -> Value:
        view = self.view
        gaps = NO_GAPS if name in LOOP_NAMES else self.gaps(name)
        if any(gap.what is Unseen.MODULE for gap in gaps):
            return named(name)
        kind, whose = (
            (Kind.NO_HOST_VARIABLE, view.host.name)
            if view.sight is Sight.HOSTVARS
            else (Kind.UNDEFINED, "")
        )
        bad = ~is_supplied(name) if gaps else ALWAYS
        self.record(Fault(kind, name, self.here, whose, made_at, bad=bad, gaps=gaps))
        return named(name)

    def _may_be_ansibles(self, name: str) -> bool:
        """Connection settings, and facts of modules that we do not know."""
        if not name.startswith(("ansible_", "facter_", "ohai_", "getent_")) or name in LOOP_NAMES:
            return False
        if name in _PER_HOST_CONNECTION:
            return self.view.in_play or self.view.host.invented
        return name in CONNECTION_NAMES or not name.startswith(f"{self.value_of('role_name')}_")

    def _check_hidden(self, inner: Definition, outer: Definition) -> None:
        """A variable of the looped include itself can only mean the outer item."""
        for _, reader in self._active:
            near = abs(reader.at.line - outer.at.line) < _LINES_OF_A_TASK
            if near and reader.at.path == outer.at.path and reader.source is Source.PARAMETER:
                self.record(Fault(Kind.HIDDEN_ITEM, inner.name, self.here, reader.name, inner.at))

    def resolve(self, definition: Definition) -> Value:
        if definition.final:
            value: Value = definition.value
            return value
        mark = (id(self.view), definition)
        if mark in self._active:
            return self._recursion(mark)
        entry = self._values.find(definition, self.view)
        if entry is None:
            self._active[mark] = None
            entry = self.computed(partial(self._evaluate, definition))
            self._values.store(definition, self.view, entry)
            del self._active[mark]
        self.reads |= entry.reads
        if entry.faults:
            self.pass_on(entry.faults)
        return entry.value

    def _evaluate(self, definition: Definition) -> Value:
        if definition.arms:
            arms = [(g, self.in_arm(g, lambda: self.resolve(arm))) for g, arm in definition.arms]
            return joined(arms, definition.name)
        if definition.entries is not None:
            record = Record()
            record.at = definition.at
            for name, entry in definition.entries.items():
                record[name] = self._entry(partial(self.resolve, entry))
            return record
        if definition.yields_to_the_fact:
            facts, fact = self.value_of("ansible_facts"), definition.name.removeprefix("ansible_")
            if isinstance(facts, Facts) and facts.gathered.holds(fact):
                return facts.get(self, fact)
        if definition.merges:
            return self._merged(*definition.merges)
        return self.value(definition.value, definition.at, definition.name * definition.is_secret)

    def _merged(self, stronger: Definition, weaker: Definition) -> Value:
        value = self.resolve(stronger)
        if not isinstance(value, dict):
            return value
        under, defined = self.rescue(lambda: self.resolve(weaker))
        if isinstance(under, Unknown) or defined is not True:
            return derive("merge", under, value)
        return merge(under, value) if isinstance(under, dict) else value

    def _recursion(self, mark: tuple[int, Definition]) -> Unknown:
        marks = list(self._active)
        cycle = [each for _, each in marks[marks.index(mark) :] if not (each.arms or each.merges)]
        # Entries that are templated one by one may refer to each other.
        if cycle and (not self._is_lazy or all(isinstance(each.value, str) for each in cycle)):
            first = min(cycle, key=lambda definition: definition.at)
            names = " -> ".join(definition.name for definition in (*cycle, cycle[0]))
            others = tuple(definition.at for definition in cycle if definition is not first)
            self.record(Fault(Kind.RECURSION, first.name, first.at, names, via=others))
        return named(mark[1].name)

    def variable_of(self, host_name: str, name: str) -> Value:
        host = self.view.host.fleet.host(host_name)
        if host is None:
            return placeholder(name, host_name)
        view, reads = self.view, self.reads
        self.view, self.reads = host.hostvars, set()
        start = len(self.faults)
        try:
            value = self.variable(name)
        finally:
            inner, self.view, self.reads = self.reads, view, reads
        reads.update(map(of_any_host, inner))
        self.faults[start:] = [fault_of_host(self, host, fault) for fault in self.faults[start:]]
        return value_of_host(self, host, name, value)

    def without_host(self, compute: Callable[[], Value]) -> Value:
        """As Ansible evaluates what it needs before a play has hosts, such as an import's name.

        Where that fails for want of a host, the host's own value is given to go on with.
        """
        view, reads, start = self.view, self.reads, len(self.faults)
        self.view, self.reads = view.without_host(), set()
        try:
            value = compute()
        finally:
            inner, self.view, self.reads = self.reads, view, reads
        reads.update(map(without_host, inner))
        missed = [fault for fault in self.faults[start:] if fault.kind is Kind.UNDEFINED]
        if not missed:
            return value
        del self.faults[start:]
        value = compute()
        for fault in missed:
            definition = self.definition(fault.subject)
            if definition or is_fact_variable(fault.subject):
                cause = definition.at if definition else None
                self.record(fault._replace(kind=Kind.HOST_ONLY, cause=cause))
        return value

    def value(self, written: Yaml, near: Position = NOWHERE, secret: str = "") -> Value:
        if type(written) is Text and not secret:
            if "{" in written and jinja.is_template(written):
                written = statements.render_scalar(self, written, written.at)
            may_hold_one = isinstance(written, str) and "@" in written
            value: Value = concealing.concealed_credentials(written) if may_hold_one else written
            return value
        if isinstance(written, list):
            self.spend(len(written) // 8)
            return [self._entry(partial(self._item, item, near, secret)) for item in written]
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

    def _entry(self, compute: Callable[[], Value]) -> Value:
        if self._is_lazy:
            return self.deferred(compute)
        start = len(self.faults)
        value = compute()
        self.faults[start:] = [fault._replace(in_an_entry=True) for fault in self.faults[start:]]
        return value

    def _item(self, written: Yaml, near: Position, secret: str) -> Value:
        if isinstance(written, dict):
            return self._mapping(written, position_of(written, near), secret, listed=True)
        return self.value(written, near, secret)

    def _secret(self, written: Yaml, near: Position, name: str) -> Value:
        start = len(self.faults)
        value = self.value(written, near)
        faults = self.faults[start:]
        self.faults[start:] = [concealing.concealed_fault(each, name, written) for each in faults]
        # An unknown is named after what it was made from.
        if any(fault.secret for fault in self.faults[start:]):
            return concealing.unknown_secret(value, name)
        return concealing.concealed(value, name)

    def _mapping(
        self, written: dict[Yaml, Yaml], at: Position, around: str, listed: bool
    ) -> Mapping:
        self.spend(len(written) // 8)
        result = Record()
        result.at = at
        for key, item in written.items():
            secret = concealing.secret_name_of(key, written, around, listed)
            is_plain = type(item) is Text and "{" not in item and "@" not in item
            if type(item) is Mapping and not (listed or secret):
                item = self._row(item)
            elif secret or not (is_plain or type(item) in (bool, int)):
                item = self._entry(partial(self.value, item, at, secret))
            if isinstance(key, str) and "{" in key:
                key = self.deferred(lambda: self.value(key, at))
                key = key if isinstance(key, (str, int)) else repr(derive("key", key))
            result[key] = item
        return result

    def _row(self, written: Mapping) -> Value:
        """A mapping inside another. It stays one object while only those beside it change."""
        compute = partial(self._entry, partial(self.value, written))
        entry = self.remembered(self._rows, id(written), compute)
        self.faults += entry.faults
        return entry.value

    def render_file(
        self,
        path: str,
        options: jinja.Options = (),
        names: dict[Value, Value] | None = None,
        *,
        is_looked_up: bool = False,
    ) -> str:
        def render() -> str:
            scope = Scope(Position(path), in_file=True, options=options)
            scope.is_looked_up = is_looked_up
            scope.names = {str(name): [value] for name, value in (names or {}).items()}
            text = str.__str__(to_text(join(statements.run_file(self, scope))))
            # Ansible gives back the newlines that the file ends in.
            lost = _final_newlines(self.template_at(path, options)[0]) - _final_newlines(text)
            return text + "\n" * lost

        if names:
            return render()
        entry = self.remembered(self._texts, (path, options, is_looked_up), render)
        self.faults += entry.faults
        return entry.value

    def template_at(self, path: str, options: jinja.Options) -> tuple[str, jinja.Tree]:
        if (path, options) not in self._templates:
            try:
                text = self.project.disk.plain_text(path)
            except Unreadable as problem:
                self.project.disk.report(problem)
                text = None
            text = statements.MAYBE if text is None else text
            self._templates[path, options] = text, jinja.parse_template(text, options)
        return self._templates[path, options]

    def parsed_templates(self) -> list[tuple[str, str, jinja.Tree]]:
        return [(path, *parsed) for (path, _), parsed in self._templates.items()]

    def condition(self, written: Yaml, near: Position = NOWHERE) -> Truth:
        """Evaluate one entry of `when` or its like."""
        if not isinstance(written, str):
            return conditionals.of_no_text(self, written, position_of(written, near))
        at = written.at if isinstance(written, Text) else near
        if entry := self._truths.find((written, at), self.view):
            self.reads |= entry.reads
        else:
            entry = self.learnt(
                self._truths, (written, at), partial(conditionals.of_text, self, written, at)
            )
        self.faults += entry.faults
        return entry.value

    def conditions(self, written: Iterable[Yaml], near: Position) -> Conditions:
        """Evaluate in order, as `when` does."""
        guard = ALWAYS
        for each in written:
            start = len(self.faults)
            truth = self.condition(each, near)
            if guard is not ALWAYS and len(self.faults) > start:
                self.narrow(start, guard)
            if truth is True:
                continue
            if truth is False:
                return Conditions(NEVER, each if isinstance(each, str) else False, guard)
            if (guard := guard & guard_of(truth)) is NEVER:
                break
        return _ALL_HOLD if guard is ALWAYS else Conditions(guard)


def _final_newlines(text: str) -> int:
    return len(text) - len(text.rstrip("\n"))
