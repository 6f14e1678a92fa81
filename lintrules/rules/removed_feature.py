from functools import partial

from lintrules.findings.refusing import refusals_about
from lintrules.models.refusals.refusal import About
from lintrules.rules.rule import Message, Rule

ID = "removed-feature"

RULE = Rule(
    ID,
    "A run uses what the project's release of ansible-core no longer has",
    """
    A module, a keyword, an argument, a choice, a connection or a way of writing that ansible-core
    has dropped, such as `include`, `sudo` or the `warn` of `command`. It is an error where the
    project's release lacks it, and a note where only a later one does.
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
    check=partial(refusals_about, ID, About.REMOVAL),
    messages=(Message(r"Vars in a \w+ must be specified as a dictionary|plugin has been removed"),),
)
