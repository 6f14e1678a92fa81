"""Workflow commands, which GitHub Actions shows as annotations."""

from lintrules.findings.finding import Finding
from lintrules.project.shown_paths import from_checkout, place
from lintrules.report.details import causes_and_details
from lintrules.report.lines import printable, visible
from lintrules.report.model import Report

COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(report: Report, verbose: bool) -> str:
    return "".join(map(_annotation, report.kept))


def _annotation(finding: Finding) -> str:
    at = finding.at
    file = visible(from_checkout(at.path)).translate(_PROPERTY_ESCAPES)
    properties = f"file={file},line={at.line},col={at.column},title={finding.rule}"
    # The job's log shows the message without the properties, so it repeats the place.
    lines = [f"{place(at)}: {finding.message}", *causes_and_details(finding)]
    message = "\n".join(map(printable, lines)).translate(_MESSAGE_ESCAPES)
    return f"::{COMMANDS[finding.level]} {properties}::{message}\n"
