"""Whether a playbook that has no inventory is meant for one machine at a time."""

import os

from lintrules.lazy_regex import regex
from lintrules.project.project import Project
from lintrules.project.roots import folders_above
from lintrules.project.set_aside import is_an_example

_DEFINES_A_MACHINE = regex(r"\.vm\.define\b")
_REPEATS = regex(r"\.(?:each|times|upto)\w*\b[^\n]*\n(?:.*\n){0,5}?.*\.vm\.define\b")


def is_for_one_machine(project: Project, playbook: str) -> bool:
    """An example shows the simplest use, and Vagrant makes an inventory of its own machines."""
    if is_an_example(project, playbook):
        return True
    folders = (
        each for each in folders_above(os.path.dirname(playbook)) if project.holds(f"{each}/")
    )
    texts = (project.disk.peek(f"{each}/Vagrantfile") for each in folders)
    return any(
        os.path.basename(playbook) in text
        and len(_DEFINES_A_MACHINE.findall(text)) < 2
        and not _REPEATS.search(text)
        for text in texts
    )
