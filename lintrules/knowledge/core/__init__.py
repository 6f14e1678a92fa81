"""The tables that `make tables` generates from ansible-core. Each is read on first use."""

import json
import os
from functools import cache
from typing import Any

from lintrules.knowledge.releases import RELEASES, Release

Table = dict[str, Any]


@cache
def _changes(name: str) -> Table:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.json"), encoding="utf-8") as file:
        by_release: Table = json.load(file)
    return by_release


def _changed(table: Table, changes: Table) -> Table:
    made = dict(table)
    for key, value in changes.items():
        if value is None:
            del made[key]
        else:
            is_merged = isinstance(value, dict) and isinstance(made.get(key), dict)
            made[key] = _changed(made[key], value) if is_merged else value
    return made


@cache
def table(name: str, release: Release) -> Table:
    index = RELEASES.index(release)
    return _changed(table(name, RELEASES[index - 1]) if index else {}, _changes(name)[str(release)])
