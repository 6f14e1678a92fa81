"""Gathers the findings of many traces into one list, with one finding for each cause."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from lintrules.findings.agreement import Agreement
from lintrules.findings.edits import all_of
from lintrules.findings.finding import LEVELS, Finding, Level, Related
from lintrules.findings.reporting import parts_of
from lintrules.lazy_regex import regex
from lintrules.project.settings import Settings
from lintrules.walk.focus import Sighting

_NUMBER = regex(r"[0-9]+")
_ALSO_SHOWN = 12


def places_of(finding: Finding) -> list[str]:
    return [finding.at.path, *(each.at.path for each in finding.related)]


def touches(finding: Finding, paths: Iterable[str]) -> bool:
    return not {p for part in (finding, *finding.parts) for p in places_of(part)}.isdisjoint(paths)


def sightings(finding: Finding) -> set[Sighting]:
    return {Sighting(p.rule, p.level, p.at, p.play.at if p.play else None) for p in finding.parts}


class Collector:
    def __init__(self) -> None:
        self._best: dict[tuple[object, ...], Finding] = {}
        self._parts: dict[object, dict[object, Finding]] = {}
        self._touched: set[object] = set()
        # By their `id`, as many findings share one long tuple.
        self._hosts: dict[tuple[object, Level], dict[int, tuple[str, ...]]] = {}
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
        place = finding.covers or finding.at
        key = (id(settings), finding.rule, place, finding.subject, finding.yields_to_others)
        self._playbooks.setdefault(key, set()).add(finding.origin)
        if finding.is_touched:
            self._touched.add(key)
        parts = self._parts.setdefault(key, {})
        for part in finding.parts:
            parts[part.site] = min(parts.get(part.site, part), part, key=rank)
        self.agreement.propose(finding)
        self._best[key] = min(self._best.get(key, finding), finding, key=rank)
        self._hosts.setdefault((key, finding.level), {})[id(finding.hosts)] = finding.hosts

    def findings(self) -> list[Finding]:
        distinct: dict[tuple[object, ...], Finding] = {}
        met = {
            (part.rule, part.at.path, part.subject)
            for parts in self._parts.values()
            for part in parts.values()
            if not part.yields_to_others and part.level != "note"
        }
        for key, each in sorted(self._best.items(), key=lambda pair: rank(pair[1]), reverse=True):
            is_told = each.yields_to_others and (each.rule, each.at.path, each.subject) in met
            if not (is_told or self._is_given_elsewhere(key, each)):
                # Findings that stand for different plays may still begin at one line.
                shown_as = key[0], each.rule, each.at, each.subject
                weaker = distinct[shown_as].parts if shown_as in distinct else ()
                distinct[shown_as] = replace(
                    each,
                    folded=best_parts([*weaker, *self._parts[key].values()]),
                    hosts=_in_order(*self._hosts[key, each.level].values()),
                    fix=self.agreement.on(each),
                    is_touched=key in self._touched,
                )
        families: dict[object, list[Finding]] = {}
        for site, each in distinct.items():
            family = (site[0], each.rule, each.level, each.kin) if each.kin else site
            families.setdefault(family, []).append(each)
        found = (as_one_family(sorted(each, key=rank)) for each in families.values())
        return sorted(found, key=lambda f: (f.at, f.rule, f.subject, rank(f)))


def as_one_family(kin: list[Finding]) -> Finding:
    first, *others = kin
    if not others:
        return first
    places = [Related(each.at, "and here") for each in others[:_ALSO_SHOWN]]
    if len(others) > _ALSO_SHOWN:
        places[-1] = Related(places[-1].at, f"and here, and in {len(others) - _ALSO_SHOWN} more")
    return replace(
        first,
        related=(*first.related, *places),
        folded=best_parts(parts_of(kin)),
        members=tuple(kin),
        hosts=tuple(sorted({host for each in kin for host in each.hosts}, key=_by_name_and_number)),
        fix=all_of([each.fix for each in kin], "mend each of these places"),
        is_touched=any(each.is_touched for each in kin),
    )


def best_parts(parts: Iterable[Finding]) -> tuple[Finding, ...]:
    """One for each site, in an order that does not depend on the one in which they came."""
    best: dict[object, Finding] = {}
    for part in sorted(parts, key=rank):
        best.setdefault(part.site, part)
    return tuple(sorted(best.values(), key=_content))


def rank(finding: Finding) -> tuple[object, ...]:
    """Of findings with one cause, the lowest is shown."""
    return (
        LEVELS.index(finding.level),
        # One that stands for a whole role or play should name all its places.
        -len(finding.related) if finding.covers else 0,
        len(finding.assumptions) + len(finding.witness),
        _content(finding),
    )


def _content(finding: Finding) -> tuple[object, ...]:
    """Breaks ties. The way to the task comes first, as that is nearest to the order of a run."""
    task, fix, play = finding.task, finding.fix, finding.play
    return (
        [*(hop.at for hop in finding.route), task.at if task else finding.at],
        (finding.at, finding.subject, finding.message, finding.witness, finding.assumptions),
        [(each.at, each.message) for each in (*finding.related, *finding.route)],
        (finding.label, finding.ansible_says, finding.help, finding.hosts),
        # Only a fix that holds the edits of all the others is offered.
        (-len(fix.edits), fix.safe, fix.title) if fix else (),
        (play.at, play.message) if play else (),
        (finding.covers, finding.unless_given or (), finding.origin),
    )


@lru_cache(maxsize=16)
def _in_order(*hosts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set().union(*hosts), key=_by_name_and_number))


def _by_name_and_number(host: str) -> tuple[str, str]:
    """web2 comes before web10."""
    return _NUMBER.sub(lambda found: found[0].zfill(20), host), host
