"""Walks a run again with other settings of its switches, to see which facts and results it lacks.

The likeliest settings come first, then those with the fewest changes, for as long as the allowance
lasts. A retrial starts at the top and takes no side walks, so unlike one it knows what earlier
tasks have left. It evaluates only the suspects and what they depend on. Its faults join the first
trace.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from lintrules import limits
from lintrules.values.faults import Kind
from lintrules.walk.sides import new_side
from lintrules.walk.state import RunState
from lintrules.walk.suspects import Setting, Suspects, suspects_of

_OF_THE_STATE = (Kind.SKIPPED, Kind.UNDEFINED)
# Walks the same run anew, after this has prepared the walk.
WalkAgain = Callable[[Callable[[RunState], None]], RunState]


def retry(first: RunState, walk_again: WalkAgain) -> None:
    suspects = suspects_of(first)
    allowance = limits.RETRIAL_TASKS + first.spent // limits.RETRIAL_SHARE

    def rank(setting: Setting) -> tuple[object, ...]:
        return not suspects[setting].is_likely, len(setting), sorted(map(str, setting))

    for setting in sorted(suspects, key=rank):
        if allowance > 0:
            allowance -= _try(first, walk_again, setting, suspects[setting])


def _try(first: RunState, walk_again: WalkAgain, setting: Setting, suspects: Suspects) -> int:
    """Gives the number of tasks that it visited."""
    side = replace(new_side(first, dict(sorted(setting, key=str))), is_whole=True)

    def prepare(walk: RunState) -> None:
        walk.takes_side_walks, walk.wanted = False, frozenset(suspects.readers)
        names = [key for key in suspects.reads if isinstance(key, str)]
        walk.wanted_parts = suspects.parts | first.switches.parts_behind(names, side.bindings)
        for name, definition in side.bindings.items():
            walk.fleet.bind(name, definition)

    again = walk_again(prepare)
    for step, fault in again.trace.faults(*_OF_THE_STATE):
        if fault.subject in suspects.readers.get(step.task, ()):
            step.side = side
            first.trace.add_fault(step, fault)
    return again.spent
