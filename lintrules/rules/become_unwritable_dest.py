from collections.abc import Iterator
from dataclasses import replace

from lintrules.effects.kinds import Administer, Effect, Need, Read, Write
from lintrules.findings.edits import all_of
from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import Failure
from lintrules.findings.reporting import finding, gravest_first, note, parts_of, place_of, whenever
from lintrules.models.access import RUN_WITH_BECOME
from lintrules.models.escalation import Escalation
from lintrules.models.outside import Outside
from lintrules.models.ownership import LOGIN, UNNAMED, Owners
from lintrules.models.permissions import ENTER, NOT_ROOT, WRITE_IN, Permissions, Refusal
from lintrules.models.unlisted_hosts import has_a_doubtful_login
from lintrules.remedies.privileges import allow_write
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.position import Position
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import show

ID = "become-unwritable-dest"
_ALSO_SHOWN = 8


def check(trace: Trace) -> Iterator[Finding | None]:
    permissions = trace.model(Permissions)
    by_lost_become: dict[tuple[Position, str], list[Finding]] = {}
    refused: set[Step] = set()
    for kind in (Write, Read, Need, Administer):
        for step, effect in trace.effects(kind):
            if step not in refused and (refusal := permissions.refusal(step, effect)):
                refused.add(step)
                found = _finding(trace, step, effect, refusal)
                if not found or step.outcome.user.escalated or effect.sudo or effect.local:
                    yield found
                else:
                    cause = trace.model(Escalation).lost_at(step), found.subject
                    by_lost_become.setdefault(cause, []).append(found)
    for (lost_at, _), findings in by_lost_become.items():
        yield from _as_one(lost_at, findings)


def _as_one(lost_at: Position, findings: list[Finding]) -> Iterator[Finding | None]:
    first = gravest_first(findings)[0]
    others = dict.fromkeys(each.at for each in findings if each.at != first.at)
    if not others:
        yield from findings
        return
    count = len(others) + 1
    related = [Related(lost_at, f"`become: true` is missing here, and {count} tasks need it")]
    related += [Related(at, "this task needs it too") for at in list(others)[:_ALSO_SHOWN]]
    yield replace(
        first,
        covers=str(lost_at),
        folded=parts_of(findings),
        related=(*first.related, *(each for each in related if each.at != first.at)),
        hosts=tuple(dict.fromkeys(host for each in findings for host in each.hosts)),
        help="add `become: true` to the play, role or block that holds these tasks",
        unless_given=first.unless_given
        if len({each.unless_given for each in findings}) == 1
        else None,
        fix=all_of([each.fix for each in findings], "let each of these tasks write"),
    )


def _finding(trace: Trace, step: Step, effect: Effect, refusal: Refusal) -> Finding | None:
    user, folder = trace.model(Owners).actor(step, effect), show(refusal.folder)
    name = "" if user in UNNAMED else show(user)
    chosen_at = None if effect.sudo else step.outcome.user.at
    maker = [refusal.maker] if refusal.maker else []
    write = effect if isinstance(effect, Write) and refusal.verb == WRITE_IN else None
    return finding(
        ID,
        step,
        place_of(step, *(("dest", "path") if isinstance(effect, Write) else ("src",))),
        f"{name or LOGIN} may not {f'{refusal.verb} {folder}'.strip()}, {refusal.reason}",
        subject=name,
        label=_label(effect),
        kin=str(step.task.at),
        # A closed folder stops every task that works below it.
        covers=refusal.folder if refusal.verb == ENTER else "",
        unless_given=(name, refusal.unless_given) if refusal.unless_given else None,
        fails=_with_that_login(
            trace, step, whenever(trace, step, *maker, curable=True).assuming(*refusal.assumptions)
        ),
        related=[
            *(note(each, f"{folder} gets its owner here", "path", "dest") for each in maker),
            note(refusal.neighbour, "this task escalates", "dest", "path")
            if refusal.neighbour
            else None,
            Related(chosen_at, "the user is chosen here") if chosen_at else None,
        ],
        ansible_says=f"Destination {folder} not writable"
        if write and not write.by_shell
        else "Permission denied",
        help=f"give {'the folder' if write else 'it'} to that user, or " * bool(folder)
        + "run this task as root with `become: true`",
        fix=allow_write(trace, step, write, refusal) if write else None,
    )


def _with_that_login(trace: Trace, step: Step, fails: Failure) -> Failure:
    user = step.outcome.user
    # A role that escalates task by task is most often run without it.
    if RUN_WITH_BECOME in fails.assumptions and trace.model(Escalation).neighbour(step):
        return fails.as_minor(RUN_WITH_BECOME)
    if user.escalated and trace.model(Outside).sets_more_with_the_switch(step):
        return fails.as_minor("whoever turns the switch on keeps this user")
    if NOT_ROOT in fails.assumptions and not user.escalated:
        if doubt := trace.model(Escalation).root_may_be_given(step):
            return fails.as_minor(doubt)
    if has_a_doubtful_login(trace, step):
        return fails.as_minor("the playbook is run with this login")
    return fails


def _label(effect: Effect) -> str:
    if isinstance(effect, Read | Write):
        return f"{'reads' if isinstance(effect, Read) else 'writes'} {show(effect.path)}"
    return "needs root" if isinstance(effect, Administer) else "cannot go there"


RULE = Rule(
    ID,
    "A task writes where its effective user may not",
    """
    The effective user follows Ansible's precedence: variables such as `ansible_become_user`
    outrank keywords, which outrank `ansible.cfg`, and `sudo` inside a command covers that command
    but not its redirects. Owners, groups and modes start as on a new host, and follow what the run
    does: its folders, homes, packages and archives. The rule also reports a read of a file that
    another user made private, a folder that may not be entered, and another user's file in `/tmp`.

    It is an error when the run itself made the place for someone else, or it is a root-owned
    system folder. It is a warning for a folder that no checked playbook gives to that user, and
    for packages, services and accounts that are managed without root.

    A login user that the files do not name may be root, so a task that lacks `become` draws a
    warning only where its neighbours escalate. The setting `login-user` names that user. It is a
    note where the login rests on an inventory that may be another playbook's, or that lacks the
    play's hosts. So it is where a manual shows a login as root, a variable decides `become`, or a
    lone role's README or neighbours leave it to the caller. A play, role or block that has lost its
    `become` draws one finding.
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
