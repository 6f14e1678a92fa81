"""SARIF 2.1.0."""

import os
from collections.abc import Iterable
from urllib.parse import quote

from lintrules import __version__
from lintrules.findings.finding import Finding, Related
from lintrules.fixes.sarif import file_changes
from lintrules.project.shown_paths import from_checkout
from lintrules.report.details import details
from lintrules.report.fingerprints import fingerprints
from lintrules.report.lines import json_text, visible
from lintrules.report.model import Report
from lintrules.rules.registry import RULES
from lintrules.rules.rule import Rule
from lintrules.syntax.position import Position

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def render(report: Report, verbose: bool) -> str:
    rules = [_rule(rule) for rule in RULES.values()]
    unfollowed = [
        {"level": "note", "message": _message(item.message), "locations": [_location(item.at)]}
        for item in report.summary.unfollowed
    ]
    results = [
        _result(finding, name) | _fixes(finding, report)
        for finding, name in fingerprints(report).items()
    ]
    run = {
        "tool": {"driver": {"name": "lintrules", "semanticVersion": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": unfollowed}],
        "results": results,
    }
    return json_text({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, object]:
    explanation = _without_placeholders(rule.explanation.strip())
    return {
        "id": rule.id,
        "shortDescription": _message(rule.summary),
        "fullDescription": {"text": " ".join(explanation.partition("\n\n")[0].split())},
        "help": {"text": explanation, "markdown": explanation},
    }


def _result(finding: Finding, fingerprint: str) -> dict[str, object]:
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.level,
        "message": _message(finding.message, *details(finding)),
        "locations": [_location(finding.at)],
        "relatedLocations": _related((*finding.related, *finding.route)),
        "partialFingerprints": {"lintrules/v1": fingerprint},
    }


def _fixes(finding: Finding, report: Report) -> dict[str, object]:
    fix, files = report.offers.shown.get(finding), report.offers.files
    if not fix or not (changes := file_changes(fix, files, report.sources.screen)):
        return {}
    described = {
        "description": _message(fix.title if fix.safe else f"{fix.title} (unsafe)"),
        "artifactChanges": [
            {"artifactLocation": artifact_location(path), "replacements": replacements}
            for path, replacements in changes
        ],
        "properties": {"safe": fix.safe},
    }
    return {"fixes": [described]}


def _related(places: Iterable[Related]) -> list[dict[str, object]]:
    return [
        {"id": number, **_location(place.at), "message": _message(place.message)}
        for number, place in enumerate(places, 1)
    ]


def artifact_location(path: str) -> dict[str, str]:
    return {"uri": quote(os.fsencode(from_checkout(path))), "uriBaseId": "%SRCROOT%"}


def _location(at: Position) -> dict[str, object]:
    region = {"startLine": at.line, "startColumn": at.column}
    return {"physicalLocation": {"artifactLocation": artifact_location(at.path), "region": region}}


def _message(*lines: str) -> dict[str, str]:
    # Even plain text makes a link of `[text](target)`; a space breaks it (section 3.11.6).
    return {"text": _without_placeholders("\n".join(map(visible, lines)).replace("](", "] ("))}


def _without_placeholders(text: str) -> str:
    """A literal brace is written twice (section 3.11.5)."""
    return text.replace("{", "{{").replace("}", "}}")
