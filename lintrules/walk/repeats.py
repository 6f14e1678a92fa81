"""Bounds what multiplies in a run: loops inside looped includes, and dependencies that repeat."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from lintrules import limits
from lintrules.project.roles import RoleEntry
from lintrules.project.tasks import Task
from lintrules.variables.hosts import Host


class NestedLoops:
    def __init__(self) -> None:
        # The product of the lengths of the loops around the task that is being walked.
        self._around = 1
        self._items_taken: Counter[tuple[Task, Host]] = Counter()
        self._lengths: dict[tuple[Task, Host], int] = {}

    def is_spent(self, task: Task, host: Host) -> bool:
        """Whether it has been followed often, and the loops around it promise far more."""
        return (
            self._around > 1
            and self._items_taken[task, host] >= limits.NESTED_ITEMS_FOLLOWED
            and self._around * self._lengths[task, host] > limits.NESTED_ITEMS
        )

    def note(self, task: Task, host: Host, length: int) -> None:
        self._items_taken[task, host] += length
        self._lengths[task, host] = length

    @contextmanager
    def inside(self, length: int) -> Iterator[None]:
        outer, self._around = self._around, self._around * max(length, 1)
        try:
            yield
        finally:
            self._around = outer


class Dependencies:
    """Those below one role that a play lists, or that a task brings in."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._runs: Counter[RoleEntry] = Counter()
        self.is_reported = False

    def is_spent(self, entry: RoleEntry) -> bool:
        return self._runs[entry] >= limits.DEPENDENCY_RUNS

    def note_run(self, entry: RoleEntry) -> None:
        self._runs[entry] += 1

    def reason(self, entry: RoleEntry) -> str:
        return (
            f"with allow_duplicates, the role {self._root} runs {entry.name} again and again;"
            f" each dependency below it was followed only to the limit of"
            f" {limits.DEPENDENCY_RUNS} runs"
        )
