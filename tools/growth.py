"""The parts of the benchmark that can fail: how cost grows, and how an endless run ends."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from endless_projects import ENDLESS
from generated_inputs import ONE_PLAYBOOK, Files, write_files
from growing_projects import PLANTED, SHAPES, Shape
from measuring import Cost, measure

ALLOWED_SECONDS, ALLOWED_MEGABYTES = 10, 1000


class Checked(NamedTuple):
    cost: Cost
    findings: list[dict[str, Any]]
    unfollowed: list[dict[str, Any]]


def checked(files: Files, repeat: int) -> Checked:
    """The cheapest run, as a busy machine only ever adds to the cost."""
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch), files)
        subprocess.run(["git", "init", "--quiet", scratch], check=True)
        command = ["lintrules", "check", "--format", "json"]
        cost = min(measure(command, Path(scratch)) for _ in range(repeat))
    if cost.status not in (0, 1) or "{" not in cost.output:
        sys.exit(f"lintrules did not finish:\n{cost.output[-2000:]}")
    # A long check tells of its progress first.
    report = json.loads(cost.output[cost.output.index("{") :])
    return Checked(cost, report["findings"], report["summary"]["unfollowed"])


def _chosen(names: Iterable[str], patterns: list[str]) -> list[str]:
    return [name for name in names if any(fnmatchcase(name, each) for each in patterns)]


def shortfalls(shape: Shape, small: Checked, large: Checked) -> Iterator[str]:
    if (ratio := large.cost.seconds / small.cost.seconds) > shape.allowed_ratio:
        yield f"costs {ratio:.1f} times as much, over {shape.allowed_ratio}"
    for size, run in ((shape.size, small), (10 * shape.size, large)):
        if all(finding["path"] != PLANTED for finding in run.findings):
            yield f"loses the planted fault at {size}"


def growth(patterns: list[str], repeat: int) -> Iterator[str]:
    """Gives what falls short."""
    print(f"  start-up takes {checked({'site.yml': ONE_PLAYBOOK}, repeat).cost.seconds:.2f} s")
    for name in _chosen(SHAPES, patterns):
        shape = SHAPES[name]
        sizes = shape.size, 10 * shape.size
        small, large = runs = [checked(shape.files(size), repeat) for size in sizes]
        cells = (
            f"{size:7,}{run.cost.seconds:7.2f} s{run.cost.megabytes:5.0f} MB"
            for size, run in zip(sizes, runs, strict=True)
        )
        ratio = large.cost.seconds / small.cost.seconds
        note = "; a part was not followed" if small.unfollowed or large.unfollowed else ""
        print(f"  {name:24}{''.join(cells)}{ratio:6.1f} of {shape.allowed_ratio}{note}", flush=True)
        yield from (f"{name} {each}" for each in shortfalls(shape, small, large))


def endless(patterns: list[str], repeat: int) -> Iterator[str]:
    """Gives what falls short."""
    for name in _chosen(ENDLESS, patterns):
        cost, _, unfollowed = checked(ENDLESS[name], repeat)
        said = [f"{e['path']}:{e['line']}" for e in unfollowed if "limit" in e["message"]]
        print(f"  {name:24}{cost.seconds:8.2f} s{cost.megabytes:6.0f} MB   {' '.join(said)}")
        if cost.seconds > ALLOWED_SECONDS or cost.megabytes > ALLOWED_MEGABYTES:
            yield f"{name} takes over {ALLOWED_SECONDS} s or {ALLOWED_MEGABYTES} MB"
        if not said:
            yield f"{name} names no limit"
