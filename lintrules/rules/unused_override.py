from collections.abc import Iterator
from dataclasses import replace

from lintrules.findings.edits import Fix, ReplaceText
from lintrules.findings.finding import Finding, Related, Variable
from lintrules.findings.grading import SOMETIMES, Failure
from lintrules.findings.reporting import finding_in_file
from lintrules.models.overrides import Overrides, Unused
from lintrules.project.near_miss import near_misses
from lintrules.rules.rule import Rule
from lintrules.trace.trace import Trace
from lintrules.variables.definitions import Source

ID = "unused-override"
_CURES = {
    Source.ROLE_VARS: "move the role's value to its defaults",
    Source.PLAY: "move the play's value to group_vars/all",
    Source.INVENTORY: "set it in one of the two places",
}


def check(trace: Trace) -> Iterator[Finding | None]:
    overrides = trace.model(Overrides)
    for unused in overrides.misnamed():
        name, meant, fix = unused.definition.name, unused.other.name, None
        if near_misses(name, [meant]):
            fix = Fix(f"set {meant}", (ReplaceText(unused.definition.at, name, meant),), safe=False)
        message = f"nothing reads '{name}', but '{meant}' is read"
        yield _finding(unused, message, "the name that is read", f"did you mean '{meant}'?", fix)
    for unused in overrides.outranked():
        message = f"this value of '{unused.definition.name}' always loses to another"
        yield _finding(unused, message, "this one wins", _CURES[unused.other.source], None)


def _finding(
    unused: Unused, message: str, other: str, help: str, fix: Fix | None
) -> Finding | None:
    at, name = unused.definition.at, unused.definition.name
    fails = Failure(SOMETIMES)
    if not unused.makes_a_difference:
        fails = fails.as_minor("one of the two values is changed")
    found = finding_in_file(
        ID, at, message, fails, subject=name, label="unused", help=help, fix=fix
    )
    return found and replace(
        found,
        related=(Related(unused.other.at, other),),
        variable=Variable(name, at if at.path else None),
    )


RULE = Rule(
    ID,
    "A value in the inventory never takes effect",
    """
    The run succeeds, with another value than the one that was set. Either nothing in the project
    reads the name, while a like name is read; or it always loses, to the `vars` of the one role or
    playbook that reads it, or to a `group_vars` file that Ansible ranks higher. A name that could
    be put together at run time counts as read. It is a warning, and a note while both names have
    the same value.
    """,
    bad="""
    -- hosts.ini --
    [web]
    web1 listen_prot=8443
    -- site.yml --
    - hosts: web
      roles: [app]
    -- roles/app/defaults/main.yml --
    listen_port: 8080
    -- roles/app/tasks/main.yml --
    - debug: msg={{ listen_port }}
    """,
    good="""
    -- hosts.ini --
    [web]
    web1 listen_port=8443
    -- site.yml --
    - hosts: web
      roles: [app]
    -- roles/app/defaults/main.yml --
    listen_port: 8080
    -- roles/app/tasks/main.yml --
    - debug: msg={{ listen_port }}
    """,
    check=check,
    fixable=True,
)
