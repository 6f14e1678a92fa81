"""The closing lines of a report: what was found, what was left out, what was not followed."""

from collections import Counter
from collections.abc import Iterator

from lintrules.findings.finding import LEVELS, Related
from lintrules.project.release_pins import ChosenRelease
from lintrules.project.shown_paths import from_here, place
from lintrules.report.lines import Line, abridged, counted
from lintrules.report.model import Report
from lintrules.summary import Summary

BRIEF = 8
# Each of these is a hole in the check, so more of them are worth the room.
UNFOLLOWED_NAMED = 25


def summary_lines(report: Report, verbose: bool, *, has_every_note: bool = False) -> Iterator[Line]:
    """`has_every_note` is for a format that holds the notes even without -v."""
    limit = None if verbose else BRIEF
    for text in (*_coverage(report.summary, limit), *_suppression(report, limit)):
        yield [(text, "")]
    if text := _offers(report):
        yield [(text, "")]
    if not has_every_note and (unseen := len(report.kept) - len(report.shown(verbose))):
        yield [(f"Add -v to see {counted(unseen, 'note')}.", "")]
    yield [(_verdict(report), "bold red" if report.failed else "bold green")]


def _offers(report: Report) -> str:
    offers = report.offers
    fixes = offers.shown.values()
    option = "--diff" if all(fix.safe for fix in fixes) else "--diff --unsafe-fixes"
    if offers.shown.keys() - report.shown():
        option += " -v"
    if not offers.are_at_hand:
        return f"Fixes were not tried, as that takes long here: {option} tries them."
    return f"{counted(len(fixes), 'fix', 'fixes')} on offer: see {option}." if fixes else ""


def _release(chosen: ChosenRelease) -> str:
    source = from_here(chosen.source) if chosen.is_file else chosen.source
    if chosen.stated == chosen.release:
        return f"Judged as ansible-core {chosen.release}, from {source}."
    end = "newest" if chosen.stated > chosen.release else "oldest"
    return (
        f"Judged as ansible-core {chosen.release}, the {end} that lintrules knows,"
        f" for {chosen.stated} from {source}."
    )


def _coverage(summary: Summary, limit: int | None) -> Iterator[str]:
    if summary.is_focused and not summary.playbooks:
        yield "This commit changes nothing that bears on a run."
        return
    if summary.is_focused:
        yield "Checked only the changed templates, and what they can affect."
    walked = counted(len(summary.playbooks), "playbook or role", "playbooks or roles")
    yield f"Followed {summary.tasks_followed} of {counted(summary.tasks, 'task')} in {walked}."
    if limit is None:
        yield from (f"  {from_here(playbook)}" for playbook in summary.playbooks)
    if summary.inventories:
        label = "Inventory" if len(summary.inventories) == 1 else "Inventories"
        yield f"{label}: {abridged([from_here(path) for path in summary.inventories], limit)}"
    elif summary.playbooks:
        yield "No inventory: hosts are inferred from each play. Name one with -i."
    yield from map(_release, summary.releases)
    if summary.inputs:
        yield f"Taken to be supplied at run time: {abridged(summary.inputs, limit)}"
        yield "  Declare those that are with `supplied-variables` in .lintrules.toml."
    if summary.unfollowed:
        amount = counted(len(summary.unfollowed), "part")
        yield from _listing(
            f"Could not follow {amount}:", _placed(summary.unfollowed), limit and UNFOLLOWED_NAMED
        )
    if summary.unreached and limit is None:
        amount = counted(len(summary.unreached), "task")
        yield from _listing(f"No run reaches {amount}:", _placed(summary.unreached), limit)


def _suppression(report: Report, limit: int | None) -> Iterator[str]:
    if (since := report.since) and since.problem:
        yield f"Every finding is new, as {since.revision} could not be checked: {since.problem}"
    if limit is None and report.unused_noqa:
        yield from _listing("Unused noqa comments:", _placed(report.unused_noqa), limit)
    if report.stale_entries:
        amount = counted(len(report.stale_entries), "entry", "entries")
        entries = [
            f"{from_here(entry.path)}: {entry.rule}" + (f" ({entry.task})" if entry.task else "")
            for entry in report.stale_entries
        ]
        heading = f"No longer found, so --write-baseline would drop {amount}:"
        yield from _listing(heading, entries, limit)


def _verdict(report: Report) -> str:
    levels = Counter(finding.level for finding in report.kept)
    counts = [counted(levels[level], level) for level in LEVELS if levels[level]]
    found = " and ".join(filter(None, [", ".join(counts[:-1]), *counts[-1:]]))
    since = report.since
    left_out = ", ".join(
        f"{number} {reason}"
        for number, reason in (
            (since.set_aside if since else 0, f"already in {since and since.revision}"),
            (report.baselined, "in the baseline"),
            (report.suppressed, "under noqa"),
            (report.ignored, "ignored"),
            (report.untouched, "older, in runs that this commit does not touch"),
        )
        if number
    )
    verdict = f"Found {found}" if found else "No findings"
    return f"{verdict} (not shown: {left_out})." if left_out else f"{verdict}."


def _placed(items: list[Related]) -> list[str]:
    return [f"{place(item.at)}: {item.message}" for item in items]


def _listing(heading: str, items: list[str], limit: int | None) -> Iterator[str]:
    yield heading
    yield from (f"  {item}" for item in items[:limit])
    if limit is not None and len(items) > limit:
        yield f"  and {len(items) - limit} more, which -v lists"
