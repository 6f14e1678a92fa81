"""Whether a step whose failure is hidden is checked after all, or may fail on purpose."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from lintrules.effects.kinds import Call, Effect, Install, Service, Wait, Write
from lintrules.lazy_regex import regex
from lintrules.models.files import is_temporary
from lintrules.project.project import Project
from lintrules.syntax.comments import is_commented
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import has_yaml_suffix
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace

_MAY_FAIL = regex(
    r"\b(?:try|attempt|optional|best.effort|ignor|may fail|(?:if|where|unless)\b)", re.I
)
_HIDES = regex(r"ignore_errors: *(?:true|yes)|failed_when: *(?:false|no)\b", re.I)
_WAIVER = regex(r"# *noqa.*ignore.errors")
# A project that hides this many failures has chosen to go on whatever happens.
_A_HABIT = 10
_STEPS_AHEAD = 500


def _hides_by_habit(project: Project) -> bool:
    texts = map(project.disk.peek, filter(has_yaml_suffix, project.files))
    return (
        sum(len(_HIDES.findall(text)) for text in texts if "_errors" in text or "d_when" in text)
        >= _A_HABIT
    )


def _only_looks(step: Step) -> bool:
    effects, task = step.outcome.effects, step.task
    is_a_probe = task.register or task.written.get("changed_when") is False
    if any(isinstance(each, Write | Service | Install) for each in effects):
        return False
    return bool(is_a_probe) or all(isinstance(each, Wait | Call) for each in effects)


class BestEffort:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    @cached_property
    def _text(self) -> str:
        files = {task.at.path for task in self.trace.reached}
        return "\n".join(map(self.trace.project.disk.peek, sorted(files)))

    def is_checked(self, step: Step) -> bool:
        return self._is_asked_about(step.task.register) or self._is_demanded_next(step)

    def _is_asked_about(self, register: str | None) -> bool:
        """In ways that the walk does not count as a test: for any host, or that nothing changed."""
        if not register or register not in self._text:
            return False
        name = re.escape(register)
        unchanged = (
            rf"not \(?{name}(?:\.| is )changed|\b{name}(?: is not changed|\.changed == [fF])"
        )
        of_a_host = (
            rf"""hostvars\[.{{1,80}}\](?:\.|\[["']){name}\b|'extract', *hostvars, *\[?'{name}'"""
        )
        lines = (line for line in self._text.split("\n") if register in line)
        return bool(re.search(f"{unchanged}|{of_a_host}", "\n".join(lines)))

    def _is_demanded_next(self, step: Step) -> bool:
        """Making a thing fails when it exists, so the next task asks for it."""
        other = next(self._steps_after(step), None)
        if other is None or other.outcome.ignores:
            return False
        arguments = other.outcome.arguments
        if other.task.module == "file" and arguments.text("state") in ("file", None):
            path = arguments.text("path", "dest")
            return any(path == getattr(each, "path", "") for each in step.outcome.effects)
        return "failed_when" in other.task.written and bool(
            step.outcome.programs & other.outcome.programs
        )

    def is_dispensable(self, step: Step, effect: Effect) -> bool:
        """Whether the run shows no need of it."""
        task = step.task
        # It deals with whatever a command has listed, and no later step needs any one of those.
        if "stdout_lines" in str(task.loop):
            return True
        # Packages are tried one by one where not all of them need exist.
        if isinstance(effect, Install):
            return task.loop is not None
        if isinstance(effect, Write):
            return self._is_unused_scratch(step, effect)
        if isinstance(effect, Service):
            return task.written.get("changed_when") is False
        # Unlike `failed_when`, it still shows the failure, and nothing is left that could suffer.
        is_a_wait = isinstance(effect, Wait | Call) and step.outcome.ignores == "ignore_errors"
        return is_a_wait and self._ends_its_files_work(step)

    def _is_unused_scratch(self, step: Step, write: Write) -> bool:
        """It configures no host, and no later step that may fail names it."""
        if not (is_temporary(write.path) or step.machine_of(write) == CONTROLLER):
            return False
        name = posixpath.basename(write.path.rstrip("/"))
        later = (each for each in self._steps_after(step) if not each.outcome.ignores)
        return not any(name in str(each.outcome.arguments) for each in later)

    def _ends_its_files_work(self, step: Step) -> bool:
        """Only probes and messages follow. The last task of a playbook is its verdict, though."""
        own = [each for each in self._steps_after(step) if each.task.at.path == step.task.at.path]
        return bool(own or step.context.role) and all(map(_only_looks, own))

    def _steps_after(self, step: Step) -> Iterator[Step]:
        """The nearest of them, so that many hidden failures do not each cost the whole run."""
        steps = self.trace.steps
        later = (steps[n] for n in range(step.index, min(len(steps), step.index + _STEPS_AHEAD)))
        return (each for each in later if each.turn > step.turn)

    def is_explained(self, step: Step, keyword: Position) -> bool:
        """The task's name says that it may fail, or a comment at the keyword says why."""
        text = self.trace.project.disk.peek(keyword.path)
        task = step.task
        own = self.trace.project.disk.peek(task.at.path).split("\n")[
            task.at.line - 1 : task.last_line
        ]
        own += text.split("\n")[keyword.line - 1 : keyword.line]
        is_waived = any(map(_WAIVER.search, own))
        return is_waived or is_commented(text, keyword.line) or bool(_MAY_FAIL.search(task.name))

    @property
    def is_a_habit(self) -> bool:
        return self.trace.project.built(_hides_by_habit)
