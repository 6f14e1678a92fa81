"""Findings as ansible-lint matches."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ansiblelint.errors import MatchError
from ansiblelint.file_utils import Lintable

from lintrules.project.shown_paths import place
from lintrules.report.details import causes_and_details
from lintrules.report.lines import printable

if TYPE_CHECKING:
    from ansiblelint.rules import AnsibleLintRule

    from lintrules.findings.finding import Finding
    from lintrules.syntax.position import Position

# The opening bracket of each tag that ansible-lint's console would read as styling or a link.
_MARKUP = re.compile(
    r"\[(?=(/|/?link|bold|dim|warning|error|info|debug|notset|failed|success|repr\.\w+)[]=])"
)


def as_match(rule: AnsibleLintRule, finding: Finding, project_dir: str) -> MatchError:
    at = _place_in_project(finding, Path(project_dir).expanduser().resolve())
    message = finding.message if at == finding.at else f"{place(finding.at)}: {finding.message}"
    # In ansible-lint's SARIF the details are all the text that a result has.
    details = "; ".join([message, *causes_and_details(finding)])
    return MatchError(
        rule=rule,
        message=_inert(message),
        details=_inert(details),
        lintable=Lintable(at.path),
        lineno=at.line,
        column=at.column,
    )


def failure_match(rule: AnsibleLintRule, message: str, file: Lintable) -> MatchError:
    return MatchError(rule=rule, message=_inert(message), lintable=file)


def _place_in_project(finding: Finding, project: Path) -> Position:
    """ansible-lint drops a match outside the project, so that one goes where the run left it."""
    task = [finding.task.at] if finding.task else []
    places = [finding.at, *task, *(step.at for step in reversed(finding.route))]
    return next(
        (at for at in places if Path(at.path).resolve().is_relative_to(project)), finding.at
    )


def _inert(text: str) -> str:
    return _MARKUP.sub("[ ", printable(text))
