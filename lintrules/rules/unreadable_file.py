from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import SOMETIMES, Failure
from lintrules.findings.reporting import finding_in_file
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.position import Malformed, TooLarge, Unreadable
from lintrules.trace.trace import Trace
from lintrules.values.guards import ALWAYS

ID = "unreadable-file"


def check(trace: Trace) -> Iterator[Finding | None]:
    for problem in trace.project.disk.problems.values():
        if problem.at.path in trace.files and not trace.project.links_out(problem.at.path):
            yield _finding(problem)
    yield from map(_finding, trace.project.refused_by_settings(trace.files))
    inventory = trace.fleet.environment.inventory
    # A recognised file with no hosts is a layer, which is given after the one that has them.
    if inventory.hosts or (trace.other_groups is None and not trace.inventory_guessed):
        for name, at in inventory.undeclared.items():
            yield _finding(Malformed(at, f"the group '{name}' has no [{name}] section"))


def _finding(problem: Unreadable) -> Finding | None:
    is_partial = isinstance(problem, Malformed)
    # Ansible may well read what is past a limit of ours.
    lead = "Ansible cannot use this" if is_partial else "this file cannot be read"
    return finding_in_file(
        ID,
        problem.at,
        f"{lead}: {problem.reason}",
        Failure(SOMETIMES if isinstance(problem, TooLarge) else ALWAYS),
        help="" if is_partial else "nothing in it was checked",
    )


RULE = Rule(
    ID,
    "A file of the run cannot be read",
    """
    The file is not valid YAML, INI or UTF-8, does not hold what its place calls for, or cannot be
    opened. That covers `ansible.cfg` and inventories, plays without hosts, and roles or files that
    import each other. Of a bad inventory Ansible only warns, and then runs on fewer hosts or none.
    A link to what git ignores, to a submodule that is not checked out, or to a checkout beside this
    one, draws no finding.

    The rest of the run is still checked. A file that is only past one of the linter's own limits
    draws a warning.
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
        Message(r"must be a list of plays|Hosts list cannot|A malformed block was encountered"),
        Message(r"recursion loop was detected with the roles|Error reading config file"),
    ),
)
