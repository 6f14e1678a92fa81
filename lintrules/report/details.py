"""What the reports say about a finding, beyond its message."""

from lintrules.findings.finding import Finding
from lintrules.project.shown_paths import from_here, place
from lintrules.report.lines import abridged

HOSTS_NAMED = 6


def details(finding: Finding, verbose: bool = False) -> list[str]:
    hosts = abridged(list(finding.hosts), None if verbose else HOSTS_NAMED)
    route = _route(finding)
    labelled = [
        ("hosts:", f"{hosts}, through {route}" if hosts and route else hosts),
        ("through:", "" if hosts else route),
        ("when", " and ".join(finding.witness)),
        *(("assuming:", assumption) for assumption in finding.assumptions),
        ("Ansible will say:", finding.ansible_says),
        ("help:", finding.help),
    ]
    return [f"{label} {text}" for label, text in labelled if text]


def causes_and_details(finding: Finding) -> list[str]:
    """For a format that has no excerpts to show the causes in."""
    return [f"{place(cause.at)}: {cause.message}" for cause in finding.related] + details(finding)


def _route(finding: Finding) -> str:
    if not finding.route:
        return ""
    start, *rest = finding.route
    return " > ".join([f"{from_here(start.at.path)}:{start.at.line}", *(s.message for s in rest)])
