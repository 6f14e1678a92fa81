"""Picking the failures out of the output of Ansible 1.x and later, one line at a time."""

import json
import re
from collections.abc import Callable

from lintrules.triage.failure import Failure, LoggedTask, Origin
from lintrules.triage.json_log import JsonReader
from lintrules.triage.lines import without_prefix
from lintrules.triage.open_result import OpenResult
from lintrules.triage.results import read_result

# These bound the memory that a log of any size and shape takes.
MOST_WAITING_ITEMS = 200
MOST_TASKS_REMEMBERED = 20_000

# Anything may stand before a marker: a time stamp, a job's name, or a sentence.
_MARKER = re.compile(
    r"TASK:? \[|RUNNING HANDLER \[|NOTIFIED: \[|GATHERING FACTS\b|PLAY (?:\[|RECAP|\*)"
    r"|fatal: \[|failed: \[|ok: \[|changed: \[|skipping: \[|\.\.\. ?ignoring|…ignoring"
    r"|\[ERROR\]: |ERROR[!:] |task path: |Origin: |: ok=\d+ +changed=\d+ "
    r"|\| (?:FAILED|UNREACHABLE)\b|\| (?:SUCCESS|CHANGED|SKIPPED)(?= =>| \| rc=|$)"
)
_TASK_NAME = re.compile(r"(.{0,500}?)\](?: ?\\?\*|$)|(.{0,500}?)\](?: |$)")
_HOST = re.compile(r"([^\]\s]{1,255})(?: -> [^\]]{1,300})?\](:? FAILED!|:? UNREACHABLE!|:)?")
# A loop's item stands before the result, and may itself hold an arrow.
_ITEM = re.compile(r"(?: =>)? \(\w+=.*?\) =>(?= \{| changed=|$)")
_AD_HOC_RESULT = re.compile(r"!? (?:\| rc=-?\d+ )?(?:=>|>>)|!:")
_COUNTS_A_FAILURE = re.compile(r"\b(?:unreachable|failed)=[1-9]")
_ONLY_COUNTED = "the recap counts a failure, which the log does not show in a form that is known"
_JSON = json.JSONDecoder()


