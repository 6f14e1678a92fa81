"""A finding's fix as SARIF replacements."""

from collections.abc import Iterator
from typing import NamedTuple

from lintrules.findings.edits import Fix
from lintrules.fixes.changes import Declined, Lines
from lintrules.fixes.drafts import Draft, Drafts
from lintrules.fixes.files import ProjectFiles
from lintrules.fixes.patches import differences, secret_indexes, split_lines
from lintrules.secrecy.screen import Screen


class FileChange(NamedTuple):
    path: str
    replacements: list[dict[str, object]]


def file_changes(fix: Fix, files: ProjectFiles, screen: Screen) -> list[FileChange]:
    """None at all for a fix that cannot be written, or that would quote a secret line."""
    try:
        drafts = Drafts(files).fixed(fix)
        return [
            FileChange(
                draft.original.path,
                list(_replacements(draft, secret_indexes(drafts, draft, screen))),
            )
            for draft in drafts.altered
        ]
    except Declined:
        return []


def _replacements(draft: Draft, secret: set[int]) -> Iterator[dict[str, object]]:
    old = split_lines(draft.original.text)
    lines = Lines(draft.original.text, is_yaml=False)
    for start, end, new in differences(old, split_lines(draft.text)):
        if secret & set(range(start, end)):
            raise Declined("the line may hold a secret")
        first, last = (lines.position("", sum(map(len, old[:index]))) for index in (start, end))
        yield {
            "deletedRegion": {
                "startLine": first.line,
                "startColumn": first.column,
                "endLine": last.line,
                "endColumn": last.column,
            },
            "insertedContent": {"text": "".join(new)},
        }
