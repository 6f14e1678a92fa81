"""One check for a whole ansible-lint process."""

from __future__ import annotations

import logging
import os
from typing import TYPE_CHECKING

from lintrules.extension.overlaps import is_in, silence_repeats, waits_for_its_file
from lintrules.report.lines import counted

if TYPE_CHECKING:
    from ansiblelint.config import Options
    from ansiblelint.file_utils import Lintable

    from lintrules.findings.finding import Finding

FAILURE_RULE = "lintrules-failure"

# Each finding with whether it fails the check, by rule.
Verdicts = dict[str, list[tuple["Finding", bool]]]


class Session:
    def __init__(self) -> None:
        self._options: Options | None = None
        self._verdicts: Verdicts = {}
        self._given: dict[str, list[Finding]] = {}

    def take(self, rule: str, options: Options, file: Lintable) -> list[tuple[Finding, bool]]:
        """A rule's findings, once. The first caller runs the check, and gets any error."""
        if options is not self._options:
            self._options, self._verdicts, self._given = options, {}, {}
            self._verdicts = _check(options)
        due, waiting = [], self._verdicts.pop(rule, [])
        for finding, fails in waiting:
            if is_in(finding, file) or not waits_for_its_file(finding):
                due.append((finding, fails))
            else:
                self._verdicts.setdefault(rule, []).append((finding, fails))
        given = self._given.setdefault(rule, [])
        given += (finding for finding, _ in due)
        for finding in given:
            silence_repeats(finding, file)
        return due


def _check(options: Options) -> Verdicts:
    # Imported here, where a broken install is reported and does not crash ansible-lint.
    from lintrules.api import check
    from lintrules.configuration.ansible_lint import with_exclusions, with_mocks
    from lintrules.configuration.loader import Configurations
    from lintrules.project.discovery import holds_plays

    # Standard input has no place in a run.
    paths = [path for path in options.lintables or ["."] if os.path.exists(path)]
    if not paths:
        return {}
    # ansible-lint has read its own settings, and applies their lists to the matches itself.
    configurations = Configurations(
        reads_ansible_lint=False,
        adjust=lambda found: with_exclusions(
            with_mocks(found, options.mock_roles, options.mock_modules, options.extra_vars),
            options.exclude_paths,
            os.getcwd(),
        ),
    )
    # ansible-lint takes any file, so finding no run is no error. But a hook passes over test
    # playbooks, and here a playbook is named on purpose.
    names_playbook = any(holds_plays(configurations.disk, os.path.abspath(p)) for p in paths)
    report = check(paths, configurations=configurations, lenient=not names_playbook)
    if gaps := report.summary.unfollowed:
        # ansible-lint has no place for a summary.
        parts = counted(len(gaps), "part")
        logging.getLogger(__name__).warning(
            f"lintrules could not follow {parts}; `lintrules check` names them"
        )
    verdicts: Verdicts = {}
    # Under --strict any match fails the run, so a note that must not fail is left out.
    for finding in report.shown():
        verdicts.setdefault(finding.rule, []).append((finding, report.fails_on(finding)))
    return verdicts
