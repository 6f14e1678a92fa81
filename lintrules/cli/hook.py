"""`lintrules check --hook`: checks as much of the tree as a commit can affect."""

from collections.abc import Callable, Collection
from functools import cache

from lintrules.analysis.changes.focusing import focus_for, leaves_the_tasks_alone
from lintrules.analysis.collecting import sightings, touches
from lintrules.cli.commit import Change
from lintrules.configuration.loader import Configurations
from lintrules.errors import CannotCheck
from lintrules.findings.finding import Finding
from lintrules.project.disk import Disk
from lintrules.report.entries import Entry
from lintrules.report.model import Report
from lintrules.report.sifting import Commit
from lintrules.rules import facts_not_gathered
from lintrules.walk.focus import Focus

Check = Callable[[list[str], Configurations, Commit | None, Focus | None], Report]


def check_commit(
    change: Change, configurations_of: Callable[[Disk], Configurations], check: Check, whole: bool
) -> Report:
    """With `whole`, no part of the tree is left out."""
    after = configurations_of(Disk(snapshot=change.after()))
    before = cache(lambda: Disk(snapshot=change.before()))

    def report_within(focus: Focus | None) -> Report:
        def entries_before(in_doubt: Collection[Finding]) -> list[Entry]:
            sought = frozenset(each for finding in in_doubt for each in sightings(finding))
            is_alike = leaves_the_tasks_alone(change.all_files)
            again = (focus or Focus())._replace(sought=sought) if is_alike else None
            try:
                if again:
                    before().take_trees(after.disk, change.all_files)
                return check(["."], configurations_of(before()), None, again).entries
            except CannotCheck:
                return []

        paths = ["."] if focus else [".", *change.files]
        return check(paths, after, Commit(change.files, entries_before), focus)

    if not whole and (focus := _focus(change, after, before)):
        report = report_within(focus)
        if not any(_may_be_due_to_the_focus(finding, change) for finding in report.kept):
            return report
    return report_within(None)


def _may_be_due_to_the_focus(finding: Finding, change: Change) -> bool:
    """Any role that was left out may have gathered facts."""
    return finding.rule == facts_not_gathered.ID or not touches(finding, change.files)


def _focus(change: Change, after: Configurations, before: Callable[[], Disk]) -> Focus | None:
    try:
        return focus_for(change.all_files, after.disk, before, after.settings_at)
    except CannotCheck:
        # As before the first commit. The whole check reports any other cause.
        return None
