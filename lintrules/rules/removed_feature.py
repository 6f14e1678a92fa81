from collections.abc import Iterator

from lintrules.findings.features import refusal, spelled
from lintrules.findings.finding import Finding
from lintrules.knowledge.releases import Release
from lintrules.models.features import feature_uses
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.upgrades import from_release

ID = "removed-feature"


def check(trace: Trace) -> Iterator[Finding | None]:
    for use in trace.model(feature_uses):
        if use.feature.until:
            gone = Release(2, use.feature.until)
            yield refusal(
                ID,
                trace,
                use,
                from_release(trace.release, gone),
                f"{spelled(use.feature)} is gone from ansible-core {gone}",
                subject=use.feature.name,
                help=use.feature.instead or "leave it out",
            )


RULE = Rule(
    ID,
    "A run uses what the project's release of ansible-core no longer has",
    """
    An argument, a connection or a way of writing that ansible-core has dropped since 2.16. It is an
    error where the project's release lacks it, and a note where only a later one does.
    """,
    bad="""
    -- .lintrules.toml --
    ansible-core = "2.18"
    -- site.yml --
    - hosts: all
      vars:
        - port: 8080
      tasks:
        - debug: msg={{ port }}
    """,
    good="""
    -- .lintrules.toml --
    ansible-core = "2.18"
    -- site.yml --
    - hosts: all
      vars:
        port: 8080
      tasks:
        - debug: msg={{ port }}
    """,
    check=check,
    messages=(Message(r"Vars in a \w+ must be specified as a dictionary"),),
)
