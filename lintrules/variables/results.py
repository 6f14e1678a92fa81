"""Registered results.

A result knows in which runs its task ran. Where it did not, the result has only the fields of a
skipped one. Each execution of a task gives another term, and so does each host.
"""

from functools import lru_cache

from lintrules.knowledge.check_mode import Simulation
from lintrules.knowledge.releases import Change
from lintrules.knowledge.shapes import (
    LIST,
    NUMBER,
    OF_A_MESSAGE,
    OF_RESULTS,
    RESULT,
    Shape,
    of_a_result,
)
from lintrules.project.tasks import Task
from lintrules.values.choices import Owner
from lintrules.values.conditions import Truth, equals, has_changed, has_items, is_true, where
from lintrules.values.faults import Fault, Kind
from lintrules.values.guarded import joined
from lintrules.values.guards import ALWAYS, NEVER, Guard, digest_of, stated
from lintrules.values.terms import Unknown, Value, is_unknown, named
from lintrules.variables.fields import check_field
from lintrules.variables.structures import Reader, Structure

_ALWAYS_THERE = frozenset({"changed", "skipped", "failed", "skip_reason", "false_condition"})
_LOOP_FIELDS = _ALWAYS_THERE | {"results", "msg", "warnings", "deprecations"}
_SELF_SKIPPING = frozenset({"creates", "removes", "verbosity", "check_mode", "script"})
# A guard, and no constant, so that what the project does after a failure is still walked.
_PASSES = stated("a task that may not fail has passed", Owner.ANALYSER, usually=True)
_STATUS_TESTS = {
    **dict.fromkeys(("changed", "change"), "changed"),
    **dict.fromkeys(("skipped", "skip"), "skipped"),
    **dict.fromkeys(("failed", "failure"), "failed"),
    **dict.fromkeys(("succeeded", "success", "successful"), "succeeded"),
}


@lru_cache(maxsize=1 << 12)
def key_of_result(task: Task, execution: int = 0) -> str:
    """The key of an item's result starts with that of the whole."""
    return f"{named(task.register or '').key}@{digest_of(f'{task.at} {execution}')}_"


def shape_of_result(task: Task) -> Shape:
    """Of one run of its module."""
    if task.full_module == "debug" and "msg" in task.arguments:
        return OF_A_MESSAGE
    return RESULT if "async" in task.written else of_a_result(task.full_module)


@lru_cache(maxsize=1 << 12)
def _always_changes(task: Task) -> bool:
    words = f"{task.arguments} {task.written.get('args')}"
    is_a_command = task.full_module in OF_RESULTS and "changed_when" not in task.written
    return is_a_command and "creates" not in words and "removes" not in words


class NoOutput(str):
    """What a command prints under `--check`. Other empty text may be a blank to fill in."""


