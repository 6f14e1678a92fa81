"""The fix for a string that is tested as a boolean: `| bool`, if the value is only ever a switch.

The filter makes any other text false, so a test of whether a value is empty must not get it.
"""

import re
from collections.abc import Iterator
from itertools import islice

from jinja2 import nodes

from lintrules.findings.edits import Fix, ReplaceText
from lintrules.findings.occurrences import Occurrence
from lintrules.lazy_regex import regex
from lintrules.project.project import Project
from lintrules.project.tasks import Task
from lintrules.remedies.mentions import has_word, project_texts, strings_in
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.jinja import Broken, is_template, parse_scalar
from lintrules.syntax.yaml_tree import Yaml
from lintrules.trace.trace import Trace

_ON = frozenset({"1", *(word for word, truth in BOOLEAN_WORDS.items() if truth)})
_SWITCH_WORDS = frozenset({"", "0", "1", *BOOLEAN_WORDS})
_LOOPED_VARIABLE = regex(r"\{\{\s*(?:\w+\.)*(\w+)\s*(\|\s*dict2items)?\s*\}\}")
_SETS_VARIABLES = regex(
    r"(?:^|\.)(?:vars|set_fact|add_host|include|loop|with_\w+|block|rescue|always)$"
)
_KEEPS_THE_VALUE = ("default", "d", "lower", "upper", "string", "trim")


def pass_through_bool(found: Occurrence) -> Fix | None:
    trace, fault, step, task = found.trace, found.fault, found.step, found.step.task
    name, is_bare = fault.subject, fault.options[1]
    root, *keys = re.findall(r"\w+", name) or [""]
    if not is_bare or (not keys and _is_bound_by_jinja(trace, fault.at.path, root)):
        return None
    switches = _Switches(trace)
    if not _is_a_switch(switches, task, root, keys):
        return None
    if not switches.is_ever_on and _is_shown(found):
        return None
    # Where the string makes the run fail, no working run can change.
    is_handled = step.context.rescued or "ignore_errors" in step.context.keywords.values
    safe = fault.detail == "whole" and not is_handled
    edits = (ReplaceText(fault.at, name, f"{name} | bool"),)
    return Fix("pass it through `bool`", edits, safe)


def _is_a_switch(switches: "_Switches", task: Task, root: str, keys: list[str]) -> bool:
    """Read from the text, since the walk keeps no item that was skipped."""
    if keys and keys[-1] not in ("key", "value") and not keys[-1].isdecimal():
        return switches.names_one(keys[-1])
    if not task.loop or root != task.loop_variable:
        return not keys and switches.names_one(root)
    lookup, written = task.loop
    named = _LOOPED_VARIABLE.fullmatch(written) if isinstance(written, str) else None
    lists = list(switches.values(named[1])) if named else [written]
    if lookup == "dict" or (named and named[2]):
        pairs = (
            [{"key": k, "value": v} for k, v in e.items()] if isinstance(e, dict) else e
            for e in lists
        )
        lists = list(pairs)
    return bool(lists) and all(
        isinstance(items, list) and all(switches.holds(_part(item, keys)) for item in items)
        for items in lists
    )


def _part(value: Yaml, keys: list[str]) -> Yaml:
    for key in keys:
        if isinstance(value, list) and key.isdecimal():
            value = value[int(key)] if int(key) < len(value) else None
        elif isinstance(value, dict):
            value = value.get(key)
    return value


def _is_bound_by_jinja(trace: Trace, path: str, name: str) -> bool:
    """Such a name takes values that are written under other names."""
    binding = rf"\{{%[-+]?\s*(?:(?:for|set)\s+[\w, ]*|macro\s+\w+\([^)]*)\b{name}\b"
    statements = re.findall(r"\{%.*?(?: in |%\})", project_texts(trace).get(path, ""))
    return any(re.match(binding, each) for each in statements)


def _is_shown(found: Occurrence) -> bool:
    """A value that is put to use where it is tested is more than a switch."""
    printed = re.compile(rf"\{{\{{[-\s]*{re.escape(found.fault.subject)}[-\s]*\}}\}}")
    task = found.step.task
    texts = list(strings_in({key: value for key, value in task.written.items() if key != "when"}))
    texts += [project_texts(found.trace).get(path, "") for path in found.step.outcome.files]
    return any(map(printed.search, texts))


