"""Names for findings that last from one commit to the next, wherever the check starts."""

import hashlib
import json
import os
from collections import Counter

from lintrules.findings.finding import Finding
from lintrules.project.roots import find_root, repository_of
from lintrules.project.shown_paths import checkout_around
from lintrules.report.entries import evened
from lintrules.report.model import Report


def fingerprints(report: Report) -> dict[Finding, str]:
    seen: Counter[tuple[str, ...]] = Counter()
    names = {}
    # Twins are numbered by their place, which no change of level moves.
    for finding in sorted(report.kept, key=lambda each: each.at):
        start, disk = finding.origin or finding.at.path, report.sources.disk
        folder = start if disk.is_folder(start) else os.path.dirname(start)
        # A CI job may get its files without the repository.
        top = repository_of(folder) or checkout_around(folder) or find_root(disk, folder)
        path, code = os.path.relpath(finding.at.path, top), evened(report.sources.quote(finding.at))
        key = (finding.rule, path, finding.subject, code, finding.task.name if finding.task else "")
        # GitLab shows one finding for each fingerprint, so twins need their own.
        seen[key] += 1
        names[finding] = hashlib.sha256(json.dumps([*key, seen[key]]).encode()).hexdigest()
    return names
