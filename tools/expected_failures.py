"""Whether an integration target expects a task to fail: by its keywords, or by our list."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

LIST = Path(__file__).resolve().parent.parent / "tests/releases/expected_failures.txt"


class Task(NamedTuple):
    # From the folder of targets.
    path: str
    # As lintrules names it, or "-" for an error outside any task.
    name: str


def listed_tasks() -> list[Task]:
    tasks = []
    for line in LIST.read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            path, _, rest = line.partition(" | ")
            name, _, reason = rest.rpartition(" | ")
            if not (name and reason.strip()):
                raise ValueError(f"{LIST.name}: expected `PATH | TASK | REASON`, not `{line}`")
            tasks.append(Task(path, name))
    return tasks


def keyword_for_failure(path: Path, line: int) -> str | None:
    """What the task on this line, or a block or play around it, has for the case that it fails."""
    try:
        root = yaml.compose(path.read_bytes())
    except (OSError, yaml.YAMLError):
        return None
    for keywords in _items_around(root, line - 1):
        if "rescue" in keywords and _holds(keywords.get("block"), line - 1):
            return "rescue"
        ignores = keywords.get("ignore_errors")
        if ignores and str(ignores.value).lower() not in ("false", "no"):
            return "ignore_errors"
        if "failed_when" in keywords:
            return "failed_when"
    return None


def _items_around(node: yaml.Node | None, line: int) -> Iterator[dict[str, yaml.Node]]:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            if isinstance(item, yaml.MappingNode) and _holds(item, line):
                yield {str(key.value): value for key, value in item.value}
                for _, value in item.value:
                    yield from _items_around(value, line)


def _holds(node: yaml.Node | None, line: int) -> bool:
    # PyYAML ends an indented collection where the next one starts, so take its last leaf.
    last = node
    while isinstance(last, yaml.CollectionNode) and last.value and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    if not node or not last:
        return False
    end = last.end_mark
    return node.start_mark.line <= line <= end.line - (end.column == 0)
