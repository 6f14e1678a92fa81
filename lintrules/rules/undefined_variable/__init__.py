from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.rules.rule import Message, Rule
from lintrules.rules.undefined_variable import keys, names
from lintrules.rules.undefined_variable.identity import ID
from lintrules.trace.trace import Trace


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from names.check(trace)
    yield from keys.check(trace)


RULE = Rule(
    ID,
    "No definition reaches the place where a variable is read",
    """
    It is an error when this run loads a definition for another host, role or play but none for this
    read; when only another environment's inventory has one; or when a known mapping, a result, a
    fact or another host's `hostvars` lacks the key. It is a warning when some platform or switch
    skips the task that defines the name; when the name is defined nowhere but nearly matches one
    that is; or when its role lacks it and defines another that nothing reads, as after a rename. A
    misspelt name or key is found in a branch that no run takes, too.

    It is a note when a loop that finds nothing leaves the name unset, when what could not be
    followed may allow for its lack, or when another run defines it and a manual names it. So it is
    when a lone role's caller, or an inventory that the project does not hold, may give what a
    skipped task would have set.

    Any other name that is defined nowhere is taken for an input, from `-e`, a vault or a caller; so
    is one in `argument_specs`, one that the project asserts or tests to be defined, and one that
    its scripts, Packer, Terraform or Vagrant pass. The summary lists inputs once. A default that a
    `fail` or `assert` refuses is unknown from there on. An encrypted file, or a file of secrets
    that git ignores, may define a name that looks like a secret, and an absent role one with its
    prefix.
    """,
    bad="""
    -- hosts.ini --
    [web]
    web1
    [db]
    db1 db_port=5433
    -- site.yml --
    - hosts: web
      tasks:
        - debug: msg="port {{ db_port }}"
    """,
    good="""
    -- hosts.ini --
    [web]
    web1
    [db]
    db1 db_port=5433
    -- site.yml --
    - hosts: web
      tasks:
        - debug: msg="port {{ hostvars['db1'].db_port }}"
    """,
    check=check,
    messages=(Message(r"is undefined|has no attribute|undefined variable", weak=True),),
    fixable=True,
)
