"""Reading what the `json` and `jsonl` callbacks print, among whatever else a log holds."""

import json
import re
from collections.abc import Callable
from typing import TypedDict

from lintrules.errors import CannotCheck
from lintrules.triage.failure import Failure, LoggedTask, Origin
from lintrules.triage.lines import JSON_KEY, JSON_START, LONGEST_JSON, without_prefix
from lintrules.triage.results import read_result

MOST_WAITING = 20_000

_FIRST_KEY = re.compile(rf"\s*{JSON_KEY}")


class _Document(TypedDict, total=False):
    """A whole run, or one event of it. A log of another shape raises as it is read."""

    plays: list["_Play"]
    task: dict[str, str]
    hosts: dict[str, dict[str, object]]
    stats: dict[str, dict[str, int]]


class _Play(TypedDict):
    tasks: list[_Document]


class JsonReader:
    def __init__(
        self, start: Callable[[LoggedTask | None], None], report: Callable[[Failure], None]
    ) -> None:
        self._start, self._report = start, report
        self._prefix = ""
        self._lines: list[str] = []
        self._size = 0
        # Only the closing statistics tell which failures the run ignored.
        self._waiting: list[LoggedTask | Failure] = []

    def takes(self, line: str) -> bool:
        """Whether the line is part of a document. A lone brace is left to the other reader too."""
        if self._lines == ["{"] and not _FIRST_KEY.match(without_prefix(line, self._prefix)):
            self._lines = []
        if self._lines:
            self._lines.append(without_prefix(line, self._prefix))
            self._size += len(line)
            if self._size > LONGEST_JSON or (self._lines[-1] == "}" and self._lines[1][0] == " "):
                self._end_document()
            return True
        if found := JSON_START.match(line):
            self._lines, self._size = [line[found.end() :]], len(line)
            self._end_document()
            return True
        if line.endswith("{") and "=>" not in line and '"' not in line:
            self._prefix, self._lines, self._size = line[:-1], ["{"], 0
        return False

    def finish(self) -> None:
        if self._lines[1:]:
            self._end_document()
        self._release({})

    def _end_document(self) -> None:
        lines, self._lines = self._lines, []
        if self._size > LONGEST_JSON:
            raise CannotCheck(f"the log's JSON is past the limit of {LONGEST_JSON:,} characters")
        try:
            document, _ = json.JSONDecoder(object_hook=_pruned).raw_decode("".join(lines))
            self._start(None)
            self._read(document)
        except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
            raise CannotCheck("the log's JSON is cut short, or is not Ansible's") from None

    def _read(self, document: _Document) -> None:
        tasks = [task for play in document.get("plays", ()) for task in play["tasks"]]
        for entry in [document] if "task" in document else tasks:
            task = LoggedTask.titled(entry["task"]["name"])
            origin = Origin.written(entry["task"].get("path", ""))
            self._waiting.append(task)
            for host, result in entry["hosts"].items():
                if result.get("failed") or result.get("unreachable"):
                    said = read_result(json.dumps(result), ())
                    self._waiting.append(Failure(task, host, *said, origin))
        if "stats" in document or len(self._waiting) > MOST_WAITING:
            self._release(document.get("stats", {}))

    def _release(self, stats: dict[str, dict[str, int]]) -> None:
        waiting, self._waiting = self._waiting, []
        last = {each.host: each for each in waiting if isinstance(each, Failure)}
        for each in waiting:
            if isinstance(each, Failure):
                counts = stats.get(each.host or "", {})
                has_ended = counts.get("failures") or counts.get("unreachable")
                is_fatal = has_ended and each is last[each.host]
                each.ignored = bool(counts.get("ignored")) and not is_fatal
                self._report(each)
            else:
                self._start(each)


def _pruned(entries: dict[str, object]) -> dict[str, object]:
    """Results that did not fail are most of a log."""
    is_a_result = "action" in entries and "changed" in entries
    return (
        {} if is_a_result and not (entries.get("failed") or entries.get("unreachable")) else entries
    )
