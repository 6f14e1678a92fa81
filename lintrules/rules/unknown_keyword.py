from collections.abc import Iterator

from lintrules.findings.features import refusal, spelled
from lintrules.findings.finding import Finding
from lintrules.knowledge.releases import Release
from lintrules.models.features import feature_uses
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.guards import ALWAYS

ID = "unknown-keyword"


def check(trace: Trace) -> Iterator[Finding | None]:
    for use in trace.model(feature_uses):
        if trace.release < (first := Release(2, use.feature.since)):
            yield refusal(
                ID,
                trace,
                use,
                ALWAYS,
                f"{spelled(use.feature)} needs ansible-core {first}, and this is {trace.release}",
                subject=use.feature.name,
                help=use.feature.instead or "do without it, or upgrade",
            )


RULE = Rule(
    ID,
    "A run uses what the project's release of ansible-core does not have yet",
    """
    A keyword, an option of a role's include or a way of writing that came with a later release
    than the one that the project runs.
    """,
    bad="""
    -- requirements.txt --
    ansible-core==2.17.14
    -- site.yml --
    - hosts: all
      tasks:
        - debug: msg={{ item }}
          loop: [1, 2, 3]
          loop_control:
            break_when: item == 2
    """,
    good="""
    -- requirements.txt --
    ansible-core==2.18.19
    -- site.yml --
    - hosts: all
      tasks:
        - debug: msg={{ item }}
          loop: [1, 2, 3]
          loop_control:
            break_when: item == 2
    """,
    check=check,
    messages=(Message(r"is not a valid attribute for a|Invalid options for i\w+_role"),),
)
