"""Which file of an earlier tree has become which, by what they hold and where they lie.

Git would see a rename only once it is staged, and cannot tell like files of two roles apart.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from lintrules.project.disk import Disk
from lintrules.report.entries import evened

# As in git.
_LEAST_LIKENESS = 0.5
# A line that more files hold, such as `become: true`, does not lead to any of them.
_COMMON = 50


def renames(old: Disk, old_files: set[str], new: Disk, new_files: set[str]) -> dict[str, str]:
    """Of the files that two checks have read."""
    gone = {path: _lines(old, path) for path in old_files - new_files if _lacks(new, path, old)}
    added = {path: _lines(new, path) for path in new_files - old_files if _lacks(old, path, new)}
    pairs = sorted(_alike(gone, added))
    # The files of a renamed folder vouch for each other.
    moves = Counter(_move(before, after) for _, before, after in pairs)
    pairs.sort(key=lambda pair: (-pair[0], -moves[_move(*pair[1:])]))
    found: dict[str, str] = {}
    for _, before, after in pairs:
        if before not in found and added.pop(after, None) is not None:
            found[before] = after
    # One that was rewritten as its folder was renamed goes with the others.
    for source, target in sorted({_move(*pair) for pair in found.items()}):
        for before in sorted(gone.keys() - found.keys()):
            after = target + before.removeprefix(source)
            if before.startswith(f"{source}/") and added.pop(after, None) is not None:
                found[before] = after
    return found


def _lacks(tree: Disk, path: str, other: Disk) -> bool:
    """A link that was left under the name is not the file."""
    return not tree.exists(path) or tree.snapshot.real_path(path) != other.snapshot.real_path(path)


def _lines(disk: Disk, path: str) -> Counter[str]:
    lines = map(evened, disk.peek(path).split("\n"))
    return Counter(line for line in lines if line not in ("", "---"))


def _alike(
    gone: Mapping[str, Counter[str]], added: Mapping[str, Counter[str]]
) -> Iterator[tuple[float, str, str]]:
    holders = defaultdict(list)
    for path, lines in added.items():
        for line in lines:
            holders[line].append(path)
    for before, lines in gone.items():
        rarest, *others = sorted(filter(None, map(holders.get, lines)), key=len) or [[]]
        for after in {*rarest, *(p for each in others if len(each) <= _COMMON for p in each)}:
            likeness = 2 * (lines & added[after]).total() / (lines.total() + added[after].total())
            if likeness >= _LEAST_LIKENESS:
                yield likeness, before, after


def _move(before: str, after: str) -> tuple[str, str]:
    """The two paths without the end that they share."""
    while before != "/" and os.path.basename(before) == os.path.basename(after):
        before, after = os.path.dirname(before), os.path.dirname(after)
    return before, after
