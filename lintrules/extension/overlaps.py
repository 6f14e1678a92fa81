"""Where ansible-lint's own rules report the cause that one of ours does."""

from __future__ import annotations

import linecache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ansiblelint.file_utils import Lintable

    from lintrules.findings.finding import Finding

_IN_ITS_SYNTAX_CHECK = frozenset({"removed-feature", "unknown-keyword", "unknown-module"})
# By our rule: the tag of its match for the same task.
_SAID_AGAIN = {"removed-feature": "args[module]", "unknown-argument": "args[module]"}
_OF_A_BARE_NAME = "deprecated-bare-vars"


def is_in(finding: Finding, file: Lintable) -> bool:
    return finding.at.path == str(file.path.absolute())


def waits_for_its_file(finding: Finding) -> bool:
    """The syntax check reads this file, and shows it to no rule if it has reported it."""
    lines = (linecache.getline(hop.at.path, hop.at.line) for hop in finding.route)
    is_static = not any("include_" in line for line in lines)
    is_read = is_static if finding.task else finding.at.path == finding.origin
    return finding.rule in _IN_ITS_SYNTAX_CHECK and finding.level == "error" and is_read


def silence_repeats(finding: Finding, file: Lintable) -> None:
    """Ours stays: it names the word that was meant, and fails where `args` only warns."""
    tag = _OF_A_BARE_NAME if finding.subject == "bare name" else _SAID_AGAIN.get(finding.rule)
    if tag and finding.task and is_in(finding, file):
        for line in range(finding.task.at.line, finding.task.last_line + 1):
            file.line_skips[line].add(tag)
