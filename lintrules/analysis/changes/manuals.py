"""Whether a change to a manual can alter a finding.

The rules take from manuals how the project is run, and which variables and groups its users give.
"""

import os

from lintrules.analysis.changes import words
from lintrules.analysis.changes.outline import Outline
from lintrules.analysis.changes.paths import folders_of
from lintrules.lazy_regex import regex
from lintrules.project.path_patterns import is_under
from lintrules.project.release_pins import ABOUT_THE_RELEASE

_MANUAL = regex(r"\.(?:md|rst)$|/README\.(?:txt|adoc)$")
# With the lines that continue it.
_COMMAND = regex(r"(?:ansible-(?:playbook|galaxy)|ANSIBLE|PLAYBOOK)(?:\\\n|\n[ \t]+(?=-)|.)*")
_FILE_NAME = regex(r"(?<![\w-])[\w-]{2,}(?:\.[a-z]\w+)+|(?<=/)[\w-]{4,}(?![\w./-])")
_CODE = regex(r"\{[{%]|^[\s-]*[a-z_.]+:(?!\S)|^\s*\[[\w:-]+\]\s*$")


def is_manual(path: str) -> bool:
    return bool(_MANUAL.search(path)) and {"templates", "files"}.isdisjoint(folders_of(path))


def can_matter(outline: Outline, path: str, old: str, new: str) -> bool:
    if _COMMAND.findall(old) != _COMMAND.findall(new):
        return True
    if any(each.findall(old) != each.findall(new) for each in ABOUT_THE_RELEASE):
        return True
    if _is_used_by_a_task(outline, os.path.basename(path)):
        return True
    if words.clues(old) != words.clues(new):
        return True
    # Above its projects, a manual only shows commands and logins.
    if not is_under(path, outline.roots):
        return False
    lines = set(old.split("\n")) ^ set(new.split("\n"))
    if any(map(_CODE.search, lines)):
        return True
    # It may have told its reader to bring a file that a task needs.
    asked_for = set(_FILE_NAME.findall("\n".join(lines.intersection(old.split("\n")))))
    if any(_is_used_by_a_task(outline, name) for name in asked_for):
        return True
    gone, come = words.words(old) - words.words(new), words.words(new) - words.words(old)
    if any("_" in name and name in outline.values for name in gone | come):
        return True
    if any(gone & words.groups_read(text) for text in outline.texts.values()):
        return True
    read = set[str]().union(*map(words.variables_read, outline.texts.values()))
    # What is said of a name that nothing defines decides whether it is an input.
    return any(
        (name in gone or not outline.defines(name)) and any(outline.readers(name))
        for name in read & words.words("\n".join(lines))
    )


def _is_used_by_a_task(outline: Outline, name: str) -> bool:
    lines = (line for text in outline.texts.values() if name in text for line in text.split("\n"))
    return any(words.names_a_file(line, name) for line in lines)
