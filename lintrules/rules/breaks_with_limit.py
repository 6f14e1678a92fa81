from functools import partial

from lintrules.findings.partial_runs import Wording, broken_by, what_is_missed
from lintrules.models.omissions import Omission
from lintrules.project.flags import Flag
from lintrules.remedies.partial_runs import gather_by_delegation
from lintrules.rules.rule import Rule
from lintrules.trace.partial_runs import FACTS
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "breaks-with-limit"


def _word(trace: Trace, omission: Omission) -> Wording:
    fault = omission.broken.fault
    is_named = fault.kind in (Kind.NO_FACT, Kind.NO_HOST_VARIABLE) and fault.detail
    whose = fault.detail if is_named else "other hosts"
    if omission.name == FACTS:
        help = "gather them with `delegate_to` and `delegate_facts`, or set up a fact cache"
    else:
        help = "get it by `delegate_to`, which reaches hosts outside the limit"
    return Wording(
        f"this reads {what_is_missed(omission)} of {whose}, which {omission.flags} leaves out",
        "this runs only for the hosts within the limit",
        help,
        gather_by_delegation(omission),
    )


RULE = Rule(
    ID,
    "A task reads facts or results of hosts that a limit leaves out",
    """
    Under `--limit`, `groups` and `hostvars` still list every host, but the others gather no facts
    and run no task. That goes for `localhost` too. What the inventory gives them is still there,
    as is what a task with `delegate_facts` has set, and what a fact cache holds.

    One finding covers all that a limit breaks in a role, or by leaving out one task. See [partial
    runs](partial-runs.md#levels) for its level.
    """,
    bad="""
    -- hosts.ini --
    [web]
    web1
    web2
    -- deploy.sh --
    ansible-playbook site.yml --limit "$1"
    -- site.yml --
    - hosts: web
      tasks:
        - debug: msg="{{ hostvars[item].ansible_hostname }}"
          loop: "{{ groups['web'] }}"
    """,
    good="""
    -- hosts.ini --
    [web]
    web1
    web2
    -- deploy.sh --
    ansible-playbook site.yml --limit "$1"
    -- site.yml --
    - hosts: web
      tasks:
        - debug: msg="{{ hostvars[item].ansible_hostname }}"
          loop: "{{ ansible_play_hosts }}"
    """,
    check=partial(broken_by, Flag.LIMIT, ID, _word),
    fixable=True,
    is_of_partial_runs=True,
)
