"""Gathers the findings of many traces into one list, with one finding for each cause."""

import fnmatch
from dataclasses import replace

from lintrules.findings.agreement import Agreement
from lintrules.findings.finding import Finding
from lintrules.project.settings import Settings


def is_under(path: str, patterns: list[str] | tuple[str, ...]) -> bool:
    return any(
        (path + "/").startswith(each.rstrip("/") + "/")
        or fnmatch.fnmatchcase(path + "/", each.rstrip("/") + "/*")
        for each in patterns
    )


def places_of(finding: Finding) -> list[str]:
    return [finding.at.path, *(each.at.path for each in finding.related)]


class Collector:
    def __init__(self) -> None:
        self._best: dict[tuple[object, ...], Finding] = {}
        self._parts: dict[object, dict[object, Finding]] = {}
        self._touched: set[object] = set()
        self._hosts: dict[object, dict[str, None]] = {}
        # By folder: to whom it is given, and in the run of which playbook.
        self._grants: dict[str, set[tuple[str, str]]] = {}
        self._playbooks: dict[object, set[str]] = {}
        self.agreement = Agreement()

    def note_grants(self, grants: set[tuple[str, str]], playbook: str) -> None:
        for user, folder in grants:
            self._grants.setdefault(folder, set()).add((user, playbook))

    def _is_given_elsewhere(self, key: object, finding: Finding) -> bool:
        if not finding.unless_given:
            return False
        user, folders = finding.unless_given
        return any(
            playbook not in self._playbooks[key] and (owner == user or not (owner and user))
            for each in folders
            for owner, playbook in self._grants.get(each, ())
        )

    def add(self, finding: Finding, settings: Settings) -> None:
        """Findings under different settings stay apart, or one project's would hide another's."""
        key = (id(settings), finding.rule, finding.covers or finding.at, finding.subject)
        self._playbooks.setdefault(key, set()).add(finding.origin)
        if finding.is_touched:
            self._touched.add(key)
        parts = self._parts.setdefault(key, {})
        for part in finding.parts:
            parts[part.site] = min(parts.get(part.site, part), part, key=_rank)
        self.agreement.propose(finding)
        old = self._best.get(key)
        if old is None or _rank(finding) < _rank(old):
            self._best[key] = finding
            if old is None or old.level != finding.level:
                self._hosts[key] = {}
        if self._best[key].level == finding.level:
            self._hosts[key].update(dict.fromkeys(finding.hosts))

    def findings(self) -> list[Finding]:
        distinct: dict[object, Finding] = {}
        for key, each in sorted(self._best.items(), key=lambda pair: _rank(pair[1]), reverse=True):
            if not self._is_given_elsewhere(key, each):
                # Findings that stand for different plays may still begin at one line.
                shown_as = key[0], each.rule, each.at, each.subject
                weaker = distinct[shown_as].parts if shown_as in distinct else ()
                parts = {part.site: part for part in weaker} | self._parts[key]
                distinct[shown_as] = replace(
                    each,
                    folded=tuple(parts.values()),
                    hosts=tuple(self._hosts[key]),
                    fix=self.agreement.on(each),
                    is_touched=key in self._touched,
                )
        return sorted(distinct.values(), key=lambda each: (each.at, each.rule, each.subject))


def _rank(finding: Finding) -> tuple[bool, int, int]:
    return (
        finding.level != "error",
        -len(finding.related) if finding.covers else 0,
        len(finding.assumptions),
    )
