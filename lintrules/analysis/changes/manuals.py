"""Whether a change to a manual can alter a finding.

The rules take from manuals how the project is run, and which variables and groups its users give.
"""

import os

from lintrules.analysis.changes import words
from lintrules.analysis.changes.outline import Outline
from lintrules.lazy_regex import regex
from lintrules.project.path_patterns import is_under

_MANUAL = regex(r"\.(?:md|rst)$|/README\.(?:txt|adoc)$")
_COMMAND = regex(r"ansible-(?:playbook|galaxy)|ANSIBLE|PLAYBOOK|\.ya?ml\b|(?<!\S)--?[a-zA-Z]|\\$")
_CODE = regex(r"[^\W_]_\w|\{[{%]|^[\s-]*[a-z.]+:(?!\S)|^\s*\[[\w:-]+\]\s*$")
_ADDRESS = regex(r"https?://\S+")


def is_manual(path: str) -> bool:
    return bool(_MANUAL.search(path)) and "/templates/" not in path and "/files/" not in path


def can_matter(outline: Outline, path: str, old: str, new: str) -> bool:
    changed = set(old.split("\n")) ^ set(new.split("\n"))
    lines = [_ADDRESS.sub("", line) for line in changed]
    if any(map(_COMMAND.search, lines)) or _is_used_by_a_task(outline, os.path.basename(path)):
        return True
    # Above its projects, a manual only shows commands.
    if not is_under(path, outline.roots):
        return False
    if any(map(_CODE.search, lines)) or words.clues(old) != words.clues(new):
        return True
    # It matters whether a defined name is documented at all, and of any other what is said of it.
    come_or_gone = words.words(old) ^ words.words(new)
    said = come_or_gone | (words.words("\n".join(lines)) - outline.values.keys())
    return any(
        said & words.variables_read(text) or come_or_gone & words.groups_read(text)
        for text in outline.texts
    )


def _is_used_by_a_task(outline: Outline, name: str) -> bool:
    lines = (line for text in outline.texts if name in text for line in text.split("\n"))
    return any(words.names_a_file(line, name) for line in lines)
