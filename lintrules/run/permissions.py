"""Whether the user of a step may make its writes."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property

from lintrules.effects.kinds import Account, Opaque, Write
from lintrules.project.tasks import Task
from lintrules.run.files import (
    SYSTEM_FOLDERS,
    Files,
    Ownership,
    is_temporary,
    is_within,
    parents,
    writer,
)
from lintrules.run.machines import CONTROLLER
from lintrules.run.trace import Step, Trace
from lintrules.values.unknown import has_holes, show

# Sub-folders of these are usually root's; those of /home and /mnt are anyone's.
_ROOTS_TREES = ("/etc", "/usr", "/opt", "/srv", "/var", "/lib", "/boot", "/root", "/run")
_ANYONES = (
    "/run/user",
    "/run/lock",
    "/var/lock",
    "/var/run/user",
    "/var/crash",
    "/dev",
    "/proc",
    "/sys",
)
_SERVED = ("/var/www", "/srv/www")


@dataclass
class Refusal:
    folder: str
    reason: str
    assumptions: list[str] = field(default_factory=list)
    maker: Step | None = None
    neighbour: Step | None = None


def _lets_write(mode: str | None, who: str) -> bool:
    """`who` is "g" or "o". An unknown mode may."""
    if mode is None:
        return False
    if re.fullmatch(r"(?:0o)?[0-7]{3,5}", mode):
        return bool(int(mode[-2 if who == "g" else -1]) & 2)
    return has_holes(mode) or bool(
        re.search(rf"(?:^|,)(?:[ugo]*[a{who}][ugo]*)?[+=][rxXst]*w", mode)
    )


class Permissions:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.files = trace.model(Files)

    def refusal(self, step: Step, write: Write) -> Refusal | None:
        user = writer(step, write)
        if user in ("root", "0") or write.kind == "own" or write.local or write.optional:
            return None
        if not (write.sudo or step.outcome.user.certain) or (user and has_holes(user)):
            return None
        if not write.path.startswith("/") or any(is_within(write.path, each) for each in _ANYONES):
            return None
        # A role's caller may escalate for it, whoever logs in.
        as_login = not (write.sudo or step.outcome.user.escalated)
        if (as_login and self.trace.lone_role) or (user is None and not self._escalates_by_habit):
            return None
        if self.files.is_behind_a_link(write.path, step):
            return None
        deciding = self._deciding_folder(step, write)
        if deciding is None:
            return None
        folder, state = deciding
        # An owner and a mode that the run sets replace whatever a program did before.
        since = state.step.index if state and state.step and state.stated and state.mode else 0
        if any(
            self.files.named_by_unknown_step(each, step, since=since)
            for each in (folder, *parents(folder))
            if each not in SYSTEM_FOLDERS and not is_temporary(each)
        ):
            return None
        refusal = (
            self._named(step, user, folder, state) if user else self._unnamed(step, folder, state)
        )
        if refusal and user:
            if as_login and self._may_prepare_new_hosts(step):
                refusal.assumptions.append("this playbook is run with that inventory")
            if write.guessed:
                refusal.assumptions.append(f"the module {step.task.module} writes its dest")
            if has_holes(posixpath.basename(write.path)) and folder in SYSTEM_FOLDERS:
                refusal.assumptions.append("the unknown part of the path names no sub-folder")
            if write.kind == "remove":
                refusal.assumptions.append("there is something to remove")
            if write.kind in ("folder", "stream", "append") and self.files.install_before(step):
                refusal.assumptions.append("no package has made it for that user")
        return refusal

    def _may_prepare_new_hosts(self, step: Step) -> bool:
        """Such a play never escalates, as it is run as root before the usual login user exists."""
        at, trace = step.outcome.user.at, self.trace
        if not at or at.path not in trace.fleet.environment.files:
            return False
        makes_users = any(other.play is step.play for other, _ in trace.effects(Account))
        if not (makes_users or trace.inventory_guessed):
            return False
        return not any(s.play is step.play and s.outcome.user.escalated for s in trace.steps)

    def _deciding_folder(self, step: Step, write: Write) -> tuple[str, Ownership | None] | None:
        """The folder that must be writable, with what the run has made of it."""
        path, machine = write.path, step.machine
        own = self.files.ownership(path, step, machine, write)
        history = self.files.before(self.files.at.get(path, []), step, machine, write)
        is_folder = path in SYSTEM_FOLDERS or any(event.kind == "folder" for _, event in history)
        if write.kind == "folder" and own:
            return None
        if write.kind == "into" or (is_folder and write.kind != "remove"):
            return path, own
        if own and write.kind in ("stream", "append"):
            return (path, own) if own.step else None
        folder = posixpath.dirname(path)
        for candidate in parents(path) if write.makes_parents else [folder]:
            state = self.files.ownership(candidate, step, machine, write)
            if state and (state.step or candidate == folder):
                return candidate, state
        return folder, None

    def _named(self, step: Step, user: str, folder: str, state: Ownership | None) -> Refusal | None:
        accounts = self.files.accounts(user, step)
        homes = [f"/home/{user}", *(account.home for account in accounts if account.home)]
        at_home = any(is_within(folder, home) for home in homes)
        if state is None:
            return None if at_home else self._never_given(step, user, folder)
        if (
            state.owner in (None, user)
            or has_holes(state.owner or "")
            or _lets_write(state.mode, "o")
        ):
            return None
        if not state.stated and (
            folder in homes or (state.step and self.files.package_may_supply(folder, state.step))
        ):
            return None
        assumptions = []
        if _lets_write(state.mode, "g"):
            groups = [user, *(group for account in accounts for group in account.groups)]
            if state.group in groups or any(
                has_holes(each or "") for each in (state.group, state.mode, *groups)
            ):
                return None
            if state.group not in (None, "root") and not accounts:
                assumptions.append(f"{user} is not in the group {state.group}")
        if state.step and (state.owner or "").isdecimal():
            assumptions.append(f"{state.owner} is not the uid of {user}")
        if self._unknown_grant(step, user):
            assumptions.append(f"it is not among the unknown paths that {user} is given")
        if state.step and not state.stated and self.files.unknown_step_before(state.step):
            assumptions.append("the folder was not there before")
        reason = (
            f"which this run gives to {show(state.owner)}"
            if state.step
            else "which belongs to root"
        )
        return Refusal(folder, reason, assumptions, state.step)

    def _unknown_grant(self, step: Step, user: str) -> bool:
        return any(
            write.owner == user and has_holes(write.path) and other.index < step.index
            for other, write in self.trace.effects(Write)
        )

    def _never_given(self, step: Step, user: str, folder: str) -> Refusal | None:
        if is_temporary(folder) or not any(is_within(folder, tree) for tree in _ROOTS_TREES):
            return None
        for parent in parents(folder):
            above = self.files.ownership(parent, step, step.machine, Write(""))
            if above and above.step and (above.owner != "root" or _lets_write(above.mode, "g")):
                return None
        named_after = user[:5] in folder and not is_within(folder, "/etc")
        if named_after or folder.startswith(_SERVED) or self.files.package_may_supply(folder, step):
            return None
        return Refusal(
            folder,
            "which this run never gives to that user",
            [f"nothing else has given it to {user}"],
        )

    @cached_property
    def _escalated(self) -> dict[str, list[Step]]:
        """By folder: the steps that become root to write there."""
        found: dict[str, list[Step]] = {}
        for step, write in self.trace.effects(Write):
            if _is_root_by_escalation(step) and write.path.startswith("/") and not write.local:
                found.setdefault(posixpath.dirname(write.path), []).append(step)
        return found

    @cached_property
    def _escalates_by_habit(self) -> bool:
        """A project that seldom escalates is run as root, or with --become."""
        escalates: dict[Task, bool] = {}
        for step, effect in (*self.trace.effects(Write), *self.trace.effects(Opaque)):
            needs_root = not isinstance(effect, Write) or effect.path.startswith(_ROOTS_TREES)
            if needs_root and step.machine != CONTROLLER:
                user = step.outcome.user
                counts = user.escalated or isinstance(effect, Write)
                if counts and not (user.name and not user.escalated):
                    escalates[step.task] = user.escalated or bool(effect.sudo)
        often = any(escalates.values()) and 2 * sum(escalates.values()) >= len(escalates)
        return often and not self.trace.session.vocabulary.is_run_with_become

    def _unnamed(self, step: Step, folder: str, state: Ownership | None) -> Refusal | None:
        """The login user may be root; only the project's own habits show that it expects not."""
        if is_temporary(folder) or not any(is_within(folder, tree) for tree in _ROOTS_TREES):
            return None
        if state and _lets_write(state.mode, "o"):
            return None
        around = (folder, *parents(folder))
        states = (self.files.ownership(each, step, step.machine, Write("")) for each in around)
        nearest = next((each for each in states if each and each.step), None)
        # A folder that is given to someone may be the login user's own.
        given = nearest and (nearest.owner != "root" or nearest.group not in (None, "root"))
        neighbours = [
            each for each in self._escalated.get(folder, ()) if each.machine.may_be(step.machine)
        ]
        if given:
            maker = nearest.step if nearest else None
            neighbours = [
                each
                for each in neighbours
                if each.context.role is step.context.role and each is not maker
            ]
        elif (
            not neighbours
            and step.machine != CONTROLLER
            and (folder in SYSTEM_FOLDERS or is_within(folder, "/etc"))
        ):
            others = (each for each, _ in (*self.trace.effects(Write), *self.trace.effects(Opaque)))
            neighbours = [
                each for each in others if _is_root_by_escalation(each) and each.play is step.play
            ]
        neighbour = min(neighbours, key=lambda other: abs(other.index - step.index), default=None)
        maker = state.step if state and state.step and state.step.outcome.user.escalated else None
        if not (neighbour or (maker and not given)):
            return None
        reason = "where other tasks become root"
        return Refusal(folder, reason, ["the login user is not root"], maker, neighbour)


def _is_root_by_escalation(step: Step) -> bool:
    return step.outcome.user.escalated and step.outcome.user.name == "root"
