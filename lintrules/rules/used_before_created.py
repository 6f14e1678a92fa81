import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from lintrules.effects.kinds import Account, Need, Opaque, Service, Write
from lintrules.findings.finding import Finding
from lintrules.findings.grading import SOMETIMES
from lintrules.findings.reporting import finding, note, place_of, whenever
from lintrules.knowledge.tables import plain_name
from lintrules.models.accounts import account_makers
from lintrules.models.files import (
    Files,
    is_on_no_new_host,
    is_stock_folder,
    is_within,
    parents,
)
from lintrules.models.outside import NOT_PREPARED, Outside
from lintrules.models.ownership import is_home
from lintrules.rules.rule import Message, Rule
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.guards import ALWAYS, Guard
from lintrules.values.terms import has_holes, show

ID = "used-before-created"


def check(trace: Trace) -> Iterator[Finding | None]:
    files, made = trace.model(Files), trace.model(account_makers)
    for step, kind, name in _needed_accounts(trace) if made else ():
        if (kind, name) in made and not step.outcome.ignores:
            yield from _account(files, step, kind, name or "", made[kind, name or ""])
    for step, write in trace.effects(Write):
        harmless = write.optional or write.local or write.guessed or step.outcome.ignores
        if not (harmless or write.makes_parents or write.kind in ("own", "remove")):
            folder = write.path if write.kind == "into" else posixpath.dirname(write.path)
            yield from _folder(files, step, folder, write)
    for step, need in trace.effects(Need):
        if need.kind == "folder" and not step.outcome.ignores:
            yield from _folder(files, step, need.name, None)


def _needed_accounts(trace: Trace) -> Iterator[tuple[Step, str, str | None]]:
    for step, write in trace.effects(Write):
        if not (write.optional or write.local or write.kind == "remove"):
            yield step, "user", write.owner
            yield step, "group", write.group
    for step, effect in (*trace.effects(Write), *trace.effects(Opaque)):
        if step.outcome.user.escalated and not effect.local:
            yield step, "user", step.outcome.user.name
    for step, need in trace.effects(Need):
        yield step, need.kind, need.name
    for step, account in trace.effects(Account):
        yield from ((step, "group", name) for name in account.groups)


def _account(
    files: Files, step: Step, kind: str, name: str, makers: list[Step]
) -> Iterator[Finding | None]:
    here = [maker for maker in makers if maker.machine.may_be(step.machine)]
    if has_holes(name) or any(maker.index <= step.index for maker in here):
        return
    later = next((m for m in here if m.machine == step.machine and step.sees(m)), None)
    if later and not _came_with_its_software(files, name, step):
        what = f"{kind} {name}"
        found = _finding(files, step, later, f"the {what}", f"failed to look up {what}", "owner")
        yield found and replace(found, covers=step.task.at.path)


def _came_with_its_software(files: Files, name: str, step: Step) -> bool:
    """An earlier step has installed a package of a like name, or has found its service there."""
    earlier = takewhile(lambda event: event[0].index < step.index, files.trace.effects(Service))
    services = (effect for _, effect in earlier)
    in_use = any(plain_name(each.name) in re.split(r"[/.]", plain_name(name)) for each in services)
    return in_use or files.package_may_supply(name, step, unknown_too=False)


def _folder(files: Files, step: Step, folder: str, write: Write | None) -> Iterator[Finding | None]:
    # One that hands a whole tree to its owner expects it to be there.
    events = files.at.get(folder, ())
    makers = [each for each, event in events if event.kind == "folder" and not _is_a_sweep(each)]
    if not makers or is_stock_folder(folder):
        return
    if not folder.startswith("/") or has_holes(folder):
        return
    if files.history(folder, step, step.machine, write):
        return
    makers = [maker for maker in makers if step.sees(maker)]
    later = (m for m in makers if m.machine == step.machine and m.index > step.index)
    elsewhere = (
        m
        for m in makers
        if m.shares_its_play(step)
        and m.index < step.index
        and not (m.outcome.delegate or step.outcome.delegate)
    )
    maker = next(later, None) or next(elsewhere, None)
    if maker is None or _may_be_there(files, step, folder):
        return
    removals = (other for other, event in files.at[folder] if event.kind == "remove")
    if not any(step.index < other.index < maker.index for other in removals):
        says = f"Destination directory {show(folder)} does not exist" if write else ""
        # A command may be meant for what an earlier run has left there.
        yield _finding(
            files,
            step,
            maker,
            f"the folder {show(folder)}",
            says,
            "dest",
            ALWAYS if write else SOMETIMES,
        )


def _is_a_sweep(step: Step) -> bool:
    return step.task.module == "file" and step.outcome.arguments.flag("recurse")


def _may_be_there(files: Files, step: Step, folder: str) -> bool:
    project = files.trace.project
    if project.holds(folder) and project.disk.is_folder(folder):
        return True
    accounts = (a for other, a in files.trace.effects(Account) if other.index < step.index)
    if any(is_within(each.home or f"/home/{each.name}", folder) for each in accounts):
        return True
    # An account that the run does not make has its home already.
    made = files.trace.model(account_makers)
    if is_home(folder) and ("user", posixpath.basename(folder)) not in made:
        return True
    around = (folder, *parents(folder))
    own = (each for each in around if not is_stock_folder(each))
    named = any(files.unknown_steps_naming(each, step) for each in own)
    return named or _came_with_its_software(files, folder, step)


def _finding(
    files: Files, step: Step, maker: Step, what: str, says: str, argument: str, when: Guard = ALWAYS
) -> Finding | None:
    later = maker.index > step.index
    fails = whenever(files.trace, step, maker, curable=True).only(when)
    if is_on_no_new_host(step):
        return None
    fails = (
        fails.unless(files.trace.model(Outside).prepares_the_host(step))
        if later
        else fails.assuming(NOT_PREPARED)
    )
    return finding(
        ID,
        step,
        place_of(step, argument, "path"),
        f"{what} is needed here, but is made only {'later' if later else 'on other hosts'}",
        subject=what,
        label="fails on a new host",
        fails=fails,
        related=[note(maker, "made here", "path", "name")],
        ansible_says=says,
        help="make it before this task",
    )


RULE = Rule(
    ID,
    "A folder, user or group is needed before the step that makes it",
    """
    Such a playbook works on every host that has seen it before, and fails on a new one. `copy`,
    `template` and `unarchive` do not make the folder that they write in, nor a command its
    `chdir`, and `owner`, `group` and `become_user` need the account.

    The rule speaks only of what the run itself makes later, or makes only on other hosts of the
    play. It is silent when a package of a like name was installed first, and a warning after any
    other package or script. A task that only gives a tree to its owner, or a key or a password to a
    user, is not taken to make it.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - copy: content=on dest=/etc/ledger/state
        - file: path=/etc/ledger state=directory
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - file: path=/etc/ledger state=directory
        - copy: content=on dest=/etc/ledger/state
    """,
    check=check,
    messages=(
        Message(r"Destination directory .* does not exist|failed to look up (?:user|group)"),
        Message(r"Group \S+ does not exist|must be an existing dir"),
    ),
)
