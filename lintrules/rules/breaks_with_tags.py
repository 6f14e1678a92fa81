from functools import partial

from lintrules.findings.partial_runs import Wording, broken_by, what_is_missed
from lintrules.models.omissions import Omission
from lintrules.project.flags import Flag
from lintrules.project.tagging import Tagging
from lintrules.remedies.partial_runs import always_run
from lintrules.rules.rule import Rule
from lintrules.trace.trace import Trace

ID = "breaks-with-tags"


def _word(trace: Trace, omission: Omission) -> Wording:
    maker, tagging = omission.maker, Tagging(trace.project.config, omission.flags)
    tagged = maker.context.tagged
    help = "tag that task `always`, or give it this one's tags"
    if not maker.task.module:
        help = "a play with tags gathers facts only under those; add a `setup` task tagged `always`"
    elif omission.flags.skip_tags and not omission.flags.tags:
        help = "give this task that tag too, or test that the name is defined"
    elif not all(map(tagging.selects, tagged.gates)):
        help = "tag that task `always`, and also the include that leads to it"
    elif tagged.gates:
        help += "; an include hands down only the tags of its `apply`"
    missed = what_is_missed(omission)
    return Wording(
        f"{omission.flags} takes this task, but not the one that gives it {missed}",
        f"left out by {omission.flags}",
        help,
        always_run(trace, omission),
    )


RULE = Rule(
    ID,
    "A tagged task needs a fact, result or variables file from a task without that tag",
    """
    `--tags` and `--skip-tags` leave out the task that sets, registers, loads or gathers what a
    chosen task reads. Imports, blocks, roles and plays hand their tags down. An include does not,
    apart from those of its `apply`, and is followed only if it is chosen itself. A play that has
    tags gathers facts only under those. A handler runs whenever a chosen task notifies it.

    One finding covers all that a choice of tags breaks in a role, or by leaving out one task. See
    [partial runs](partial-runs.md#levels) for its level.
    """,
    bad="""
    -- Makefile --
    config:
    \tansible-playbook site.yml --tags config
    -- site.yml --
    - hosts: all
      tasks:
        - set_fact: workers=4
        - debug: msg="{{ workers }} workers"
          tags: config
    """,
    good="""
    -- Makefile --
    config:
    \tansible-playbook site.yml --tags config
    -- site.yml --
    - hosts: all
      tasks:
        - set_fact: workers=4
          tags: always
        - debug: msg="{{ workers }} workers"
          tags: config
    """,
    check=partial(broken_by, Flag.TAGS, ID, _word),
    fixable=True,
    is_of_partial_runs=True,
)
