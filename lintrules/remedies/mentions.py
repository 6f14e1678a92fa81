"""Who else names a thing that a fix would change: a step, or any text of the project."""

import re
from collections.abc import Iterator

from lintrules.project.project import Project
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position, lines_of
from lintrules.trace.steps import Outcome
from lintrules.trace.trace import Trace

_PROSE = (".md", ".rst", ".adoc", ".log", ".patch", ".diff", ".orig", ".retry")


def strings_in(value: object) -> Iterator[str]:
    """Those of a YAML tree or an evaluated value, without the keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def argument_text(outcome: Outcome) -> str:
    return "\n".join(strings_in(outcome.arguments))


def has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def _texts(project: Project) -> dict[str, str]:
    return {}


def project_texts(trace: Trace) -> dict[str, str]:
    """By path. It holds what no walk reaches too: other inventories, scripts, tasks left off."""
    project = trace.project
    texts = project.built(_texts)
    for path in {*project.files, *trace.files} - texts.keys():
        is_text = not path.endswith(_PROSE) and project.disk.is_file(path)
        text = project.disk.peek(path) if is_text else ""
        texts[path] = "" if "\0" in text else text
    return texts


def lines_with(trace: Trace, part: str) -> Iterator[tuple[str, int, str]]:
    """The path, number and text of each line that holds this, but for comments."""
    for path, text in project_texts(trace).items():
        number, counted, start = 1, 0, text.find(part)
        while start >= 0:
            end = text.find("\n", start) % (len(text) + 1)
            number, counted = number + text.count("\n", counted, start), start
            line = text[text.rfind("\n", 0, start) + 1 : end]
            if part in line and not line.lstrip().startswith("#"):
                yield path, number, line
            start = text.find(part, end + 1)


def text_around(trace: Trace, task: Task, at: Position) -> str:
    """The whole task if the place lies in it, and otherwise its line and those beside it."""
    is_inside = at.path == task.at.path and task.at.line <= at.line <= task.last_line
    first, last = (task.at.line, task.last_line) if is_inside else (at.line - 1, at.line + 1)
    return "\n".join(lines_of(trace.project.disk.peek(at.path))[max(first - 1, 0) : last])
