"""Grouping a log's failures by task and message, in bounded memory."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import TextIO

from lintrules.errors import CannotCheck
from lintrules.triage.failure import Failure, LoggedTask, Origin
from lintrules.triage.lines import clean_lines
from lintrules.triage.log import LogReader
from lintrules.triage.results import LONGEST_MESSAGE

# Ignored failures are counted apart, so that a flood of them cannot crowd out the fatal one.
MOST_GROUPS = 500
MOST_HOSTS = 50_000

# What differs between hosts that fail in the same way: addresses, times, ids and temporary names.
_INCIDENTAL = re.compile(
    r"\d+(?:[.:-]\d+){2,}|\b[0-9a-f]{8,}\b|\d{6,}|/(?:ansible[-_]|tmp\w)[^/\s]*"
)


@dataclass
class Group:
    first: Failure
    hosts: dict[str, None] = field(default_factory=dict)
    # How many tasks had started by then.
    tasks_before: int = 0


@dataclass
class GroupedLog:
    groups: list[Group]
    started: list[LoggedTask]
    # Failures that are in no group, or whose host is not listed, because a limit was reached.
    left_out: int


def read_log(log: TextIO, name: str) -> GroupedLog:
    grouper = _Grouper()
    reader = grouper.reader
    has_nul = False
    for line in clean_lines(log):
        has_nul = has_nul or "\0" in line
        reader.feed(line)
    reader.finish()
    if has_nul and not reader.saw_ansible:
        raise CannotCheck(f"{name} is not UTF-8 text; unpack it, or save it as UTF-8")
    if not reader.saw_ansible:
        raise CannotCheck(f"nothing in {name} looks like the output of Ansible")
    groups = list(grouper.groups.values())
    return GroupedLog(groups, list(reader.started), grouper.left_out)


class _Grouper:
    def __init__(self) -> None:
        self.reader = LogReader(self._add)
        self.groups: dict[tuple[LoggedTask | Origin | None, str, bool], Group] = {}
        self.left_out = 0
        self._groups_made: Counter[bool] = Counter()
        self._hosts_listed: Counter[bool] = Counter()

    def _add(self, failure: Failure) -> None:
        key = (failure.task or failure.origin, _gist(failure), failure.ignored)
        if key not in self.groups:
            if self._groups_made[failure.ignored] == MOST_GROUPS:
                self.left_out += 1
                return
            self._groups_made[failure.ignored] += 1
            self.groups[key] = Group(failure, tasks_before=len(self.reader.started))
        hosts = self.groups[key].hosts
        if failure.host is None or failure.host in hosts:
            return
        if hosts and self._hosts_listed[failure.ignored] >= MOST_HOSTS:
            self.left_out += 1
            return
        self._hosts_listed[failure.ignored] += 1
        hosts[failure.host] = None


def _gist(failure: Failure) -> str:
    message = failure.message[: 2 * LONGEST_MESSAGE]
    return _INCIDENTAL.sub("", _without_word(message, failure.host) if failure.host else message)


def _without_word(text: str, word: str) -> str:
    """By hand, because a pattern for each host would be compiled over and over."""
    kept, *pieces = text.split(word)
    for piece in pieces:
        is_inside_word = kept[-1:].isalnum() or piece[:1].isalnum()
        kept += word + piece if is_inside_word else piece
    return kept
