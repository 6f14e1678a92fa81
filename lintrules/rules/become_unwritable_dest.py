import posixpath
import re
from collections.abc import Iterator

from lintrules.effects.kinds import Write
from lintrules.rules.edits import Fix, SetArgument, SetKeyword
from lintrules.rules.finding import Finding, Related
from lintrules.rules.reporting import doubts, finding, note, place_of
from lintrules.rules.rule import Message, Rule
from lintrules.run.files import writer
from lintrules.run.permissions import Permissions, Refusal
from lintrules.run.trace import Step, Trace
from lintrules.values.unknown import show

ID = "become-unwritable-dest"


def check(trace: Trace) -> Iterator[Finding]:
    permissions = trace.model(Permissions)
    for step, write in trace.effects(Write):
        if refusal := permissions.refusal(step, write):
            yield _finding(trace, step, write, refusal)


def _finding(trace: Trace, step: Step, write: Write, refusal: Refusal) -> Finding:
    user, folder = writer(step, write), show(refusal.folder)
    chosen_at = None if write.sudo else step.outcome.user.at
    maker = [refusal.maker] if refusal.maker else []
    assumed = doubts(trace, step, *maker, curable=True) + refusal.assumptions
    return finding(
        ID,
        step,
        place_of(step, "dest", "path"),
        f"{show(user) if user else 'the login user'} may not write in {folder}, {refusal.reason}",
        subject=show(user or ""),
        label=f"writes {show(write.path)}",
        assumptions=assumed,
        related=[
            note(refusal.maker, f"{folder} gets its owner here", "path", "dest")
            if refusal.maker
            else None,
            note(refusal.neighbour, "this write escalates", "dest", "path")
            if refusal.neighbour
            else None,
            Related(chosen_at, "the user is chosen here") if chosen_at else None,
        ],
        ansible_says="Permission denied"
        if write.by_shell
        else f"Destination {folder} not writable",
        help="give the folder to that user, or run this task as root with `become: true`",
        fix=_fix(step, write, refusal),
    )


def _fix(step: Step, write: Write, refusal: Refusal) -> Fix | None:
    user, maker, task = step.outcome.user, refusal.maker, step.task
    if write.sudo:
        return None
    written = step.context.keywords.values.get("become_user")
    ownerless = maker and maker.task.module == "file" and "owner" not in maker.task.arguments
    # A loop would give away the other folders too.
    if maker and ownerless and not maker.task.loop and user.name and _is_plain(user.name):
        same_scope = (
            isinstance(written, str)
            and maker.context.role is step.context.role
            and maker.play is step.play
        )
        owner = str(written) if same_scope and user.escalated else user.name
        edit = SetArgument(maker.task.at, maker.task.module_key, "owner", owner)
        return Fix(
            f"give {posixpath.basename(show(refusal.folder))} to {user.name}", (edit,), safe=False
        )
    keywords = step.context.keywords
    edits = [] if user.escalated else [SetKeyword(task.at, "become", True)]
    if user.escalated and user.at != keywords.places.get("become_user", user.at):
        # A variable chose the user, and outranks any keyword.
        return None
    if user.escalated or written not in (None, "root"):
        edits.append(SetKeyword(task.at, "become_user", "root"))
    return Fix("run this task as root", tuple(edits), safe=False)


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[\w.-]+", name))


RULE = Rule(
    ID,
    "A task writes where its effective user may not",
    """
    The effective user follows Ansible's precedence: variables such as `ansible_become_user`
    outrank keywords, which outrank `ansible.cfg`, and `sudo` inside a command covers that command
    but not its redirects. Owners and modes follow what the run did earlier.

    It is an error when the run itself made the folder for someone else, or the folder is a
    root-owned system one. It is a warning for a sub-folder of one that the run never gives to that
    user. A login user that the files do not name may be root, so such a write draws a warning only
    where neighbouring writes escalate. The setting `login-user` names that user.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      become: true
      tasks:
        - file: path=/opt/shop state=directory
        - copy: content=live dest=/opt/shop/state
          become_user: shop
    """,
    good="""
    -- site.yml --
    - hosts: all
      become: true
      tasks:
        - file: path=/opt/shop state=directory owner=shop
        - copy: content=live dest=/opt/shop/state
          become_user: shop
    """,
    check=check,
    messages=(
        Message(r"not writ(?:e)?able"),
        Message(r"Permission denied(?! \((?:publickey|password))"),
    ),
    fixable=True,
)
