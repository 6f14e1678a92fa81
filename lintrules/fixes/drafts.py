"""The project's files with some fixes applied, in memory."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from lintrules.findings.edits import Edit, Fix, ReplaceText
from lintrules.fixes.changes import Change, Lines, changed, moved
from lintrules.fixes.document import Document
from lintrules.fixes.editing import is_yaml, line_changes, place_of, yaml_changes
from lintrules.fixes.files import Original, ProjectFiles
from lintrules.syntax.position import Position


@dataclass(frozen=True)
class Draft:
    original: Original
    is_yaml: bool
    text: str
    # The text that positions refer to, and the changes of each edit since.
    base: str
    history: tuple[list[Change], ...] = ()

    def offset(self, at: Position) -> int:
        offset = Lines(self.base, self.is_yaml).offset(at.line, at.column)
        for changes in self.history:
            offset = moved(offset, changes)
        return offset

    def edited(self, edit: Edit) -> Draft:
        changes_for = yaml_changes if self.is_yaml else line_changes
        changes = changes_for(self.text, self.offset(place_of(edit)), edit)
        return replace(self, text=changed(self.text, changes), history=(*self.history, changes))


@dataclass(frozen=True)
class Drafts:
    files: ProjectFiles
    # By path, with links resolved.
    by_path: Mapping[str, Draft] = field(default_factory=dict)
    # Two findings may ask for the same edit, which is made once.
    made: frozenset[Edit] = frozenset()

    @property
    def altered(self) -> list[Draft]:
        drafts = (draft for _, draft in sorted(self.by_path.items()))
        return [draft for draft in drafts if draft.text != draft.original.text]

    @property
    def overlay(self) -> dict[str, str]:
        return {name: d.text for d in self.altered for name in self.files.names(d.original)}

    def fixed(self, fix: Fix) -> Drafts:
        """Raises Declined if any of the fix's edits cannot be made."""
        by_path, made = dict(self.by_path), set(self.made)
        for edit in fix.edits:
            original = self.files.original(place_of(edit).path)
            if original.path not in by_path:
                text = original.text
                by_path[original.path] = Draft(original, is_yaml(original.path, text), text, text)
            if edit not in made:
                by_path[original.path] = by_path[original.path].edited(edit)
                made.add(edit)
        return Drafts(self.files, by_path, frozenset(made))

    def position(self, at: Position) -> Position:
        """Where the edits have moved a position to."""
        draft = self.by_path.get(os.path.realpath(at.path))
        if draft is None or not draft.history:
            return at
        return Lines(draft.text, draft.is_yaml).position(at.path, draft.offset(at))

    def lines_of(self, edit: Edit) -> set[tuple[str, int]]:
        """The lines that the task or the text of an edit that was made now takes up."""
        draft = self.by_path[os.path.realpath(place_of(edit).path)]
        lines = Lines(draft.text, draft.is_yaml)
        start = draft.offset(place_of(edit))
        end = start if isinstance(edit, ReplaceText) else Document(draft.text).task_at(start).end
        numbers = range(lines.number(start), lines.number(end) + 1)
        return {(draft.original.path, number) for number in numbers}

    def rebased(self) -> Drafts:
        """The same texts, for the positions of a check that has read them."""
        drafts = {path: replace(d, base=d.text, history=()) for path, d in self.by_path.items()}
        return Drafts(self.files, drafts)