class Result(Structure):
    def __init__(self, task: Task, per_host: bool, ran: Guard = ALWAYS, item: int = 0) -> None:
        """`item` counts from 1 in the task's loop."""
        shape = shape_of_result(task) if item or not task.loop else RESULT
        super().__init__(f"{key_of_result(task)}{item or ''}", per_host, Owner.RUN_TIME, shape)
        self.task = task
        self.item = item
        self.ran = ran
        # What else had to hold for the task to be reached.
        self.reached = ALWAYS
        # Skipped by a switch, which a side walk may take to be on.
        self.switched_off = False
        # A failure would have ended the host.
        self.has_passed = False
        # The host whose result it is, if that is not the reader.
        self.host = ""
        # Set for a loop, and for an item of one.
        self.known: dict[str, Value] = {}
        self.looped = False
        # What the task's own `until` and `failed_when` see, which tests nothing afterwards.
        self.in_progress = False
        # Under `--check`: what it has in the runs in which its task is not skipped.
        self.simulation: Simulation | None = None

    def copy(self) -> "Result":
        made = object.__new__(Result)
        made.stand_for(self)
        made.__dict__.update(self.__dict__)
        return made

    def executed(self, execution: int, reached: Guard, host: str = "") -> "Result":
        """As this execution gave it; with `host`, as another host reads that one's."""
        made = self.copy()
        if host:
            made.key, made.per_host = f"{named(f'hostvars.{host}').key}.{self.key}", False
            made.host = host
            made.ran, made.reached = self.ran.on_host(host), self.reached.on_host(host)
        else:
            made.key = f"{key_of_result(self.task, execution)}{self.item or ''}"
            made.reached = self.reached & reached
        items = self.known.get("results")
        if isinstance(items, list):
            own = (each for each in items if isinstance(each, Result))
            made.known = {"results": [each.executed(execution, reached, host) for each in own]}
        elif isinstance(items, SomeResults):
            each = items.each and items.each.executed(execution, reached, host)
            made.known = {"results": SomeResults(made, each)}
        return made

    def simulated(self, simulation: Simulation) -> "Result":
        made, items = self.copy(), self.known.get("results")
        made.simulation = simulation
        if isinstance(items, list):
            own = (each for each in items if isinstance(each, Result))
            made.known = {"results": [each.simulated(simulation) for each in own]}
        elif isinstance(items, SomeResults):
            made.known = {
                "results": SomeResults(made, items.each and items.each.simulated(simulation))
            }
        return made

    def note_read(self, reader: Reader, field: str) -> None:
        if not self.in_progress:
            reader.record(Fault(Kind.READ_FIELD, field, self.task.at))

    def get(self, reader: Reader, key: Value) -> Value:
        self.note_read(reader, str(key))
        if not isinstance(key, str) or is_unknown(key):
            return self.part(key)
        if key in self.known:
            return self.known[key]
        if key == "skipped" and self._is_passed_over:
            return True
        if key == "skipped" and not self.looped:
            may_skip_itself = not _SELF_SKIPPING.isdisjoint(
                (*self.task.arguments, *self.task.written)
            )
            kind = Kind.NO_ELEMENT if may_skip_itself or self.in_progress else Kind.NOT_SKIPPED
            self._lacks(reader, kind, key, self.ran)
        elif key == "skipped":
            self._lacks(
                reader, Kind.NOT_SKIPPED, key, self.ran & reader.since(Change.LOOP_HAS_NO_SKIPPED)
            )
        if key == "item" and self.item and self.task.loop_variable != key:
            self._lacks(reader, Kind.RENAMED_ITEM, self.task.loop_variable, ALWAYS)
            return self.part(key)
        if key in ("changed", "failed", "skipped"):
            return self.status(reader, key)
        if self.looped and key not in _LOOP_FIELDS:
            self._lacks(reader, Kind.LOOPED, key, ALWAYS)
        elif check_field(reader, self, key):
            return self.part(key)
        elif key == "msg" and "ignore_errors" in self.task.written:
            # Its condition or its label may have failed, and that leaves a message.
            return self.part(key)
        elif self.simulation and key not in _ALWAYS_THERE and not self.looped:
            return self._simulated_field(reader, key, self.simulation)
        elif key not in _ALWAYS_THERE and (self.ran is NEVER or not self.looped):
            self._lacks(reader, Kind.SKIPPED, key, ~self.ran)
        if key == "json" and self.in_progress and self.task.full_module == "uri":
            self._check_answer(reader)
        if key == "rc" and self.has_passed and self.shape.fields.get(key) is NUMBER:
            return joined([(_PASSES, 0), (~_PASSES, self.part(key))])
        return self.part(key)

    @property
    def _is_passed_over(self) -> bool:
        return self.simulation is not None and self.simulation.is_skipped

    def _simulated_field(self, reader: Reader, key: str, simulation: Simulation) -> Value:
        lacking = ALWAYS if simulation.is_skipped else ~self.ran | has_changed(self, False)
        self._lacks(reader, Kind.SKIPPED, key, ~self.ran if key in simulation.fields else lacking)
        value = simulation.fields.get(key, ...)
        if isinstance(value, str):
            return NoOutput()
        return (
            [] if isinstance(value, list) else value if isinstance(value, int) else self.part(key)
        )

    def _check_answer(self, reader: Reader) -> None:
        """A task that tries again expects a try to fail, and a refused one has no body."""
        if "until" in self.task.written:
            refused = equals(self.part("status"), -1) & is_true(self.part("failed"))
            self._lacks(reader, Kind.NO_ANSWER, "json", refused)

    def _lacks(self, reader: Reader, kind: Kind, field: str, bad: Guard) -> None:
        if bad is not NEVER:
            name, cause = self.task.register or "", self.task.register_at
            shared, by_switch = self.reached, self.switched_off
            reader.record(
                Fault(
                    kind,
                    name,
                    reader.here,
                    field,
                    cause,
                    bad=bad,
                    shared=shared,
                    by_switch=by_switch,
                    computed=bool(self.item),
                    options=(self.host,) * bool(self.host),
                )
            )

    def status(self, reader: Reader, test: str) -> Truth:
        status = _STATUS_TESTS[test]
        self.note_read(reader, status)
        if self._is_passed_over:
            return status in ("skipped", "succeeded")
        if status == "skipped":
            return where(~self.ran)
        if status == "changed":
            return where(self.ran & has_changed(self, _always_changes(self.task)))
        has_passed = self.has_passed or self.task.written.get("failed_when") is False
        failed = self.ran & (~_PASSES if has_passed else is_true(self.part("failed")))
        return where(failed if status == "failed" else ~failed)

    @staticmethod
    def answers(test: str) -> bool:
        return test in _STATUS_TESTS


class SomeResults(Structure):
    """The `results` of a loop whose items are not known. `each` stands for any one of them."""

    def __init__(self, whole: Result, each: Result | None) -> None:
        self.stand_for(whole.part("results"))
        self.shape = LIST
        self.each = each

    def _entry(self, term: Unknown) -> Unknown:
        if self.each is None:
            return term
        entry = self.each.copy()
        entry.key, entry.shifting = term.key, term.shifting
        return entry

    def get(self, reader: Reader, key: Value) -> Value:
        if isinstance(key, int):
            return self._entry(self.part(key))
        if isinstance(key, str) and key.isidentifier() and not hasattr([], key):
            reader.record(Fault(Kind.NO_ATTRIBUTE, key, reader.here, options=("a list",)))
        return self.part(key)

    def some_item(self) -> Unknown:
        entry = self._entry(super().some_item())
        if isinstance(entry, Result):
            entry.reached &= has_items(self)
        return entry
