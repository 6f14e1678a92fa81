from collections.abc import Iterator

from lintrules.rules.finding import Finding
from lintrules.rules.rule import Message, Rule
from lintrules.run.trace import Trace

ID = "unreadable-file"


def check(trace: Trace) -> Iterator[Finding]:
    for problem in trace.project.disk.problems.values():
        if problem.at.path in trace.files:
            # Ansible may well read what is past a limit of ours.
            ours = "limit" in problem.reason
            yield Finding(
                ID,
                "warning" if ours else "error",
                problem.at,
                f"this file cannot be read: {problem.reason}",
                help="nothing in it was checked",
            )


RULE = Rule(
    ID,
    "A file of the run cannot be read",
    """
    The file is not valid YAML or UTF-8, does not hold what its place calls for, or cannot be
    opened. The rest of the run is still checked. A file that is only past one of the linter's own
    limits draws a warning.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - import_tasks: greet.yml
    -- greet.yml --
    - debug:
        msg: {{ inventory_hostname }} is up
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - import_tasks: greet.yml
    -- greet.yml --
    - debug:
        msg: "{{ inventory_hostname }} is up"
    """,
    check=check,
    messages=(
        Message(r"Syntax Error while loading YAML|YAML parsing failed"),
        Message(r"unable to read either as JSON nor YAML"),
    ),
)
