from functools import partial

from lintrules.findings.refusing import refusals_about
from lintrules.models.refusals.refusal import About
from lintrules.rules.rule import Message, Rule

ID = "unknown-module"

RULE = Rule(
    ID,
    "A task names a module that Ansible cannot find, or names none",
    """
    Ansible refuses the whole file, whatever the task's conditions. A short name is looked for in
    the `collections` that the play or role lists, in each `library`, and in ansible-core with the
    names that it still sends to collections. It is an error when the name is nearly that of a
    module, or is missing from a collection that is there. Any other short name draws a warning,
    unless something that is absent could bring it. A name in an absent collection is not checked.
    Where the play or role lists such a collection, a short name is a note unless only its letters
    are swapped.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - ansible.builtin.lineinfle: path=/tmp/motd line=welcome create=true
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - ansible.builtin.lineinfile: path=/tmp/motd line=welcome create=true
    """,
    check=partial(refusals_about, ID, About.MODULE),
    messages=(
        Message(r"couldn't resolve module/action|no module/action detected"),
        Message(
            r"Cannot resolve '\S+' to an action or module|not found in configured module paths"
        ),
    ),
    fixable=True,
)
