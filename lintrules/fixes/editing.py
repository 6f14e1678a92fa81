"""One edit to one text, checked by reading the result back."""

from lintrules.findings.edits import AddCondition, Edit, ReplaceText, SetArgument, SetKeyword
from lintrules.fixes.arguments import set_argument
from lintrules.fixes.changes import Change, Declined, Lines, changed
from lintrules.fixes.conditions import add_condition
from lintrules.fixes.document import Document
from lintrules.fixes.mappings import set_key
from lintrules.fixes.new_tasks import add_task
from lintrules.fixes.occurrences import occurrences
from lintrules.fixes.scalars import Options, edit_scalar
from lintrules.syntax.position import Position


def place_of(edit: Edit) -> Position:
    return edit.at if isinstance(edit, ReplaceText) else edit.task


def is_yaml(path: str, text: str) -> bool:
    """By content, since a playbook or a vars file may have any suffix."""
    if path.endswith(".j2"):
        return False
    try:
        return Document(text).root.kind != "scalar"
    except Declined:
        return False


def yaml_changes(text: str, offset: int, edit: Edit) -> list[Change]:
    document = Document(text)
    # Each of these also changes the tree, to what the new text has to mean.
    options = _options(document, offset, edit)
    intended = document.root.meaning()
    for changes in options:
        try:
            if Document(changed(text, changes)).root.meaning() == intended:
                return changes
        except Declined:
            continue
    raise Declined("it cannot be written here without changing something else")


def line_changes(text: str, offset: int, edit: Edit) -> list[Change]:
    if not isinstance(edit, ReplaceText):
        raise Declined("the file is not YAML that can be edited")
    lines = Lines(text, is_yaml=False)
    start = lines.start(offset)
    return _replacements(text[start : lines.end(offset)], edit, start)


def _options(document: Document, offset: int, edit: Edit) -> Options:
    if isinstance(edit, ReplaceText):
        scalar = document.scalar_at(offset)
        if scalar is None:
            raise Declined("the text is not written out where the fix expects it")
        if scalar.kind == "alias":
            document.require_unshared(scalar)
        return edit_scalar(document, scalar, _replacements(scalar.value, edit))
    task = document.task_at(offset)
    if isinstance(edit, SetKeyword):
        return set_key(document, task, edit.keyword, edit.value)
    if isinstance(edit, SetArgument):
        return set_argument(document, task, edit)
    if isinstance(edit, AddCondition):
        return add_condition(document, task, edit.condition)
    return add_task(document, task, edit)


def _replacements(text: str, edit: ReplaceText, shift: int = 0) -> list[Change]:
    starts = [shift + start for start in occurrences(text, edit.old, edit.new)]
    if not starts:
        raise Declined("the text is not written out where the fix expects it")
    return [Change(start, start + len(edit.old), edit.new) for start in starts]
