"""Adding a task beside another."""

from itertools import pairwise

from lintrules.findings.edits import AddTask, Entries, Value
from lintrules.fixes.changes import insertion
from lintrules.fixes.document import Document, Node, node_for
from lintrules.fixes.mappings import flow_separator
from lintrules.fixes.scalars import Options
from lintrules.fixes.style import Style, dash_of


def add_task(document: Document, neighbour: Node, edit: AddTask) -> Options:
    style, tasks = Style(document), neighbour.parent
    assert tasks
    module = style.module(edit.module)
    keywords = {name: _plain(value) for name, value in edit.keywords}
    task = {"name": edit.name, module: dict(edit.arguments), **keywords}
    if tasks.style:
        text, comma = style.inline(task, in_flow=True), flow_separator(document, tasks, neighbour)
        at, text = (neighbour.start, text + comma) if edit.before else (neighbour.end, comma + text)
        options = [[insertion(at, text)]]
    else:
        options = _in_block(document, neighbour, style.block(task), edit.before)
    tasks.children.insert(tasks.children.index(neighbour) + (not edit.before), node_for(task))
    return options


def _plain(value: Value) -> object:
    if isinstance(value, Entries):
        return {name: _plain(each) for name, each in value.pairs}
    return list(map(_plain, value)) if isinstance(value, tuple) else value


def _in_block(document: Document, neighbour: Node, body: list[str], before: bool) -> Options:
    lines = document.lines
    dash = dash_of(document, neighbour)
    margin = lines.column(dash)
    is_beside_dash = lines.start(neighbour.start) == lines.start(dash)
    width = lines.column(neighbour.start) - margin if is_beside_dash else 2
    newline = lines.newline(dash)
    text = newline.join(
        " " * margin + ("" if number else "-").ljust(width) + line
        for number, line in enumerate(body)
    )
    gap = newline * (2 if _spaces_tasks_out(document, neighbour) else 1)
    if before:
        return [[insertion(_top(document, dash), text + gap)]]
    end = _bottom(document, neighbour, margin)
    # A blank line would become part of a block scalar that keeps its final line breaks.
    return [[insertion(end, start + text)] for start in (gap, newline)]


def _spaces_tasks_out(document: Document, task: Node) -> bool:
    assert task.parent
    lines, tasks = document.lines, task.parent.children
    gaps = [
        range(lines.number(one.end) + 1, lines.number(other.start))
        for one, other in pairwise(tasks)
    ]
    spaced = sum(any(not lines.line(number).strip() for number in gap) for gap in gaps)
    return 2 * spaced >= len(gaps)


def _top(document: Document, dash: int) -> int:
    """Above the task's own comments, but below those that head the file."""
    lines = document.lines
    number = first = lines.number(dash)
    while lines.line(number - 1).startswith(" " * lines.column(dash) + "#"):
        number -= 1
    return lines.offset(number if number > 1 else first)


def _bottom(document: Document, task: Node, margin: int) -> int:
    """Below the comments that are indented as part of the task."""
    lines = document.lines
    number = lines.number(task.end)
    while (line := lines.line(number + 1)).lstrip().startswith("#") and line.index("#") > margin:
        number += 1
    return lines.end(lines.offset(number))
