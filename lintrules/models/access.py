"""Whether a path's owner, group and mode keep a user out, and what could have let them in."""

import posixpath

from lintrules.effects.kinds import Account, Need, Write
from lintrules.knowledge.tables import PLACES
from lintrules.models import modes
from lintrules.models.escalation import is_in_roots_tree
from lintrules.models.files import (
    Files,
    is_stock_folder,
    is_temporary,
    is_within,
    parents,
)
from lintrules.models.ownership import CALLER, LOGIN, UNNAMED, Owners, Ownership, is_home
from lintrules.trace.machines import Machine
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import has_holes, show

RUN_WITH_BECOME = "the role is run with `become`"


class Access:
    """For one user at one step. Each answer is what a refusal assumes, or None for no refusal."""

    def __init__(self, trace: Trace, step: Step, machine: Machine, user: str) -> None:
        self.trace = trace
        self.files = trace.model(Files)
        self.owners = trace.model(Owners)
        self.step = step
        self.machine = machine
        self.user = user

    def state(self, path: str, own: Write | None = None) -> Ownership | None:
        return self.owners.of(path, self.step, self.machine, own)

    def denied(self, path: str, state: Ownership, bits: int) -> list[str] | None:
        if state.mode is None:
            return None
        if state.owner == self.user:
            closed = not modes.allows(state.mode, "u", bits) and self.user not in UNNAMED
            return [] if closed and not self._was_opened(path, state) else None
        if modes.allows(state.mode, "o", bits):
            return None
        assumed = self.is_anothers(path, state)
        if assumed is not None and modes.allows(state.mode, "g", bits):
            outside = self._is_outside(state.group)
            return None if outside is None else assumed + outside
        return assumed

    def is_anothers(self, path: str, state: Ownership) -> list[str] | None:
        owner, user, maker = state.owner, self.user, state.step
        if owner in (None, user) or has_holes(owner or "") or self._was_opened(path, state):
            return None
        if not state.stated and self._came_with_a_package(path, maker or self.step):
            return None
        assumed = self.differs_from(owner or "")
        if assumed is None:
            return None
        assumed += [state.presumed] if state.presumed else []
        if self._has_unknown_grant():
            assumed.append(f"it is not among the unknown paths that {user} is given")
        if (
            maker
            and not state.stated
            and not has_holes(path)
            and self.files.unknown_step_before(maker)
        ):
            assumed.append("the folder was not there before")
        return assumed

    def differs_from(self, owner: str) -> list[str] | None:
        user = self.user
        if user in UNNAMED:
            if (owner, user) == (CALLER, LOGIN):
                return [RUN_WITH_BECOME]
            return [] if owner in ("root", "0") or self._is_a_service_account(owner) else None
        if owner in UNNAMED:
            return [f"{owner} is not {user}"]
        return [f"{owner} is not the uid of {user}"] if owner.isdecimal() and owner != "0" else []

    def _is_a_service_account(self, name: str) -> bool:
        """The run makes it, and gives it no key and no group with which to log in and escalate."""
        accounts = self.files.accounts(name, self.step)
        joined = {group for account in accounts for group in account.groups}
        has_key = any(need.name == name for _, need in self.trace.effects(Need))
        made = any(account.kind == "user" and not account.adjusts for account in accounts)
        return made and not has_key and joined.isdisjoint(("sudo", "wheel", "admin"))

    def _groups(self) -> list[str]:
        primary = self.user
        others: list[str] = []
        for other, account in self.trace.effects(Account):
            if account.name == self.user and other.index <= self.step.index:
                if other.machine.may_be(self.machine):
                    if account.replaces_groups and self.step.follows_from(other):
                        others.clear()
                    primary = account.primary_group or primary
                    others += account.groups
        return [primary, *others]

    def _is_outside(self, group: str | None) -> list[str] | None:
        groups = self._groups()
        if group in groups or any(has_holes(each or "") for each in (group, *groups)):
            return None
        if group in ("root", "0"):
            return []
        if self.user in UNNAMED:
            return None
        accounts = self.files.accounts(self.user, self.step)
        made = any(account.replaces_groups or not account.adjusts for account in accounts)
        # The login user was there before the run, with groups of its own.
        made = made and self.step.outcome.user.escalated
        named_later = group and self.files.unknown_steps_naming(group, self.step)
        if made and group and not (named_later or group.isdecimal()):
            return []
        return [f"{self.user} is not in the group {show(group) or 'of the folder'}"]

    def _was_opened(self, path: str, state: Ownership | None) -> bool:
        """Whether a program that we do not know, run by someone else, was given the path."""
        # An owner and a mode that the run sets replace whatever a program did before.
        since = 0
        if state and state.step and state.stated and state.mode_step:
            since = min(state.step.index, state.mode_step.index)
        around = (path, *parents(path))
        return any(
            other.index >= since
            and any(self.owners.actor(other, each) != self.user for each in other.outcome.effects)
            for folder in around
            if not is_stock_folder(folder)
            for other in self.files.unknown_steps_naming(folder, self.step)
        )

    def _came_with_a_package(self, path: str, step: Step) -> bool:
        """A package gives folders to its own account alone."""
        user = self.user
        if any(is_within(path, folder) for folder in PLACES.of_account.get(user, ())):
            return True
        if user in UNNAMED or PLACES.is_folder(path):
            return False
        return self.files.package_may_supply(path, step) and self.files.package_may_supply(
            user, step
        )

    def _has_unknown_grant(self) -> bool:
        return any(
            other.index < self.step.index
            and (
                has_holes(write.path)
                or (write.recursive and self.files.is_behind_a_link(write.path, other))
            )
            for other, write in self.files.given_to.get(self.user, ())
        )

    def never_given(self, folder: str) -> list[str] | None:
        """For a folder that the run has not touched."""
        user = self.user
        if is_temporary(folder) or self._was_opened(folder, None):
            return None
        for parent in parents(folder):
            above = self.state(parent)
            if above and (above.step or is_home(parent)):
                if self.denied(parent, above, modes.WRITE) is None:
                    return None
                break
        else:
            if not is_in_roots_tree(folder):
                return None
        if self._came_with_a_package(folder, self.step) or self._is_its_own(folder):
            return None
        return [f"nothing else has given it to {LOGIN if user in UNNAMED else user}"]

    def _is_its_own(self, folder: str) -> bool:
        """An account that the run does not make has come with a home and folders for its state."""
        accounts = self.files.accounts(self.user, self.step)
        if any(each.home and is_within(folder, each.home) for each in accounts):
            return True
        if any(not account.adjusts for account in accounts):
            return False
        # Large sites keep homes in places such as /home1/0316/NAME.
        if ("/home" in folder or "/users/" in folder) and f"/{self.user}/" in f"{folder}/":
            return True
        if self.trace.tables.service_named(self.user) and not is_within(folder, "/etc"):
            return self.user[:5] in folder
        tops = (
            each for each in (folder, *parents(folder)) if posixpath.dirname(each) in PLACES.state
        )
        return any(self.user[:5] in posixpath.basename(top) for top in tops)
