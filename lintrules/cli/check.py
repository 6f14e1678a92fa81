"""`lintrules check`."""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lintrules.cli import fixing, why
from lintrules.cli.options import Subcommands, add_partial_run_options, add_run_options
from lintrules.cli.progress import Progress
from lintrules.cli.terminal import show, tell
from lintrules.configuration.model import FAIL_ON, Configuration
from lintrules.errors import CannotCheck
from lintrules.report.formats import FORMATS, render
from lintrules.report.lines import counted

if TYPE_CHECKING:
    from lintrules.configuration.loader import Configurations
    from lintrules.project.disk import Disk
    from lintrules.report.model import Report
    from lintrules.report.sifting import Commit
    from lintrules.walk.focus import Focus


def register(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser(
        "check",
        help="report why a run will fail",
        description="Report why a run will fail.",
        epilog="Exit status: 0 clean, 1 a finding, 2 could not check.",
    )
    parser.set_defaults(run=run)
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a playbook, a role, a folder, or any file that a run reaches (default: .)",
    )
    add_run_options(parser)
    add_partial_run_options(parser)
    parser.add_argument(
        "--hook",
        action="store_true",
        help="PATHs are a commit's files: judge the tree that will be committed",
    )

    output = parser.add_argument_group("output")
    output.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    output.add_argument(
        "--output-file", metavar="FILE", help="write the report here, and text to the terminal"
    )
    output.add_argument(
        "-v",
        "--verbose",
        action="store_true",
        help="show notes, all that was not followed, and noqa comments that suppress nothing",
    )

    gate = parser.add_argument_group("what fails the check")
    gate.add_argument(
        "--fail-on", choices=FAIL_ON, help="the lowest level that fails (default: warning)"
    )
    for option, purpose in (("--select", "report only"), ("--ignore", "do not report")):
        gate.add_argument(
            option,
            action="extend",
            type=lambda names: names.replace(",", " ").split(),
            default=[],
            metavar="RULE,...",
            help=f"{purpose} these rules",
        )
    gate.add_argument(
        "--since", metavar="REF", help="leave out the findings that this git revision has too"
    )
    baseline = gate.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", help="leave out the findings in FILE")
    baseline.add_argument(
        "--no-baseline", action="store_true", help="ignore the baseline that the settings name"
    )
    baseline.add_argument(
        "--write-baseline", metavar="FILE", help="record today's findings in FILE, and pass"
    )
    fixing.add_fix_options(parser)


def run(arguments: argparse.Namespace) -> int:
    fixing.refuse_conflicts(arguments)
    if arguments.write_baseline and (arguments.format != "text" or arguments.output_file):
        raise CannotCheck("--write-baseline gives no report, so no --format or --output-file")
    if arguments.since is not None and (arguments.hook or arguments.write_baseline):
        raise CannotCheck("--since cannot be used with --hook or --write-baseline")
    progress, unsafe = Progress(), arguments.unsafe_fixes
    check = _check_commit if arguments.hook else _check_paths
    if not (report := check(arguments, progress)):
        return 0
    if arguments.write_baseline:
        return _record(report, arguments.write_baseline)
    if arguments.diff:
        fixing.print_diff(report, unsafe, progress)
        return int(report.failed)
    if arguments.fix:
        if fixing.apply_fixes(report, unsafe, progress):
            report = check(arguments, progress) or report
        report = replace(report, offers=report.offers.after_trying(unsafe=unsafe))
    _publish(report, arguments)
    return int(report.failed)


def _configurations(arguments: argparse.Namespace, disk: Disk) -> Configurations:
    from lintrules.configuration.loader import Configurations
    from lintrules.configuration.spelling import rule_ids

    select, ignore = rule_ids(arguments.select, "--select"), rule_ids(arguments.ignore, "--ignore")

    def with_options(found: Configuration) -> Configuration:
        baseline = os.path.abspath(arguments.baseline) if arguments.baseline else found.baseline
        return replace(
            found,
            select=select or found.select,
            ignore=(found.ignore - select) | ignore,
            fail_on=arguments.fail_on or found.fail_on,
            baseline=None if arguments.no_baseline or arguments.write_baseline else baseline,
        )

    return Configurations(
        disk,
        file=arguments.config,
        release=arguments.ansible_core,
        adjust=with_options,
    )


def _check(
    arguments: argparse.Namespace,
    progress: Progress,
    paths: list[str],
    configurations: Configurations,
    commit: Commit | None = None,
    focus: Focus | None = None,
) -> Report:
    from lintrules.api import check

    report = check(
        paths,
        inventories=arguments.inventories,
        extra_vars=arguments.extra_vars,
        check=arguments.check,
        tags=arguments.tags,
        skip_tags=arguments.skip_tags,
        limit=arguments.limit,
        since=arguments.since,
        configurations=configurations,
        lenient=arguments.hook,
        commit=commit,
        focus=focus,
        progress=progress.update,
    )
    return replace(report, offers=replace(report.offers, wanted=report.shown(arguments.verbose)))


def _check_paths(arguments: argparse.Namespace, progress: Progress) -> Report | None:
    from lintrules.project.disk import Disk

    with progress:
        return _check(arguments, progress, arguments.paths, _configurations(arguments, Disk()))


def _check_commit(arguments: argparse.Namespace, progress: Progress) -> Report | None:
    from lintrules.cli.commit import Change
    from lintrules.cli.hook import check_commit

    change = Change(arguments.paths)
    if change.is_empty:
        return None
    # A baseline or a fix must hold for every run, and a partial run breaks by what it lacks.
    writes = arguments.write_baseline or arguments.fix or arguments.diff
    is_partial = arguments.check or arguments.tags or arguments.skip_tags or arguments.limit
    whole = bool(writes or is_partial)
    with progress:
        check = partial(_check, arguments, progress)
        return check_commit(change, partial(_configurations, arguments), check, whole)


def _record(report: Report, file: str) -> int:
    from lintrules.report.baseline import write_baseline

    write_baseline(os.path.abspath(file), report)
    notes = f" and {counted(len(report.notes), 'note')}" if report.notes else ""
    tell(f"Recorded {counted(len(report.findings), 'finding')}{notes} in {file}.")
    return 0


def _publish(report: Report, arguments: argparse.Namespace) -> None:
    from lintrules.report.formats import text
    from lintrules.report.summary_text import summary_lines

    report = replace(report, run_options=why.run_options(arguments))
    if arguments.output_file:
        _write(report, arguments)
    if arguments.output_file or arguments.format == "text":
        show(text.lines(report, arguments.verbose), sys.stdout)
        return
    print(render(arguments.format, report, arguments.verbose), end="", flush=True)
    # The other formats have no place for what was left unchecked.
    if arguments.format != "json":
        has_every_note = arguments.format != "concise"
        show(summary_lines(report, arguments.verbose, has_every_note=has_every_note), sys.stderr)


def _write(report: Report, arguments: argparse.Namespace) -> None:
    file = Path(arguments.output_file)
    if os.path.abspath(file) in {*report.summary.files, *report.configurations.files}:
        raise CannotCheck(f"--output-file would overwrite {file}, which this check reads")
    content = render(arguments.format, report, arguments.verbose)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, encoding="utf-8")
    except OSError as error:
        raise CannotCheck(f"cannot write {file}: {error.strerror}") from error
