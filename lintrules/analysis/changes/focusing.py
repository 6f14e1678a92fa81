"""From the files of a commit to what a check of it may leave out."""

from collections.abc import Callable, Collection

from lintrules.analysis.changes import manuals, templates
from lintrules.analysis.changes.outline import Outline, Unit
from lintrules.analysis.projects import Projects, SettingsAt
from lintrules.analysis.selection import Selection
from lintrules.project.disk import Disk
from lintrules.rules import unused_override
from lintrules.walk.focus import Focus

# With fewer plays and roles, the whole check is quick, and it is exact.
FEWEST_PARTS = 20
# Of the project's text. The tree before may have to be walked too.
_LARGEST_SHARE = 0.4


def leaves_the_tasks_alone(changed: Collection[str]) -> bool:
    return all(manuals.is_manual(path) or templates.is_template(path) for path in changed)


def focus_for(
    changed: Collection[str], after: Disk, before: Callable[[], Disk], settings_at: SettingsAt
) -> Focus | None:
    """None if the whole tree must be checked."""
    if not leaves_the_tasks_alone(changed):
        return None
    selection = Selection(Projects(after, settings_at, (), ()), ["."], lenient=True)
    if len(selection.playbooks) + len(selection.roles) < FEWEST_PARTS:
        return None
    if any(any(run.flags) for path in selection.playbooks for run in settings_at(path).runs):
        return None
    outline, earlier = Outline(selection), before()
    wanted, vouching = set[Unit](), set[Unit]()
    # It reads the whole project.
    unasked = {unused_override.ID}
    for path in changed:
        old, new = earlier.peek(path), after.peek(path)
        if not after.is_file(path):
            return None
        if manuals.is_manual(path):
            if manuals.can_matter(outline, path, old, new):
                return None
        elif affected := templates.affected_by(outline, path, old, new):
            wanted |= affected
            vouching |= templates.vouching_for(outline, new)
            if templates.bears_on_overrides(outline, path, old, new):
                unasked.clear()
        else:
            return None
    if not wanted:
        return Focus(frozenset(selection.playbooks), wanted_alone=frozenset())
    focus = _around(outline, wanted, vouching)
    return focus and focus._replace(rules=frozenset(unasked))


def _around(outline: Outline, wanted: set[Unit], vouching: set[Unit]) -> Focus | None:
    leading = templates.leading_to(outline, wanted)
    files = {play.at.path for play, unit in outline.plays.items() if unit in leading}
    files |= outline.with_unknown_imports
    walked = {path: parts for path, parts in outline.playbooks.items() if files & set(parts)}
    files.update(*walked.values())
    plays = (unit for play, unit in outline.plays.items() if play.at.path in files)
    needed = templates.needed_for(outline, wanted, vouching, templates.run_with(outline, plays))
    if _size(needed) > _LARGEST_SHARE * _size(outline.units):
        return None
    return Focus(
        frozenset(outline.playbooks.keys() - walked.keys()),
        frozenset(play.at for play, unit in outline.plays.items() if unit not in needed),
        frozenset(folder for folder, unit in outline.roles.items() if unit not in needed),
        wanted_alone=frozenset(folder for folder, unit in outline.roles.items() if unit in leading)
        | frozenset(path for path, unit in outline.task_files.items() if unit in leading),
    )


def _size(units: Collection[Unit]) -> int:
    return sum(len(unit.text) for unit in units)
