"""One line for each finding, in the form that editors jump to."""

from lintrules.project.shown_paths import place
from lintrules.report.lines import printable
from lintrules.report.model import Report


def render(report: Report, verbose: bool) -> str:
    return "".join(
        printable(f"{place(finding.at)}: {finding.level}[{finding.rule}]: {finding.message}") + "\n"
        for finding in report.shown(verbose)
    )
