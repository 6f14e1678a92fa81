"""A file of known findings, so that a check fails only on new ones."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from lintrules.configuration.search import read_settings_text
from lintrules.errors import CannotCheck
from lintrules.project.disk import Disk
from lintrules.report.entries import Entry, screened_entry
from lintrules.report.model import Report

VERSION = 2
_KEYS = {1: Entry._fields[: Entry._fields.index("action")], VERSION: Entry._fields}


class Baselines:
    """The entries of each baseline that the settings of a check name."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._paths: set[str] = set()
        self._entries: Counter[Entry] = Counter()

    def read(self, paths: Iterable[str | None]) -> None:
        for path in paths:
            if path and path not in self._paths:
                self._paths.add(path)
                # A fault that two of them record is still one fault.
                self._entries |= Counter(read_baseline(self._disk, path))

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries.elements())


def read_baseline(disk: Disk, path: str) -> list[Entry]:
    name = os.path.relpath(path)
    if not disk.exists(path):
        raise CannotCheck(f"the baseline {name} does not exist; make it with --write-baseline")
    try:
        document = json.loads(read_settings_text(disk, Path(path)))
    except (ValueError, RecursionError) as error:
        raise CannotCheck(f"{name} is not a lintrules baseline: {error}") from error
    match document:
        case {"version": int(version), "findings": list(records)} if version in _KEYS:
            folder = os.path.dirname(path)
            return [
                _entry(record, _KEYS[version], folder, f"{name}: entry {n}")
                for n, record in enumerate(records, 1)
            ]
        case {"version": int(version)} if version > VERSION:
            raise CannotCheck(f"{name} is a version {version} baseline; upgrade lintrules")
    raise CannotCheck(f'{name} is not a lintrules baseline: it needs "version" and "findings"')


def write_baseline(path: str, report: Report) -> None:
    """Record the report's findings, and keep the entries in the file that it could not judge."""
    old: list[Entry] = []
    if os.path.exists(path) and os.path.getsize(path):
        try:
            old = read_baseline(Disk(), path)
        except CannotCheck as error:
            raise CannotCheck(f"{error}; it is left as it is") from error
    entries = report.entries
    # The same fault may have been reached from another playbook last time.
    found_again = {entry._replace(playbook="", level="") for entry in entries}
    entries += [
        screened_entry(entry, report.sources.screen)
        for entry in old
        if not report.scope.covers(entry)
        and entry._replace(playbook="", level="") not in found_again
    ]
    folder = os.path.dirname(path)
    records = [entry.moved(lambda p: os.path.relpath(p, folder)) for entry in entries]
    document = {"version": VERSION, "findings": [entry._asdict() for entry in sorted(records)]}
    try:
        _replace_atomically(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
    except OSError as error:
        raise CannotCheck(f"cannot write {os.path.relpath(path)}: {error.strerror}") from error


def _entry(record: object, keys: tuple[str, ...], folder: str, where: str) -> Entry:
    given = map(record.get, keys) if isinstance(record, dict) else ()
    values = [value for value in given if isinstance(value, str) and "\0" not in value]
    if len(values) != len(keys):
        raise CannotCheck(f"{where} needs a string for each of {', '.join(keys)}")
    return Entry(*values).moved(lambda path: os.path.normpath(os.path.join(folder, path)))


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
