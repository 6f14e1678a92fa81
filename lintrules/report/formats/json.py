"""All that a check knows, as one JSON object."""

from collections.abc import Iterable

from lintrules.findings.edits import Fix
from lintrules.findings.finding import Finding, Related
from lintrules.project.shown_paths import from_here
from lintrules.report.fingerprints import fingerprints
from lintrules.report.lines import json_text
from lintrules.report.model import Report
from lintrules.syntax.position import Position


def render(report: Report, verbose: bool) -> str:
    names = fingerprints(report)

    def listed(findings: list[Finding]) -> list[dict[str, object]]:
        return [_finding(each, names[each], report.offers.shown.get(each)) for each in findings]

    findings, notes = listed(report.findings), listed(report.notes)
    return json_text({"findings": findings, "notes": notes, "summary": _summary(report)})


def _finding(finding: Finding, fingerprint: str, fix: Fix | None) -> dict[str, object]:
    task = finding.task
    return {
        "rule": finding.rule,
        "level": finding.level,
        **_position(finding.at),
        "message": finding.message,
        "subject": finding.subject,
        "hosts": finding.hosts,
        "task": task and {**_position(task.at), "name": task.name, "role": task.role},
        "related": _places(finding.related),
        "route": _places(finding.route),
        "witness": finding.witness,
        "assumptions": finding.assumptions,
        "ansible_says": finding.ansible_says,
        "help": finding.help,
        "fix": fix and {"title": fix.title, "safe": fix.safe},
        "fingerprint": fingerprint,
    }


def _summary(report: Report) -> dict[str, object]:
    summary = report.summary
    return {
        "failed": report.failed,
        "tasks": summary.tasks,
        "tasks_followed": summary.tasks_followed,
        "playbooks": [from_here(path) for path in summary.playbooks],
        "inventories": [from_here(path) for path in summary.inventories],
        "inputs": summary.inputs,
        "unfollowed": _places(summary.unfollowed),
        "unreached": _places(summary.unreached),
        "ansible_core": [
            {
                "release": str(each.release),
                "stated": str(each.stated),
                "source": from_here(each.source) if each.is_file else each.source,
            }
            for each in summary.releases
        ],
        "ignored": report.ignored,
        "suppressed": report.suppressed,
        "baselined": report.baselined,
        "untouched": report.untouched,
        "focused": summary.is_focused,
        "since": report.since and report.since._asdict(),
        "stale_baseline_entries": [
            {"path": from_here(e.path), "rule": e.rule, "subject": e.subject, "task": e.task}
            for e in report.stale_entries
        ],
        "unused_noqa": _places(report.unused_noqa),
    }


def _places(places: Iterable[Related]) -> list[dict[str, object]]:
    return [{**_position(place.at), "message": place.message} for place in places]


def _position(at: Position) -> dict[str, object]:
    return {"path": from_here(at.path), "line": at.line, "column": at.column}
