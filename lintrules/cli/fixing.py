"""The `--diff`, `--fix` and `--unsafe-fixes` options of `lintrules check`."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from lintrules.cli.progress import Progress
from lintrules.cli.terminal import show, tell
from lintrules.errors import CannotCheck
from lintrules.report.lines import counted
from lintrules.report.places import place

if TYPE_CHECKING:
    from lintrules.report.fixes.drafts import Drafts
    from lintrules.report.fixes.recheck import Outcome, Veto
    from lintrules.report.model import Report
    from lintrules.rules.finding import Finding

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


def apply_fixes(report: Report, arguments: argparse.Namespace) -> bool:
    """Returns whether any file changed."""
    from lintrules.report.fixes.saving import save

    outcome = _settle(report, arguments)
    save(outcome)
    _account_for(outcome, report, "Fixed", arguments.unsafe_fixes)
    return bool(outcome.applied)


def print_diff(report: Report, arguments: argparse.Namespace) -> None:
    from lintrules.report.fixes.changes import Declined
    from lintrules.report.fixes.patches import unified_diff

    def patch_of(drafts: Drafts) -> str:
        return unified_diff(drafts, report.summary.secret_lines)

    outcome = _settle(report, arguments, veto=patch_of)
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
    _account_for(outcome, report, "Would fix", arguments.unsafe_fixes)


def _settle(report: Report, arguments: argparse.Namespace, veto: Veto | None = None) -> Outcome:
    from lintrules.analysis import analyse
    from lintrules.report.fixes.drafts import Drafts
    from lintrules.report.fixes.files import files_of
    from lintrules.report.fixes.recheck import settle

    with Progress() as progress:

        def recheck(overlay: Mapping[str, str]) -> Sequence[Finding]:
            return analyse(
                report.scope.paths,
                inventories=arguments.inventories,
                extra_vars=arguments.extra_vars,
                settings=report.configuration.settings,
                as_hook=arguments.hook,
                progress=progress.update,
                overlay=overlay,
            ).findings

        drafts, unsafe = Drafts(files_of(report)), arguments.unsafe_fixes
        return settle(drafts, report.found, report.findings, recheck, unsafe=unsafe, veto=veto)


def _account_for(outcome: Outcome, report: Report, verb: str, unsafe: bool) -> None:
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
    held_back = sum(not finding.fix.safe for finding in report.findings if finding.fix)
    if held_back and not unsafe:
        tell(f"--unsafe-fixes would try {counted(held_back, 'more fix', 'more fixes')}.")


def _named(finding: Finding) -> str:
    return f"{finding.rule} at {place(finding.at)}"
