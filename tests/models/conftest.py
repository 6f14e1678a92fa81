"""A model is tested through a rule that asks it, which the test file names in `RULE`.

Where no finding shows enough of an answer, `walk` gives a trace to ask the model about.
"""

from textwrap import indent

import pytest
from projects import write
from rules.conftest import INVENTORY, check, filled, split

from lintrules.analysis.checking import traces
from lintrules.project.settings import Settings

__all__ = ["check", "walk"]


@pytest.fixture
def walk(check):
    def trace_of(text):
        """Take the tasks of a play that becomes root on web1, and then other files."""
        tasks, others = split(filled(text, check.row))
        play = "- hosts: web1\n  become: true\n  tasks:\n" + indent(tasks, "    ")
        write(check.folder, f"-- site.yml --\n{play}{others}-- hosts.ini --\n{INVENTORY}")
        return next(traces("site.yml", inventories=["hosts.ini"], settings_at=lambda _: Settings()))

    return trace_of