class _Switches:
    """Judges every value that the project's text gives to a name, for any host or inventory."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.is_ever_on = False
        self._seen: set[str] = set()

    def names_one(self, name: str, must_be_given: bool = True) -> bool:
        if name in self._seen:
            return True
        self._seen.add(name)
        values = list(self.values(name))
        return bool(values or not must_be_given) and all(map(self.holds, values))

    def holds(self, value: Yaml) -> bool:
        if isinstance(value, str) and is_template(value):
            body = parse_scalar(str(value))
            return not isinstance(body, Broken) and all(map(self._gives_one, body))
        if not isinstance(value, str | int | None):
            return False
        word = "" if value is None else str(value).strip().lower()
        self.is_ever_on |= word in _ON
        return word in _SWITCH_WORDS

    def _gives_one(self, node: nodes.Node | None, must_be_given: bool = True) -> bool:
        parts: list[Yaml]
        if node is None or isinstance(node, nodes.Compare | nodes.Test | nodes.Not):
            return True
        if isinstance(node, nodes.Const | nodes.TemplateData):
            return self.holds(node.value if isinstance(node, nodes.Const) else node.data)
        if isinstance(node, nodes.Name | nodes.Getattr):
            name = node.name if isinstance(node, nodes.Name) else node.attr
            return self.names_one(name, must_be_given)
        if isinstance(node, nodes.Filter):
            if node.name in _KEEPS_THE_VALUE and not self._gives_one(node.node, not node.args):
                return False
            if node.name not in (*_KEEPS_THE_VALUE, "ternary"):
                return node.name == "bool"
            parts = node.args[: 2 if node.name == "ternary" else 1]
        elif isinstance(node, nodes.Output):
            parts = node.nodes
        elif isinstance(node, nodes.If):
            parts = [*node.body, *node.elif_, *node.else_]
        elif isinstance(node, nodes.CondExpr):
            parts = [node.expr1, node.expr2]
        elif isinstance(node, nodes.And | nodes.Or):
            parts = [node.left, node.right]
        else:
            return False
        return all(map(self._gives_one, parts))

    def values(self, name: str) -> Iterator[Yaml]:
        if given := self.trace.fleet.extra.get(name):
            yield given.value
        project, texts = self.trace.project, project_texts(self.trace)
        # Files are only ever added to the texts, so each is searched once for a name.
        searched, found = project.built(_values_found).get(name, (0, []))
        for path, text in islice(texts.items(), searched, None):
            found += _in_file(project, path, text, name)
        project.built(_values_found)[name] = len(texts), found
        yield from found


def _values_found(project: Project) -> dict[str, tuple[int, list[Yaml]]]:
    return {}


def _in_file(project: Project, path: str, text: str, name: str) -> Iterator[Yaml]:
    if has_word(text, name) and not path.endswith((".j2", ".py")):
        if isinstance(tree := project.disk.parsed(path), dict | list):
            yield from _in_tree(tree, name)
        elif "/templates/" not in path and "/files/" not in path:
            yield from _in_pairs(text, name)


def _in_tree(tree: Yaml, name: str) -> Iterator[Yaml]:
    if isinstance(tree, list):
        for each in tree:
            yield from _in_tree(each, name)
    elif isinstance(tree, dict):
        # The arguments of the task that has the test may be named as its variable is.
        is_task = "when" in tree and "role" not in tree
        for key, value in tree.items():
            if isinstance(value, str) and _SETS_VARIABLES.search(str(key)) and "=" in value:
                yield from _in_pairs(value, name)
            elif is_task and not _SETS_VARIABLES.search(str(key)):
                continue
            elif key == name and not _is_declaration(value):
                yield value
            else:
                yield from _in_tree(value, name)


def _is_declaration(value: Yaml) -> bool:
    """An entry of `argument_specs`, or a call of the module `debug`."""
    if isinstance(value, str):
        return value.startswith(("msg=", "var="))
    return isinstance(value, dict) and (
        value.get("type") == "bool" or bool({"msg", "var"} & set(value))
    )


def _in_pairs(text: str, name: str) -> Iterator[str]:
    pair = rf"""(?<![\w.-]){name}[ \t]*=[ \t]*("[^"]*"|'[^']*'|(?:\{{\{{.*?\}}\}}|\S)*)"""
    for line in text.split("\n"):
        if not line.lstrip().startswith(("#", ";")):
            yield from (value.strip("'\"") for value in re.findall(pair, line))
