"""A file of known findings, so that a check fails only on new ones."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lintrules.configuration.search import read_settings_text
from lintrules.errors import CannotCheck
from lintrules.report.sources import Sources
from lintrules.rules.finding import Finding

VERSION = 1


class Entry(NamedTuple):
    """A finding without its line number. Paths are absolute here, and relative in the file."""

    path: str
    rule: str
    subject: str
    # The failing line, with its spacing evened out; empty when it is secret.
    code: str
    task: str
    # The level that the rule gave it, whatever the settings made of that.
    level: str
    playbook: str


@dataclass(frozen=True)
class Scope:
    """What a check looked at, and so which entries it can call obsolete."""

    paths: tuple[str, ...]
    playbooks: frozenset[str]
    enables: Callable[[str], bool]

    def covers(self, entry: Entry) -> bool:
        if not os.path.exists(entry.path):
            return True
        walked = entry.playbook in self.playbooks or any(
            Path(entry.playbook).is_relative_to(path) for path in self.paths
        )
        return walked and self.enables(entry.rule)


def entry_for(finding: Finding, sources: Sources) -> Entry:
    return Entry(
        path=finding.at.path,
        rule=finding.rule,
        subject=finding.subject,
        code=" ".join(sources.quote(finding.at).partition(" #")[0].split()),
        task=finding.task.name if finding.task else "",
        level=finding.level,
        playbook=(finding.route[0] if finding.route else finding).at.path,
    )


def match_baseline(
    current: Mapping[Finding, Entry], baseline: Iterable[Entry]
) -> tuple[set[Finding], list[Entry]]:
    """The findings that the baseline knows, and the entries left over. Each is used once."""
    unused: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in baseline:
        unused[entry.path, entry.rule, entry.subject, entry.code].append(entry)
    known: set[Finding] = set()
    # Entries go first to the task that they name, then to one that may have been renamed.
    for any_task in (False, True):
        for finding, now in current.items():
            candidates = unused[now.path, now.rule, now.subject, now.code]
            for entry in () if finding in known else candidates:
                got_worse = (entry.level, now.level) == ("warning", "error")
                if (any_task or entry.task == now.task) and not got_worse:
                    candidates.remove(entry)
                    known.add(finding)
                    break
    return known, sorted(entry for entries in unused.values() for entry in entries)


def read_baseline(path: str) -> list[Entry]:
    name = os.path.relpath(path)
    if not os.path.exists(path):
        raise CannotCheck(f"the baseline {name} does not exist; make it with --write-baseline")
    try:
        document = json.loads(read_settings_text(Path(path)))
    except (ValueError, RecursionError) as error:
        raise CannotCheck(f"{name} is not a lintrules baseline: {error}") from error
    match document:
        case {"version": version, "findings": list(records)} if version == VERSION:
            folder = os.path.dirname(path)
            return [
                _entry(record, folder, f"{name}: entry {n}") for n, record in enumerate(records, 1)
            ]
        case {"version": int(version)} if version > VERSION:
            raise CannotCheck(f"{name} is a version {version} baseline; upgrade lintrules")
    raise CannotCheck(f'{name} is not a lintrules baseline: it needs "version" and "findings"')


def write_baseline(path: str, entries: Iterable[Entry], scope: Scope) -> None:
    """Record `entries`, and keep those in the file that this check could not judge."""
    old: list[Entry] = []
    if os.path.exists(path) and os.path.getsize(path):
        try:
            old = read_baseline(path)
        except CannotCheck as error:
            raise CannotCheck(f"{error}; it is left as it is") from error
    entries = list(entries)
    # The same finding may have been reached from another playbook last time.
    found_again = {entry._replace(playbook="", level="") for entry in entries}
    entries += [
        entry
        for entry in old
        if not scope.covers(entry) and entry._replace(playbook="", level="") not in found_again
    ]
    folder = os.path.dirname(path)
    records = [_moved(entry, lambda p: os.path.relpath(p, folder)) for entry in entries]
    document = {"version": VERSION, "findings": [entry._asdict() for entry in sorted(records)]}
    try:
        _replace_atomically(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
    except OSError as error:
        raise CannotCheck(f"cannot write {os.path.relpath(path)}: {error.strerror}") from error


def _entry(record: object, folder: str, where: str) -> Entry:
    values = [record.get(key) for key in Entry._fields] if isinstance(record, dict) else [None]
    if not all(isinstance(value, str) for value in values):
        raise CannotCheck(f"{where} needs a string for each of {', '.join(Entry._fields)}")
    return _moved(Entry._make(values), lambda path: os.path.normpath(os.path.join(folder, path)))


def _moved(entry: Entry, move: Callable[[str], str]) -> Entry:
    return entry._replace(path=move(entry.path), playbook=move(entry.playbook))


def _replace_atomically(path: str, text: str) -> None:
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise CannotCheck(f"cannot write {path}: it is not a regular file")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        # A file name that is not UTF-8 holds surrogates, and this writes them as JSON escapes.
        with draft.open("x", encoding="utf-8", errors="backslashreplace") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
