"""What a fault is known by, whichever line it moves to, and which recorded ones cover it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lintrules.findings.finding import LEVELS, Finding
from lintrules.lazy_regex import regex
from lintrules.models.files import is_within
from lintrules.project.disk import Disk
from lintrules.report.sources import Sources
from lintrules.secrecy.redaction import MASK
from lintrules.secrecy.screen import Screen

_SPELLING = regex(r"^(?:- )?(?:\w+\.\w+\.(?=\w+:))?|\bansible\.(?:builtin|legacy)\.")


class Entry(NamedTuple):
    """One part of a finding. Paths are absolute here, and relative in a baseline."""

    path: str
    rule: str
    subject: str
    # The failing line, with its spacing evened out; empty when it is secret.
    code: str
    task: str
    # The level that the rule gave it. The settings decide only whether it is a note.
    level: str
    playbook: str
    # A digest of the task's module and arguments.
    action: str = ""
    play: str = ""
    # Empty for an entry of version 1, which stands for a whole finding.
    play_file: str = ""

    def moved(self, move: Callable[[str], str]) -> "Entry":
        play_file = self.play_file and move(self.play_file)
        return self._replace(
            path=move(self.path), playbook=move(self.playbook), play_file=play_file
        )


@dataclass(frozen=True)
class Scope:
    """What a check looked at, and so which entries it can call obsolete."""

    disk: Disk
    paths: tuple[str, ...]
    playbooks: frozenset[str]
    # The file and name of each task.
    tasks: frozenset[tuple[str, str]]
    # Whether a playbook's settings have a rule on.
    enables: Callable[[str, str], bool]

    def covers(self, entry: Entry) -> bool:
        if not (self.disk.exists(entry.path) and self.disk.exists(entry.playbook)):
            return True
        is_named = any(is_within(entry.playbook, path) for path in self.paths)
        walked = is_named or entry.playbook in self.playbooks
        return walked and self.enables(entry.playbook, entry.rule)


def evened(line: str) -> str:
    return " ".join(line.partition(" #")[0].split())


def entry_for(part: Finding, sources: Sources) -> Entry:
    return Entry(
        path=part.at.path,
        rule=part.rule,
        subject=part.subject,
        code="" if part.hidden else evened(sources.quote(part.at)),
        task=part.task.name if part.task else "",
        level=part.level,
        playbook=(part.route[0] if part.route else part).at.path,
        action=part.task.action if part.task else "",
        play=part.play.message if part.play else "",
        play_file=(part.play or part).at.path,
    )


def screened_entry(entry: Entry, screen: Screen) -> Entry:
    """An old baseline may hold what is now known to be a secret."""
    code = "" if screen.holds_a_secret(entry.code) else entry.code
    return entry._replace(
        subject=screen.text(entry.subject), code=code, task=screen.text(entry.task)
    )


class _Fault(NamedTuple):
    finding: Finding
    part: Finding
    now: Entry


class Known:
    """Recorded faults. Each covers one that is found, and no second one."""

    def __init__(self, entries: Iterable[Entry], sources: Sources, scope: Scope) -> None:
        self._sources, self._scope = sources, scope
        self._unused: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._unused[entry.path, entry.rule, _SPELLING.sub("", entry.code)].append(entry)

    @property
    def left_over(self) -> list[Entry]:
        return sorted(entry for entries in self._unused.values() for entry in entries)

    def new(self, found: Mapping[Finding, Sequence[Finding]]) -> dict[Finding, list[Finding]]:
        """Of these findings and their parts, those that no entry covers."""
        faults = [
            _Fault(finding, part, entry_for(part, self._sources))
            for finding, parts in found.items()
            for part in parts
        ]
        # A milder twin must not use up the only entry that can cover a graver one.
        faults.sort(key=lambda fault: LEVELS.index(fault.part.level))
        # An entry goes to the fault that it names, before one that may have been renamed or moved.
        for fits in (_is_unchanged, _is_in_its_play, _is_in_its_file, self._may_have_moved):
            faults = [fault for fault in faults if not self._take(fault, False, fits)]
        for fits in (_has_its_name, self._may_be_renamed):
            # Version 1 has one entry for a place, however many plays meet it.
            places = {(fault.finding, fault.part.at): fault for fault in reversed(faults)}.values()
            covered = {fault.finding for fault in reversed(places) if self._take(fault, True, fits)}
            faults = [fault for fault in faults if fault.finding not in covered]
        new: dict[Finding, list[Finding]] = {finding: [] for finding in found}
        for fault in faults:
            new[fault.finding].append(fault.part)
        return {finding: parts for finding, parts in new.items() if parts}

    def _take(self, fault: _Fault, whole: bool, fits: Callable[[Entry, Entry], bool]) -> bool:
        level = fault.finding.level if whole else fault.now.level
        for entries, entry in self._candidates(fault):
            got_worse = entry.level in LEVELS[LEVELS.index(level) + 1 :]
            if whole != bool(entry.play_file) and not got_worse and fits(entry, fault.now):
                entries.remove(entry)
                return True
        return False

    def _candidates(self, fault: _Fault) -> Iterator[tuple[list[Entry], Entry]]:
        """What is secret now may not have been when it was recorded, and the other way round."""
        now = fault.now
        for code in dict.fromkeys([evened(self._sources.line(fault.part.at)), ""]):
            entries = self._unused.get((now.path, now.rule, _SPELLING.sub("", code)), [])
            for entry in entries:
                is_masked = fault.part.hidden or MASK in entry.subject + now.subject
                if is_masked or entry.subject == now.subject:
                    if entry.code or not now.code or entry.task == now.task:
                        yield entries, entry

    def _may_have_moved(self, entry: Entry, now: Entry) -> bool:
        return _is_its_task(entry, now) and self._scope.covers(entry)

    def _may_be_renamed(self, entry: Entry, now: Entry) -> bool:
        return not _names_only_a_module(entry) or (entry.path, entry.task) not in self._scope.tasks


def _names_only_a_module(entry: Entry) -> bool:
    return entry.code.endswith(":") or not entry.code


def _has_its_name(entry: Entry, now: Entry) -> bool:
    return entry.task == now.task


def _is_its_task(entry: Entry, now: Entry) -> bool:
    """By its arguments, or by its name. An unnamed task goes by its module's, as others do."""
    if entry.action and entry.action == now.action:
        return True
    return entry.task == now.task and _SPELLING.sub("", entry.code) != f"{entry.task}:"


def _is_in_its_file(entry: Entry, now: Entry) -> bool:
    return entry.play_file == now.play_file and _is_its_task(entry, now)


def _is_in_its_play(entry: Entry, now: Entry) -> bool:
    return entry.play == now.play and _is_in_its_file(entry, now)


def _is_unchanged(entry: Entry, now: Entry) -> bool:
    return (entry.task, entry.action) == (now.task, now.action) and _is_in_its_play(entry, now)
