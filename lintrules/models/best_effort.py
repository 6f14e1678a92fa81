"""Whether a step whose failure is hidden is checked after all, or may fail on purpose."""

import re
from functools import cached_property

from lintrules.lazy_regex import regex
from lintrules.project.project import Project
from lintrules.syntax.comments import is_commented
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import has_yaml_suffix
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace

_MAY_FAIL = regex(
    r"\b(?:try|attempt|optional|best.effort|ignor|may fail|(?:if|where|unless)\b)", re.I
)
_HIDES = regex(r"ignore_errors: *(?:true|yes)|failed_when: *(?:false|no)\b", re.I)
_WAIVER = regex(r"# *noqa.*ignore.errors")
# A project that hides this many failures has chosen to go on whatever happens.
_A_HABIT = 10


def _hides_by_habit(project: Project) -> bool:
    texts = map(project.disk.peek, filter(has_yaml_suffix, project.files))
    return (
        sum(len(_HIDES.findall(text)) for text in texts if "_errors" in text or "d_when" in text)
        >= _A_HABIT
    )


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
        return bool(re.search(f"{unchanged}|{of_a_host}", self._text))

    def _is_demanded_next(self, step: Step) -> bool:
        """Making a thing fails when it exists, so the next task asks for it."""
        steps = self.trace.steps
        later = (steps[n] for n in range(step.index, len(steps)) if steps[n].turn > step.turn)
        other = next(later, None)
        if other is None or other.outcome.ignores:
            return False
        arguments = other.outcome.arguments
        if other.task.module == "file" and arguments.text("state") in ("file", None):
            path = arguments.text("path", "dest")
            return any(path == getattr(each, "path", "") for each in step.outcome.effects)
        return "failed_when" in other.task.written and bool(
            step.outcome.programs & other.outcome.programs
        )

    def is_explained(self, step: Step, keyword: Position) -> bool:
        """The task's name says that it may fail, or a comment at the keyword says why."""
        text = self.trace.project.disk.peek(keyword.path)
        task = step.task
        own = self.trace.project.disk.peek(task.at.path).split("\n")[
            task.at.line - 1 : task.last_line
        ]
        is_waived = any(map(_WAIVER.search, own))
        return is_waived or is_commented(text, keyword.line) or bool(_MAY_FAIL.search(task.name))

    @property
    def is_a_habit(self) -> bool:
        return self.trace.project.built(_hides_by_habit)
