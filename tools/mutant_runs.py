"""A pytest plugin: runs the tests once, then forks to run those that reach each deleted operand."""

import gc
import os
import resource
import signal
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import operand_probe
import pytest
from operands import Operand

CAUGHT, TIMEOUT, SURVIVED, UNREACHED = "caught", "timeout", "survived", "unreached"
MEMORY = 2 << 30


def _allowance(seconds: float) -> float:
    return 5 + 10 * seconds


class MutantRuns:
    def __init__(
        self,
        operands: list[Operand],
        arguments: list[str],
        jobs: int,
        scratch: Path,
        tell: Callable[[Operand, str], None],
    ) -> None:
        self.operands = operands
        self.arguments = arguments
        self.jobs = jobs
        self.scratch = scratch
        self.tell = tell
        self.seconds: dict[pytest.Item, float] = {}
        # By operand: the tests that evaluate it, and whether it settles its expression there.
        self.reach: dict[int, dict[pytest.Item, bool]] = defaultdict(dict)
        self.at_import: set[int] = set()
        self.caches: list[Callable[[], None]] = []

    @pytest.fixture
    def tmp_path(self) -> Iterator[Path]:
        """pytest's own lists all the earlier folders to number a new one, and forks would race."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            yield Path(folder)

    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed:
            return None
        self.at_import = set(operand_probe.evaluated)
        self.caches = _caches_in({each.path for each in self.operands})
        # This process runs them itself, so that every fork finds the imports and caches warm.
        for item in session.items:
            self._record(item)
            if session.testsfailed:
                return True
        self._run_mutants()
        return True

    def _run(self, item: pytest.Item) -> None:
        # A remembered answer would hide both the reach of a test and the deletion.
        for clear in self.caches:
            clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)

    def _record(self, item: pytest.Item) -> None:
        operand_probe.evaluated.clear()
        start = time.monotonic()
        self._run(item)
        self.seconds[item] = time.monotonic() - start
        for number, settles in operand_probe.evaluated.items():
            self.reach[number][item] = settles

    def _run_mutants(self) -> None:
        # Or each fork would copy the whole heap at its first collection.
        gc.freeze()
        running: dict[int, Operand] = {}
        for number, operand in enumerate(self.operands):
            if number not in self.reach and number not in self.at_import:
                self.tell(operand, UNREACHED)
                continue
            if len(running) == self.jobs:
                self._wait(running)
            if child := os.fork():
                running[child] = operand
                continue
            try:
                os._exit(self._try_without(number))
            finally:
                os._exit(os.EX_SOFTWARE)
        while running:
            self._wait(running)

    def _wait(self, running: dict[int, Operand]) -> None:
        child, status = os.wait()
        if operand := running.pop(child, None):
            code = os.waitstatus_to_exitcode(status)
            if code == os.EX_SOFTWARE:
                raise RuntimeError(f"could not run the tests for {operand}")
            self.tell(operand, {0: SURVIVED, -signal.SIGALRM: TIMEOUT}.get(code, CAUGHT))

    def _try_without(self, number: int) -> int:
        """In a fork. Gives 0 if every test passes."""
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        os.environ[operand_probe.VARIABLE] = str(number)
        if number in self.at_import:
            # It has had its effect on this process, so it needs a new one.
            signal.setitimer(signal.ITIMER_REAL, _allowance(sum(self.seconds.values())))
            os.execv(sys.executable, [sys.executable, "-m", "pytest", *self.arguments])
        operand_probe.deleted = number
        for item in self._likeliest_first(number):
            item.config.option.tbstyle = "no"
            signal.setitimer(signal.ITIMER_REAL, _allowance(self.seconds[item]))
            self._run(item)
            if item.session.testsfailed:
                return 1
        return 0

    def _likeliest_first(self, number: int) -> list[pytest.Item]:
        settles, own = self.reach[number], f"test_{Path(self.operands[number].path).name}"
        return sorted(
            settles, key=lambda item: (not settles[item], item.path.name != own, self.seconds[item])
        )


def _caches_in(paths: set[str]) -> list[Callable[[], None]]:
    names = {path.removesuffix(".py").replace("/", ".") for path in paths}
    return [
        value.cache_clear
        for name in names & sys.modules.keys()
        for value in vars(sys.modules[name]).values()
        if hasattr(value, "cache_clear") and value.__module__ == name
    ]
