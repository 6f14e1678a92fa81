from functools import partial

from lintrules.findings.refusing import refusals_about
from lintrules.models.refusals.refusal import About
from lintrules.rules.rule import Message, Rule

ID = "unknown-keyword"

RULE = Rule(
    ID,
    "A play, block or task has a keyword that Ansible does not take there",
    """
    A misspelt keyword; an argument or a second module that stands level with the module; a keyword
    of another place, such as `become` on an include or `loop` on a block or an import; a name that
    no variable may have; and what came with a later release than the project's. Ansible refuses
    the whole file, whatever the task's conditions. On a listed role it takes any key for a
    variable, so a slip there is a warning.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - block:
            - debug: msg=hello
          retries: 3
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - block:
            - debug: msg=hello
              retries: 3
    """,
    check=partial(refusals_about, ID, About.KEYWORD),
    messages=(
        Message(r"is not a valid attribute for a|conflicting action statements"),
        Message(r"You cannot use loops on|duplicate loop in task|Invalid variable name"),
    ),
    fixable=True,
)
