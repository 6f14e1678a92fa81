"""What the run itself has made on the controller, before a step looks for a file there."""

import math
import os
from collections.abc import Collection

from lintrules.effects.kinds import Opaque, Write
from lintrules.models.files import is_within
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import has_holes


class MadeOnController:
    """It keeps the index of the first step that makes each thing."""

    def __init__(self, trace: Trace) -> None:
        self._names: dict[str, int] = {}
        self._trees: dict[str, int] = {}
        self._programs: dict[str, int] = {}
        self._unknown = math.inf
        for step, write in trace.effects(Write):
            # A path inside the project shows that the host is the controller itself.
            if step.machine_of(write) == CONTROLLER or trace.project.holds(write.path):
                self._names.setdefault(os.path.basename(write.path), step.index)
                if write.recursive:
                    self._trees.setdefault(write.path, step.index)
                if has_holes(write.path) and write.kind != "folder":
                    self._unknown = min(self._unknown, step.index)
        for step, opaque in trace.effects(Opaque):
            if step.machine_of(opaque) == CONTROLLER:
                self._programs.setdefault("\0".join(opaque.words), step.index)

    def is_written(self, name: str, paths: Collection[str], before: Step) -> bool:
        """Under this name anywhere, or as part of a tree around one of the paths."""
        trees = (tree for tree, index in self._trees.items() if index < before.index)
        return self._names.get(name, math.inf) < before.index or any(
            is_within(path, tree) for tree in trees for path in paths
        )

    def may_be_built(self, word: str, before: Step) -> bool:
        """By a program that we do not know, and that is given this word."""
        return any(index < before.index and word in each for each, index in self._programs.items())

    def has_unknown_write_before(self, step: Step) -> bool:
        return self._unknown < step.index
