"""JUnit XML: a test case for each finding, and a passing one for a check without any."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lintrules.findings.finding import Finding
from lintrules.project.shown_paths import from_checkout, place
from lintrules.report.details import causes_and_details
from lintrules.report.fingerprints import fingerprints
from lintrules.report.lines import printable
from lintrules.report.model import Report


def render(report: Report, verbose: bool) -> str:
    fails_on = report.fails_on
    cases = [
        _case(finding, fingerprint, fails_on(finding))
        for finding, fingerprint in fingerprints(report).items()
    ] or [Element("testcase", classname="lintrules", name="no findings")]
    failures = sum(map(fails_on, report.kept))
    totals = {"name": "lintrules", "tests": str(len(cases)), "failures": str(failures)}
    suites = Element("testsuites", totals)
    skipped = len(report.kept) - failures
    SubElement(suites, "testsuite", totals, errors="0", skipped=str(skipped)).extend(cases)
    indent(suites)
    document = tostring(suites, encoding="us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _case(finding: Finding, fingerprint: str, fails: bool) -> Element:
    path = printable(from_checkout(finding.at.path))
    # Viewers match cases between runs by name, and drop those whose name is taken.
    name = f"{path} ({fingerprint[:8]})"
    case = Element(
        "testcase", classname=finding.rule, name=name, file=path, line=str(finding.at.line)
    )
    outcome = SubElement(
        case, "failure" if fails else "skipped", message=printable(finding.message)
    )
    if fails:
        outcome.set("type", finding.level)
    lines = [f"{place(finding.at)}: {finding.message}", *causes_and_details(finding)]
    outcome.text = "\n".join(map(printable, lines))
    return case
