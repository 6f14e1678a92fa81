"""Writing the kept fixes to disk."""

import contextlib
import os
from collections.abc import Sequence

from lintrules.fixes.changes import Declined
from lintrules.fixes.drafts import Draft
from lintrules.fixes.files import stage
from lintrules.fixes.recheck import Candidate, Outcome
from lintrules.project.shown_paths import from_here


def save(outcome: Outcome) -> None:
    """Fixes that cannot be written move from `outcome.applied` to `outcome.declined`."""
    for paths in _linked(outcome.applied):
        try:
            _write([draft for draft in outcome.drafts.altered if draft.original.path in paths])
        except Declined as reason:
            unsaved = [candidate for candidate in outcome.applied if candidate.paths & paths]
            outcome.declined.update({candidate.first: str(reason) for candidate in unsaved})
            outcome.applied = [c for c in outcome.applied if c not in unsaved]


def _linked(candidates: Sequence[Candidate]) -> list[set[str]]:
    """The sets of files that must be written together, so that no fix is left half made."""
    sets: list[set[str]] = []
    for candidate in candidates:
        paths = candidate.paths
        sets = [s for s in sets if not s & paths] + [paths.union(*(s for s in sets if s & paths))]
    return sets


def _write(drafts: Sequence[Draft]) -> None:
    staged: dict[str, str] = {}
    path = ""
    try:
        for draft in drafts:
            path = draft.original.path
            staged[path] = stage(draft.original, draft.text)
        for draft in drafts:
            if not draft.original.is_unchanged():
                raise Declined(f"{from_here(draft.original.path)} has changed since it was read")
        for path in staged:
            os.replace(staged[path], path)
    except OSError as error:
        raise Declined(f"cannot write {from_here(path)}: {error.strerror}") from None
    finally:
        for left_over in staged.values():
            with contextlib.suppress(FileNotFoundError):
                os.unlink(left_over)
