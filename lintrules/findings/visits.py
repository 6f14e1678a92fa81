"""How each task runs in every walk of a check. An edit reaches them all, not only its finding's."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from lintrules.project.tasks import Task
from lintrules.trace.context import PlayRun
from lintrules.trace.steps import Outcome
from lintrules.trace.trace import Trace
from lintrules.variables.hosts import Host


@dataclass(frozen=True, eq=False)
class Visitor:
    """A host in a play, without the state of its walk."""

    playbook: str
    pattern: str
    # None for an invented host.
    groups: frozenset[str] | None


class Visit(NamedTuple):
    outcome: Outcome
    by: Visitor


class Visits:
    def __init__(self) -> None:
        self._visitors: dict[tuple[object, ...], Visitor] = {}
        self._by_task: dict[Task, set[tuple[Outcome, Visitor]]] = defaultdict(set)

    def add(self, trace: Trace) -> None:
        visitors: dict[tuple[PlayRun, Host], Visitor] = {}
        for step in trace.steps:
            key = step.context.play, step.host
            if key not in visitors:
                visitors[key] = self._visitor(trace.playbook, *key)
            self._by_task[step.task].add((step.outcome, visitors[key]))

    def _visitor(self, playbook: str, play: PlayRun, host: Host) -> Visitor:
        parts = playbook, play.pattern, None if host.invented else frozenset(host.groups)
        return self._visitors.setdefault(parts, Visitor(*parts))

    def of(self, task: Task) -> list[Visit]:
        """A skipped one is there only if it met a fault."""
        return [Visit(*pair) for pair in self._by_task.get(task, ())]

    def running(self, task: Task) -> list[Outcome]:
        return [outcome for outcome, _ in self.of(task) if not outcome.skipped]
