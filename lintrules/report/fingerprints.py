"""Names for findings that last from one commit to the next."""

import hashlib
import json
from collections import Counter

from lintrules.report.model import Report
from lintrules.report.places import from_checkout
from lintrules.rules.finding import Finding


def fingerprints(report: Report) -> dict[Finding, str]:
    seen: Counter[tuple[str, ...]] = Counter()
    names = {}
    for finding, entry in report.identities.items():
        key = (entry.rule, from_checkout(entry.path), entry.subject, entry.code, entry.task)
        # GitLab shows one finding for each fingerprint, so twins need their own.
        seen[key] += 1
        names[finding] = hashlib.sha256(json.dumps([*key, seen[key]]).encode()).hexdigest()
    return names
