"""The `--diff`, `--fix` and `--unsafe-fixes` options of `lintrules check`."""

from __future__ import annotations

import argparse
import io
import sys
from typing import TYPE_CHECKING

from lintrules.cli.progress import Progress
from lintrules.cli.terminal import show, tell
from lintrules.errors import CannotCheck
from lintrules.project.shown_paths import place
from lintrules.report.lines import counted

if TYPE_CHECKING:
    from lintrules.findings.finding import Finding
    from lintrules.fixes.drafts import Drafts
    from lintrules.fixes.recheck import Outcome
    from lintrules.report.model import Report

DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def add_fix_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("fixes")
    action = group.add_mutually_exclusive_group()
    action.add_argument("--fix", action="store_true", help="apply the fixes; report what is left")
    action.add_argument(
        "--diff", action="store_true", help="print what --fix would do, as a unified diff"
    )
    group.add_argument(
        "--unsafe-fixes",
        action="store_true",
        help="also those that could change a working run, or grant a privilege",
    )


def refuse_conflicts(arguments: argparse.Namespace) -> None:
    if arguments.diff and (arguments.format != "text" or arguments.output_file):
        raise CannotCheck("--diff prints a patch, so it takes neither --format nor --output-file")
    if arguments.write_baseline and (arguments.diff or arguments.fix):
        raise CannotCheck("--write-baseline cannot be used with --diff or --fix")


def apply_fixes(report: Report, unsafe: bool, progress: Progress) -> bool:
    """Returns whether any file changed."""
    from lintrules.fixes.saving import save

    with progress:
        outcome, held_back = report.offers.settle(unsafe=unsafe), _held_back(report, unsafe)
    save(outcome)
    _account_for(outcome, "Fixed", held_back)
    return bool(outcome.applied)


def print_diff(report: Report, unsafe: bool, progress: Progress) -> None:
    from lintrules.fixes.changes import Declined
    from lintrules.fixes.patches import unified_diff

    def patch_of(drafts: Drafts) -> str:
        return unified_diff(drafts, report.sources.screen)

    with progress:
        outcome = report.offers.settle(unsafe=unsafe, veto=patch_of)
        held_back = _held_back(report, unsafe)
    try:
        patch = patch_of(outcome.drafts)
    except Declined as reason:
        raise CannotCheck(f"cannot print the fixes: {reason}") from None
    if sys.stdout.isatty():
        lines = (line.rstrip("\r").expandtabs() for line in patch.split("\n")[:-1])
        show(([(line, DIFF_STYLES.get(line[:1], ""))] for line in lines), sys.stdout)
    else:
        # git needs the files' own bytes, whatever the locale.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        print(patch, end="", flush=True)
    _account_for(outcome, "Would fix", held_back)


def _held_back(report: Report, unsafe: bool) -> int:
    return len(report.offers.after_trying(unsafe=unsafe).shown)


def _account_for(outcome: Outcome, verb: str, held_back: int) -> None:
    for candidate in outcome.applied:
        tell(f"{verb} {_named(candidate.first)}: {candidate.fix.title}")
    for finding, reason in outcome.declined.items():
        tell(f"Left {_named(finding)}: {reason}")
    files = {path for candidate in outcome.applied for path in candidate.paths}
    if files:
        made = counted(len(outcome.applied), "fix", "fixes")
        tell(f"{made} {'made' if verb == 'Fixed' else 'to make'} in {counted(len(files), 'file')}.")
    else:
        tell("No file changed." if verb == "Fixed" else "No file would change.")
    if held_back:
        tell(f"--unsafe-fixes would try {counted(held_back, 'more fix', 'more fixes')}.")


def _named(finding: Finding) -> str:
    return f"{finding.rule} at {place(finding.at)}"
