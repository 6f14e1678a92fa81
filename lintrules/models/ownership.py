"""Who a step acts as, and who owns a path at that moment, with which group and mode."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, replace

from lintrules.effects.kinds import Account, Effect, Write
from lintrules.knowledge.tables import PLACES
from lintrules.lazy_regex import regex
from lintrules.models import modes
from lintrules.models.files import Event, Files, is_temporary, is_within, parents
from lintrules.trace.machines import Machine
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import has_holes, named

# Users whom the files do not name. Either may be root.
LOGIN = "the login user"
CALLER = "the caller's user"
UNNAMED = (LOGIN, CALLER)
_FOLDER_MODE, _FILE_MODE = 0o755, 0o644
# What is made in a folder with this mode gets the folder's group.
_SETS_THE_GROUP = regex(r"^0?o?[2367][0-7]{3}$|s")


@dataclass(frozen=True)
class Ownership:
    # None when it cannot be told.
    owner: str | None
    group: str | None = None
    mode: int | None = _FOLDER_MODE
    is_folder: bool = True
    # The step that last chose the owner, and whether it named one.
    step: Step | None = None
    stated: bool = False
    # The step that last set the mode.
    mode_step: Step | None = None
    # What must be assumed for this to be the owner.
    presumed: str = ""


def is_home(path: str) -> bool:
    return path.startswith("/home/") and posixpath.dirname(path) == "/home"


def _on_a_new_host(path: str) -> Ownership | None:
    if path in PLACES.temporary:
        return Ownership("root", mode=modes.STICKY | 0o777)
    if path in PLACES.system or path in PLACES.modes:
        mode = modes.changed(_FOLDER_MODE, PLACES.modes.get(path))
        return Ownership("root", "root", mode, path in PLACES.system)
    if path in PLACES.packaged:
        return Ownership("root", "root", presumed=f"nothing else has changed who owns {path}")
    if is_home(path):
        return Ownership(posixpath.basename(path), presumed="that is the home of its namesake")
    return None


class Owners:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.files = trace.model(Files)
        self._homes: dict[str, list[Event]] = defaultdict(list)
        self._homeless: set[str] = set()
        for step, account in trace.effects(Account):
            home = posixpath.normpath(account.home or f"/home/{account.name}")
            if account.makes_home:
                self._homes[home].append((step, Write(home, "folder", account.name)))
            elif account.makes_home is False:
                self._homeless.add(home)
        self._homeless -= self._homes.keys()

    def is_a_home(self, path: str) -> bool:
        return is_home(path) or path in self._homes

    def is_left_unmade(self, home: str) -> bool:
        return home in self._homeless

    def grants(self) -> set[tuple[str, str]]:
        """Each user with each folder that the run gives to them. "" stands for the login user."""
        homes = (event for events in self._homes.values() for event in events)
        return {
            ("" if has_holes(write.owner) else write.owner, write.path)
            for _, write in (*self.trace.effects(Write), *homes)
            if write.owner
            and write.owner != "root"
            and (write.kind in ("folder", "own") or write.fills)
        }

    def actor(self, step: Step, effect: Effect) -> str | None:
        """None when even the escalation is undecided."""
        user = step.outcome.user
        if effect.local or effect.sudo:
            return effect.sudo or LOGIN
        if self.trace.lone_role and user.certain and not user.escalated:
            return LOGIN if user.opts_out else CALLER
        return (user.name or LOGIN) if user.certain else None

    def of(
        self, path: str, step: Step, machine: Machine, own: Write | None = None
    ) -> Ownership | None:
        """Before the step's `own` write. None when nothing is known to be there."""
        state = None if is_home(path) and self.is_left_unmade(path) else _on_a_new_host(path)
        homes = self.files.before(self._homes.get(path, []), step, machine)
        events = [*self.files.history(path, step, machine, own), *homes]
        for event in sorted(events, key=lambda each: each[0].index):
            other, write = event
            if write.kind == "remove":
                state = None
            elif event in homes:
                # A folder that is there already keeps its owner.
                if state is None or (is_home(path) and state.step is None):
                    state = Ownership(write.owner, step=other, stated=True)
            elif self._cannot_bring(path, other, write):
                continue
            elif state is None or (
                write.kind == "file" and write.path == path and not state.is_folder
            ):
                state = self._made(path, other, write, state)
            elif write.fills and write.kind != "folder" and is_within(path, write.path):
                # The owner goes to what arrives, which may or may not include this path.
                is_moot = write.owner not in (None, state.owner) and path not in PLACES.system
                state = replace(state, owner=None) if is_moot else state
            elif is_within(path, write.path):
                state = _adjusted(state, other, write)
        if state and state.step and state.group == self.actor(state.step, Effect()):
            above = (
                write for folder in parents(path) for _, write in self.files.at.get(folder, ())
            )
            if any(_SETS_THE_GROUP.search(write.mode or "") for write in above):
                return replace(state, group=repr(named("group")))
        return state

    def _cannot_bring(self, path: str, step: Step, write: Write) -> bool:
        """No archive holds a made-up name, and a user's own adds nothing to a folder of root's."""
        if write.fills and PLACES.is_folder(write.path) and is_temporary(path) and has_holes(path):
            return True
        is_roots = write.path in PLACES.system or write.path in PLACES.packaged
        is_inside = write.kind == "into" and write.path != path
        return is_inside and is_roots and self.actor(step, write) not in (None, "root", *UNNAMED)

    def has_a_home_in(self, user: str, folder: str) -> bool:
        homes = (write for events in self._homes.values() for _, write in events)
        return any(each.owner == user and posixpath.dirname(each.path) == folder for each in homes)

    def _made(self, path: str, step: Step, write: Write, old: Ownership | None) -> Ownership | None:
        maker = self.actor(step, write)
        if old and not write.by_shell:
            # A module gives the new file what the old one had.
            return _adjusted(old, step, write)
        is_below = write.path != path and is_within(path, write.path)
        is_folder = write.kind in ("folder", "into") or write.path != path or write.fills
        state = Ownership(maker, maker, _FOLDER_MODE if is_folder else _FILE_MODE, is_folder, step)
        existed = write.kind in ("own", "into") or (
            write.kind == "edit" and not write.makes_parents
        )
        if write.guessed or write.is_link or (existed and not (is_below and write.fills)):
            if not write.owner:
                return replace(state, owner=None) if write.guessed or write.is_link else None
            state = replace(state, group=None, is_folder=True)
            write = replace(write, mode=None) if write.kind == "into" else write
        elif write.keeps_owners and maker == "root":
            arrived = "what arrives there has no other owner at its source"
            state = replace(state, owner=None if write.kind != "into" else maker, presumed=arrived)
        elif is_below and not write.fills:
            state = replace(state, presumed="nothing else has made it")
        # Only `file` hands its owner and mode to the parents that it makes.
        is_above = not is_within(path, write.path)
        if is_above and (write.by_shell or write.kind != "folder"):
            return state if write.by_shell else _adjusted(state, step, replace(write, mode=None))
        return _adjusted(state, step, write)


def _adjusted(state: Ownership, step: Step, write: Write) -> Ownership:
    # A file that is put into a folder takes the owner and mode; the folder keeps its own.
    if state.is_folder and state.step is not step and write.kind == "file" and not write.fills:
        return state
    mode, mode_step = modes.changed(state.mode, write.mode), state.mode_step
    if write.kind == "file" and write.fills:
        mode = state.mode
    elif write.mode and mode is not None:
        mode_step = step
    group = write.group or state.group
    if write.owner:
        return Ownership(write.owner, group, mode, state.is_folder, step, True, mode_step)
    return replace(state, group=group, mode=mode, mode_step=mode_step)
