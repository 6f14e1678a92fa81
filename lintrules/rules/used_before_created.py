import posixpath
from collections.abc import Iterator

from lintrules.effects.kinds import Account, Write
from lintrules.rules.finding import Finding
from lintrules.rules.reporting import doubts, finding, note, place_of
from lintrules.rules.rule import Message, Rule
from lintrules.run.files import SYSTEM_FOLDERS, TEMPORARY_FOLDERS, Files, is_within, parents
from lintrules.run.trace import Step, Trace
from lintrules.values.unknown import has_holes, show

ID = "used-before-created"
_STOCK_ACCOUNTS = frozenset(
    """root daemon bin sys adm sudo wheel users nobody nogroup staff www-data backup mail shadow
    disk tty video audio syslog operator games""".split()
)


def check(trace: Trace) -> Iterator[Finding]:
    files = trace.model(Files)
    made: dict[tuple[str, str], list[Step]] = {}
    for step, account in trace.effects(Account):
        for kind in {account.kind, *(["group"] if account.has_own_group else [])}:
            made.setdefault((kind, account.name), []).append(step)
    for step, write in trace.effects(Write):
        if step.outcome.ignores or write.optional or write.local or write.kind == "remove":
            continue
        user = step.outcome.user
        for kind, name in (
            ("user", write.owner),
            ("group", write.group),
            ("user", user.name if user.escalated else None),
        ):
            if (kind, name) in made and name:
                yield from _account(files, step, kind, name, made[kind, name])
        if not write.makes_parents and not write.guessed and write.kind != "own":
            yield from _folder(files, step, write)
    for step, account in trace.effects(Account):
        for name in account.groups:
            if ("group", name) in made:
                yield from _account(files, step, "group", name, made["group", name])


def _account(
    files: Files, step: Step, kind: str, name: str, makers: list[Step]
) -> Iterator[Finding]:
    here = [maker for maker in makers if maker.machine.may_be(step.machine)]
    if (
        name in _STOCK_ACCOUNTS
        or has_holes(name)
        or any(maker.index <= step.index for maker in here)
    ):
        return
    # A task that only adds an account to groups shows that it expects the account to be there.
    here = [
        maker
        for maker in here
        if not maker.outcome.arguments.flag("append") and maker.task.module in ("user", "group")
    ]
    later = next(
        (maker for maker in here if maker.machine == step.machine and step.sees(maker)), None
    )
    if later and not files.package_may_supply(name, step, unknown_too=False):
        yield _finding(
            files, step, later, f"the {kind} {name}", f"failed to look up {kind} {name}", "owner"
        )


def _folder(files: Files, step: Step, write: Write) -> Iterator[Finding]:
    folder = write.path if write.kind == "into" else posixpath.dirname(write.path)
    makers = [each for each, event in files.at.get(folder, ()) if event.kind == "folder"]
    if (
        not makers
        or folder in SYSTEM_FOLDERS
        or folder in TEMPORARY_FOLDERS
        or not folder.startswith("/")
    ):
        return
    if has_holes(folder) or files.history(folder, step, step.machine, write):
        return
    later = next(
        (m for m in makers if m.machine == step.machine and m.index > step.index and step.sees(m)),
        None,
    )
    elsewhere = next(
        (
            m
            for m in makers
            if m.play is step.play
            and m.index < step.index
            and step.sees(m)
            and not m.outcome.delegate
        ),
        None,
    )
    if not (later or (elsewhere and not step.outcome.delegate)):
        return
    homes = (
        a.home or f"/home/{a.name}"
        for each, a in files.trace.effects(Account)
        if each.index < step.index
    )
    if any(is_within(home, folder) for home in homes) or files.package_may_supply(
        folder, step, unknown_too=False
    ):
        return
    own = (
        each
        for each in (folder, *parents(folder))
        if each not in SYSTEM_FOLDERS and each not in TEMPORARY_FOLDERS
    )
    if not any(files.named_by_unknown_step(each, step) for each in own) and (
        maker := later or elsewhere
    ):
        yield _finding(
            files,
            step,
            maker,
            f"the folder {show(folder)}",
            f"Destination directory {show(folder)} does not exist",
            "dest",
        )


def _finding(files: Files, step: Step, maker: Step, what: str, says: str, argument: str) -> Finding:
    assumed = doubts(files.trace, step, maker, curable=True)
    later = maker.index > step.index
    if (
        not later
        or files.install_before(step)
        or files.unknown_step_before(step)
        or files.trace.lone_role
    ):
        assumed.append("no package or script has made it")
    return finding(
        ID,
        step,
        place_of(step, argument, "path"),
        f"{what} is needed here, but is made only {'later' if later else 'on other hosts'}",
        subject=what,
        label="fails on a new host",
        assumptions=assumed,
        related=[note(maker, "made here", "path", "name")],
        ansible_says=says,
        help="make it before this task",
    )


RULE = Rule(
    ID,
    "A folder, user or group is needed before the step that makes it",
    """
    Such a playbook works on every host that has seen it before, and fails on a new one. `copy`,
    `template` and `unarchive` do not make the folder that they write in, and `owner`, `group` and
    `become_user` need the account.

    The rule speaks only of what the run itself makes later, or makes only on other hosts of the
    play. It is silent when a package of a like name was installed first, and a warning after any
    other package or script.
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
