"""A GitLab Code Quality report."""

from lintrules.project.shown_paths import from_checkout
from lintrules.report.fingerprints import fingerprints
from lintrules.report.lines import json_text, visible
from lintrules.report.model import Report

SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def render(report: Report, verbose: bool) -> str:
    return json_text(
        [
            {
                "description": visible(finding.message),
                "check_name": finding.rule,
                "fingerprint": fingerprint,
                "severity": SEVERITIES[finding.level],
                "location": {
                    "path": from_checkout(finding.at.path),
                    "lines": {"begin": finding.at.line},
                },
            }
            for finding, fingerprint in fingerprints(report).items()
        ]
    )
