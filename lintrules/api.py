"""The one way in, shared by the command, the hook and the ansible-lint extension."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from lintrules.analysis import Analysis, analyse
from lintrules.configuration.loader import Configurations
from lintrules.findings.finding import Finding
from lintrules.fixes.offers import Offers
from lintrules.project.disk import Disk
from lintrules.project.flags import flags_from
from lintrules.project.revision import Revision
from lintrules.report.baseline import Baselines
from lintrules.report.entries import Entry
from lintrules.report.model import Report
from lintrules.report.renames import renames
from lintrules.report.sifting import Commit, Earlier, sift
from lintrules.walk.focus import Focus


def check(
    paths: Sequence[str | os.PathLike[str]] = (".",),
    *,
    inventories: Sequence[str] = (),
    extra_vars: Sequence[str] = (),
    check: bool = False,
    tags: Sequence[str] = (),
    skip_tags: Sequence[str] = (),
    limit: str | None = None,
    since: str | None = None,
    configurations: Configurations | None = None,
    lenient: bool = False,
    commit: Commit | None = None,
    focus: Focus | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Report:
    """Check the runs that `paths` are or belong to, or raise `CannotCheck`.

    `inventories` and `extra_vars` take what `ansible-playbook` takes for `-i` and `-e`, and
    `check`, `tags`, `skip_tags` and `limit` are its options of those names. With `since`, the
    findings that this git revision has too are left out. Without `configurations`, each project's
    own settings apply. With `lenient`, paths may be deleted or unrelated to Ansible. With a
    `commit`, older findings of the runs that it does not touch are left out, and a `focus` leaves
    parts of the runs out. `progress` is told each playbook, how many are done, and of how many.
    """
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    names = [os.fspath(path) for path in paths] or ["."]
    configurations = configurations or Configurations()
    disk = configurations.disk
    # Read first, so that bad settings or a bad baseline do not cost the user a long check.
    baselines = Baselines(disk)
    baselines.read(configurations.at(name).baseline for name in names)
    revision = None if since is None else Revision(since, names, inventories, extra_vars)
    flags = flags_from(disk, check, tags, skip_tags, limit)
    analyse_run = partial(analyse, flags=flags, lenient=lenient, progress=progress)
    analysed = partial(
        analyse_run,
        names,
        inventories=inventories,
        extra_vars=extra_vars,
        settings_at=configurations.settings_at,
        focus=focus,
        changed=commit.files if commit else None,
    )

    def recheck(overlay: Mapping[str, str]) -> Sequence[Finding]:
        return analysed(disk=Disk(overlay, disk.snapshot)).findings

    analysis = analysed(disk=disk)
    baselines.read(each.baseline for each in configurations.used.values())
    earlier = None
    if revision:
        entries = partial(_entries_at, revision, analyse_run, configurations, analysis)
        earlier = Earlier(revision.name, entries)
    report = sift(analysis, names, configurations, baselines.entries, commit, earlier)
    files = report.scope.paths, report.excluded, analysis.digests
    # A fix is tried on the whole project, and only a large one is checked in part.
    tasks = sys.maxsize if focus else report.summary.tasks
    offers = Offers(report.found, report.shown(), files, recheck, tasks)
    return replace(report, offers=offers)


def _entries_at(
    revision: Revision, analyse_run: Callable[..., Analysis], today: Configurations, now: Analysis
) -> list[Entry]:
    """Its faults, with those that its baseline hid, under the names that their files have now."""
    configurations = today.over(revision.disk)
    then = analyse_run(
        revision.paths,
        inventories=revision.inventories,
        extra_vars=revision.extra_vars,
        settings_at=configurations.settings_at,
        disk=revision.disk,
    )
    entries = sift(then, revision.paths, configurations).entries
    names = renames(revision.disk, then.summary.files, today.disk, now.summary.files)
    return [entry.moved(lambda path: names.get(path, path)) for entry in entries]