class LogReader:
    """Calls `report` with each failure, once it is known whether the run ignored it."""

    def __init__(self, report: Callable[[Failure], None]) -> None:
        self.saw_ansible = False
        # The tasks that have started, in the order of their first start.
        self.started: dict[LoggedTask, None] = {}
        self._report_to = report
        self._json = JsonReader(self._start_task, self._report)
        # The hosts that the recap counts as failed, until a failure of the run has been read.
        self._counted: list[str] | None = []
        # A callback with no headers prints an error once, and then the results of all its hosts.
        self._announced: Failure | None = None
        self._heard_since: set[str] = set()
        self._task: LoggedTask | None = None
        self._task_prefix = ""
        self._origin: Origin | None = None
        self._task_ignores = False
        self._result: OpenResult | None = None
        # What a later `...ignoring` would refer to: one plain failure, or the items of a loop.
        self._last: Failure | None = None
        self._items: list[Failure] = []
        # Since 2.19 an `[ERROR]` announces the failure that follows, or else is the failure.
        self._error: Failure | None = None

    def feed(self, line: str) -> None:
        marker = _MARKER.search(line)
        if self._result:
            if self._result.takes(line, has_marker=marker is not None):
                return
            self._end_result()
        if self._json.takes(line):
            return
        line_start = 0
        # A paste that lost its line ends has many markers on one line.
        while marker:
            end = self._read(marker, line[line_start : marker.start()])
            if end is None:
                return
            marker, line_start = _MARKER.search(line, end), end

    def finish(self) -> None:
        self._json.finish()
        self._start(None)
        for host in self._counted or ():
            self._report_to(Failure(None, host, _ONLY_COUNTED, ""))

    def _report(self, failure: Failure) -> None:
        if not failure.ignored:
            self._counted = None
        self._report_to(failure)

    def _read(self, marker: re.Match[str], prefix: str) -> int | None:
        """Act on a marker. Returns where to look for another on the same line, if anywhere."""
        word, line, end = marker[0], marker.string, marker.end()
        if word.startswith(("TASK", "RUNNING", "NOTIFIED")):
            return self._header(line, end, prefix, old=":" in word)
        if word.startswith(("PLAY", "GATHERING")):
            self.saw_ansible = True
            self._start(LoggedTask("Gathering Facts") if word.startswith("GATHERING") else None)
            return end
        if word.endswith("ignoring"):
            self._ignore()
            return end
        if word.endswith("["):
            return self._status(line, end, prefix, failed=word.startswith("fa"))
        if word.startswith("|"):
            return self._ad_hoc(line, end, prefix, failed=word[2] in "FU")
        if word.startswith(": ok="):
            self.saw_ansible = True
            if self._counted is not None and _COUNTS_A_FAILURE.search(line, end, end + 40):
                self._counted += (
                    prefix.split()[-1:] if len(self._counted) < MOST_WAITING_ITEMS else []
                )
            return end
        if "ERROR" in word:
            self._run_error(word, line[end:], prefix)
        # A warning has an origin too.
        elif not self._origin and (self._error or word != "Origin: "):
            self._origin = Origin.written(line[end:])
        return None

    def _header(self, line: str, start: int, prefix: str, old: bool) -> int | None:
        found = _TASK_NAME.match(line, start)
        if not found:
            return None
        title = (found[1] or found[2] or "").strip()
        self._start_task(LoggedTask.titled(title, " | " if old else " : "))
        self._task_prefix = prefix
        return found.end()

    def _start_task(self, task: LoggedTask | None) -> None:
        self._start(task)
        self.saw_ansible = True
        if task and len(self.started) < MOST_TASKS_REMEMBERED:
            self.started[task] = None

    def _status(self, line: str, start: int, prefix: str, failed: bool) -> int | None:
        host = _HOST.match(line, start)
        if not host:
            return start
        item = _ITEM.match(line, host.end())
        has_result = item is not None or line.startswith(" =>", host.end())
        if not has_result and not (failed and "!" in (host[2] or "")):
            return None if line.startswith(" (", host.end()) else host.end()
        end = item.end() if item else host.end() + (3 if has_result else 0)
        return self._begin_result(line, end, prefix, host[1] if failed else None, item is not None)

    def _ad_hoc(self, line: str, start: int, prefix: str, failed: bool) -> int | None:
        arrow, words = _AD_HOC_RESULT.match(line, start), prefix.split()
        if not words:
            return start
        host = words[-1][:255]
        self.saw_ansible = self.saw_ansible or not failed
        if not (arrow and failed):
            self._heard_since.update([host] if self._announced else ())
            return None if not failed else start
        self._end_result()
        origin, is_announced = self._origin, self._error is not None
        self._error = None
        self._start(None)
        end = self._begin_result(line, arrow.end(), prefix[: prefix.rfind(host)], host, False)
        if self._result and (failure := self._result.failure) and is_announced:
            failure.origin = origin
            self._announced, self._heard_since = failure, set()
        if self._result and "rc=" in arrow[0]:
            # The command's own output follows, with no label.
            self._result.first = "non-zero return code"
            self._result.more.append("stderr:")
        return end

    def _begin_result(
        self, line: str, start: int, prefix: str, host: str | None, is_item: bool
    ) -> int | None:
        self._end_result()
        self.saw_ansible = True
        start += line.startswith(" ", start)
        end = _end_of_json(line, start)
        failure = Failure(self._task, host, "", "", self._origin) if host else None
        result = OpenResult(prefix, line[start:end], failure, is_item, is_closed=end is not None)
        if failure or result.is_indented:
            self._result = result
        if failure:
            self._error = None
        return end

    def _run_error(self, word: str, text: str, prefix: str) -> None:
        # Many programs print `ERROR:`. Ansible 1.x did, and so it counts only within a task.
        if word == "ERROR: " and not (self._task and not without_prefix(prefix, self._task_prefix)):
            return
        if word == "[ERROR]: " and self._error:
            return
        self._end_result()
        # After a word, as in `npm ERROR!`, it is another program's unless more shows otherwise.
        self.saw_ansible |= not prefix[-2:].strip().isalpha() or prefix[-3:-2].isdigit()
        failure = Failure(self._task, None, *read_result(text, ()), self._origin)
        if word == "[ERROR]: ":
            self._error = failure
        else:
            self._release_last()
            self._report(failure)

    def _end_result(self) -> None:
        result, self._result = self._result, None
        if not result or not (failure := result.failure):
            return
        failure.message, failure.text = read_result(result.first, result.more)
        if (announced := self._announced) and failure.host and not failure.task:
            if failure.host not in self._heard_since and failure.message == announced.message:
                failure.origin = announced.origin
            self._heard_since.add(failure.host)
        self._release_last()
        if not result.is_item:
            # The summary of a loop adds nothing to its items.
            is_summary = failure.message.startswith(("One or more items", "All items completed"))
            if not (is_summary and self._items):
                self._last = failure
            return
        if len(self._items) == MOST_WAITING_ITEMS:
            self._release_items(self._task_ignores)
        self._items.append(failure)

    def _ignore(self) -> None:
        self._end_result()
        self._task_ignores = True
        if self._last:
            self._last.ignored = True
        self._release_items(ignored=True)
        self._release_last()

    def _release_last(self) -> None:
        if self._last:
            self._report(self._last)
        self._last = None

    def _release_items(self, ignored: bool) -> None:
        for failure in self._items:
            failure.ignored = ignored
            self._report(failure)
        self._items = []

    def _start(self, task: LoggedTask | None) -> None:
        self._end_result()
        self._release_items(ignored=False)
        self._release_last()
        if self._error:
            self._error.origin = self._origin
            self._report(self._error)
        self._task, self._origin, self._error, self._task_ignores = task, None, None, False


def _end_of_json(line: str, start: int) -> int | None:
    if not line.startswith("{", start):
        return None
    try:
        return _JSON.raw_decode(line, start)[1]
    except (ValueError, RecursionError):
        # Ansible 1.x printed some results as Python does.
        return len(line) if line.endswith("}") and line.startswith("{'", start) else None
