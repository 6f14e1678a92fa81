"""Putting a test first in a task's `when`."""

from dataclasses import replace

from lintrules.fixes.changes import Change, Declined, insertion
from lintrules.fixes.document import Document, Node, node_for
from lintrules.fixes.mappings import flow_separator, set_key
from lintrules.fixes.scalars import Options
from lintrules.fixes.style import Style, dash_of


def add_condition(document: Document, task: Node, condition: str) -> Options:
    document.require_unshared(task)
    pair = task.pair("when")
    if pair is None and task.get("<<"):
        raise Declined("the task may take its `when` from a YAML anchor")
    if pair is None or pair[1].is_empty:
        return set_key(document, task, "when", condition)
    key, when = pair
    document.require_unshared(when)
    if any(test.value == condition for test in (when, *when.children[:1])):
        return [[]]
    if when.kind == "sequence":
        changes = _first_in_list(document, when, condition)
        when.children.insert(0, node_for(condition))
        return [changes]
    if when.kind != "scalar" or when.anchor or when.tag:
        raise Declined("the task's `when` is not a plain test or a list of them")
    changes = _as_list(document, key, when, condition)
    when.become(Node("sequence", children=[node_for(condition), replace(when)]))
    return [changes]


def _first_in_list(document: Document, tests: Node, condition: str) -> list[Change]:
    text = Style(document).inline(condition, in_flow=bool(tests.style))
    if not tests.children:
        return [insertion(document.content_start(tests) + 1, text)]
    first = tests.children[0]
    if tests.style:
        return [insertion(first.start, text + flow_separator(document, tests, first))]
    dash = dash_of(document, first)
    lead = document.text[document.lines.start(dash) : dash]
    return [insertion(dash, f"- {text}{document.lines.newline(dash)}{lead}")]


def _as_list(document: Document, key: Node, test: Node, condition: str) -> list[Change]:
    style, lines = Style(document), document.lines
    text = style.inline(condition, test.in_flow)
    if test.in_flow:
        return [insertion(test.start, f"[{text}, "), insertion(test.end, "]")]
    item = f"{lines.newline(key.end)}{' ' * (lines.column(key.start) + style.list_indent)}- "
    colon = document.text.index(":", key.end) + 1
    between = document.text[colon : test.start]
    comments = between.rstrip()
    changes = [Change(colon + len(comments), test.start, f"{item}{text}{item}")]
    # The test's further lines must stay to the right of its new dash.
    further = range(lines.number(test.start) + 1, lines.number(test.end) + 1)
    padding = " " * style.list_indent
    return changes + [insertion(lines.offset(n), padding) for n in further if lines.line(n).strip()]
