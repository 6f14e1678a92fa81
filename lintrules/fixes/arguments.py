"""Setting a module's argument, wherever and however the task writes its arguments."""

import re

from lintrules.findings.edits import SetArgument
from lintrules.fixes.changes import Change, Declined, insertion
from lintrules.fixes.document import Document, Node, node_for
from lintrules.fixes.mappings import indented, set_key
from lintrules.fixes.scalars import Options, edit_scalar
from lintrules.fixes.style import Style
from lintrules.project.tasks import COMMAND_MODULES, FREE_FORM, split_pairs
from lintrules.syntax.position import Position

ACTION_KEYS = ("action", "local_action")
_JINJA = re.compile(r"\{\{.*?\}\}")
_WORD = re.compile(r"""(?:\{\{.*?\}\}|\{%.*?%\}|"[^"]*"|'[^']*'|\S)+""", re.DOTALL)


def set_argument(document: Document, task: Node, edit: SetArgument) -> Options:
    document.require_unshared(task)
    pair = next(filter(None, map(task.pair, (edit.module_key, *ACTION_KEYS))), None)
    if pair is None:
        raise Declined("the task takes its module from a YAML anchor")
    key, given = pair
    document.require_unshared(given)
    extra = task.get("args")
    written = _argument_names(key, given)
    # The module's own arguments outrank those under `args`.
    in_extra = extra is not None and extra.kind == "mapping" and extra.get(edit.argument)
    if edit.argument not in written and (in_extra or FREE_FORM in written or not written):
        if extra is not None and extra.kind == "mapping":
            return set_key(document, extra, edit.argument, edit.value)
        if extra is None and FREE_FORM in written:
            return set_key(document, task, "args", {edit.argument: edit.value})
    if given.kind == "mapping":
        return set_key(document, given, edit.argument, edit.value)
    if given.kind != "scalar" or FREE_FORM in written:
        raise Declined("the module's arguments are not written out")
    if given.is_empty:
        return _first_argument(document, key, given, edit)
    return _set_pair(document, given, edit)


def _argument_names(key: Node, given: Node) -> set[str]:
    if given.kind == "mapping":
        return {name.value for name, _ in given.pairs}
    if given.kind != "scalar" or given.is_empty:
        return set()
    module, text = key.value, given.value
    if module in ACTION_KEYS:
        module, text = [*text.split(None, 1), "", ""][:2]
    return set(split_pairs(text, Position(""), module.rpartition(".")[2] in COMMAND_MODULES))


def _first_argument(document: Document, key: Node, given: Node, edit: SetArgument) -> Options:
    style, lines = Style(document), document.lines
    arguments = {edit.argument: edit.value}
    given.become(node_for(arguments))
    if given.in_flow or given.start < given.end:
        return [[Change(given.start, given.end, style.inline(arguments, in_flow=True))]]
    indent = lines.column(key.start) + style.indent
    text = indented(document, key.end, style.block(arguments), indent)
    return [[insertion(lines.end(key.end), text)]]


def _set_pair(document: Document, given: Node, edit: SetArgument) -> Options:
    value = Style(document).boolean(edit.value) if isinstance(edit.value, bool) else edit.value
    if re.search(r"""["'\\]""", _JINJA.sub("", value)):
        raise Declined("the value cannot be written as key=value")
    needs_quotes = not value or re.search(r"\s", _JINJA.sub("", value))
    pair = f'{edit.argument}="{value}"' if needs_quotes else f"{edit.argument}={value}"
    words = [w for w in _WORD.finditer(given.value) if w[0].startswith(f"{edit.argument}=")]
    if not words:
        return edit_scalar(document, given, [insertion(len(given.value.rstrip()), f" {pair}")])
    if words[-1][0] != pair and "{{" in words[-1][0]:
        raise Declined("the value to replace comes from a variable")
    return edit_scalar(document, given, [Change(*words[-1].span(), pair)])
