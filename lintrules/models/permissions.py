"""What the user of a step may not do: write, read, enter, or administer the machine."""

import posixpath
from dataclasses import dataclass, field
from functools import lru_cache

from lintrules.effects.kinds import Account, Administer, Effect, Need, Read, Service, Write
from lintrules.knowledge.tables import PLACES
from lintrules.models import modes
from lintrules.models.access import Access
from lintrules.models.escalation import Escalation
from lintrules.models.files import SYSTEM_FOLDERS, Files, is_on_no_new_host, is_within, parents
from lintrules.models.ownership import CALLER, UNNAMED, Owners, Ownership, is_home
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.platforms import FAMILIES
from lintrules.values.terms import has_holes, show

WRITE_IN, ENTER = "write in", "enter"
NOT_ROOT = "the login user is not root"
# Nothing in these is given to a login user.
_ALWAYS_ROOTS = ("/etc", "/usr", "/lib", "/boot", "/root")
_WITHOUT_ROOT = FAMILIES["Darwin"] | FAMILIES["Windows"]


@dataclass
class Refusal:
    # Empty for work that only root may do.
    folder: str
    reason: str
    assumptions: list[str] = field(default_factory=list)
    maker: Step | None = None
    neighbour: Step | None = None
    verb: str = WRITE_IN
    # It does not hold if another playbook gives one of these folders to the user.
    unless_given: tuple[str, ...] = ()


@lru_cache(maxsize=1 << 12)
def _is_anyones(path: str) -> bool:
    return any(is_within(path, folder) for folder in PLACES.anyones)


def _is_windows(step: Step) -> bool:
    given = (step.host.inventory.get(name) for name in ("ansible_connection", "ansible_shell_type"))
    is_so = any(each and each.value in ("winrm", "psrp", "powershell", "cmd") for each in given)
    return is_so and not step.outcome.delegate


class Permissions:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.files = trace.model(Files)
        self.owners = trace.model(Owners)
        steps = (step for step, _ in trace.effects(Administer))
        self._administering_as_root = [step for step in steps if step.outcome.user.becomes_root]

    def refusal(self, step: Step, effect: Effect) -> Refusal | None:
        user = self.owners.actor(step, effect)
        if user is None or user in ("root", "0") or has_holes(user) or effect.optional:
            return None
        if _is_windows(step):
            return None
        access = Access(self.trace, step, step.machine_of(effect), user)
        found = None
        if isinstance(effect, Administer):
            found = self._administering(access, effect)
        elif isinstance(effect, Write) and self._is_judged(step, effect.path):
            found = _entering(access, effect.path)
            # The module takes what it cannot see to be gone already.
            if found and effect.kind == "remove" and not effect.by_shell:
                return None
            found = found or self._writing(access, effect)
        elif isinstance(effect, Read) and self._is_judged(step, effect.path):
            found = _entering(access, effect.path) or _reading(access, effect)
        elif isinstance(effect, Need) and self._is_judged(step, effect.name):
            found = _entering(access, f"{effect.name}/.")
        if found is None or self._is_done_already(step, effect):
            return None
        if user in UNNAMED:
            return self._if_escalation_is_expected(access, effect, found)
        if not (effect.sudo or step.outcome.user.escalated) and self._may_prepare_new_hosts(step):
            found.assumptions.append("this playbook is run with that inventory")
        return found

    def _is_judged(self, step: Step, path: str) -> bool:
        if not path.startswith("/") or self.trace.project.holds(path + "/"):
            return False
        return not (_is_anyones(path) or self.files.is_behind_a_link(path, step))

    def _is_done_already(self, step: Step, effect: Effect) -> bool:
        """A module that finds its work done changes nothing, and `creates` skips a command."""
        created = step.outcome.arguments.text("creates") or ""
        made = self.files.before(self.files.at.get(created, []), step, step.machine)
        if any(other.turn < step.turn and write.kind != "remove" for other, write in made):
            return True
        if isinstance(effect, Write) and not effect.by_shell:
            events = self.files.near(self.files.at[effect.path], step.machine_of(effect))
            earlier = [other for other, write in events if write == effect]
        elif isinstance(effect, Administer):
            if self._only_starts_what_runs(step):
                return True
            earlier = self._administering_as_root
        else:
            return False
        return any(
            other.task is step.task
            and other.index < step.index
            and other.outcome.user.becomes_root
            and other.machine.may_be(step.machine)
            for other in earlier
        )

    def _only_starts_what_runs(self, step: Step) -> bool:
        own = [each for each in step.outcome.effects if isinstance(each, Service)]
        reloads = step.outcome.arguments.flag("daemon_reload")
        if reloads or [each.action for each in own] != ["start"]:
            return False
        earlier = [
            effect.action
            for other, effect in self.trace.effects(Service)
            if other.index < step.index and other.host is step.host and effect.name == own[0].name
            if other.outcome.user.becomes_root
        ]
        return bool(earlier) and earlier[-1] != "stop"

    def _may_prepare_new_hosts(self, step: Step) -> bool:
        """Such a play never escalates, as it is run as root before the usual login user exists."""
        at, trace = step.outcome.user.at, self.trace
        if not at or at.path not in trace.fleet.environment.files:
            return False
        makes_users = any(other.play is step.play for other, _ in trace.effects(Account))
        if not (makes_users or trace.inventory_guessed):
            return False
        return not any(s.play is step.play and s.outcome.user.escalated for s in trace.steps)

    def _administering(self, access: Access, effect: Administer) -> Refusal | None:
        step = access.step
        if step.machine == CONTROLLER or self.trace.manuals.is_run_with_become(self.trace.playbook):
            return None
        # Homebrew refuses to run as root, and Windows has none.
        if step.task.module == "package" and step.guard.implies(_WITHOUT_ROOT):
            return None
        accounts = (each.name for each in step.outcome.effects if isinstance(each, Account))
        if (access.user in UNNAMED and step.outcome.delegate) or access.user in accounts:
            return None
        starts = step.outcome.arguments.get("state") == "started"
        is_a_probe = starts and step.outcome.ignores and step.task.register
        if is_a_probe or self._only_asks_for_an_account(step):
            return None
        assumed = ["there is something to change"]
        return Refusal("", "which takes root", assumed, verb=effect.work)

    def _only_asks_for_an_account(self, step: Step) -> bool:
        """It sets nothing, and wants the result or finds what a package has made."""
        arguments = step.outcome.arguments
        if step.task.module not in ("user", "group") or arguments.keys() - {"name", "state"}:
            return False
        name = arguments.text("name") or ""
        is_there = step.task.register or self.files.package_may_supply(name, step, False)
        return bool(is_there) and arguments.get("state") != "absent"

    def _writing(self, access: Access, write: Write) -> Refusal | None:
        own = access.state(write.path, write)
        found = None
        if write.kind != "own" and (place := _place_to_write(access, write, own)):
            found = _refused_in(access, *place)
        # Another playbook may have made the very folder, and given it to the user.
        if found and found.unless_given and write.kind in ("folder", "into"):
            found.unless_given = (write.path, *found.unless_given)
        if not found and own and write.kind in ("file", "edit", "remove") and not own.is_folder:
            found = _replacing(access, write.path, own)
        found = found or _changing_attributes(access, write, own)
        if found and access.user not in UNNAMED:
            if write.guessed:
                found.assumptions.append(f"the module {access.step.task.module} writes its dest")
            if has_holes(posixpath.basename(write.path)) and found.folder in SYSTEM_FOLDERS:
                found.assumptions.append("the unknown part of the path names no sub-folder")
            if write.kind == "remove" and not (own and own.step):
                found.assumptions.append("there is something to remove")
            may_exist = write.kind in ("folder", "stream", "append") and not (own and own.step)
            if may_exist and is_on_no_new_host(access.step):
                return None
            if may_exist and not found.maker and self.files.install_before(access.step):
                found.assumptions.append("no package has made it for that user")
        return found

    def _if_escalation_is_expected(
        self, access: Access, effect: Effect, found: Refusal
    ) -> Refusal | None:
        """The login user may be root; only the project's own habits show that it expects not."""
        step, folder, maker = access.step, found.folder, found.maker
        escalation = self.trace.model(Escalation)
        found.assumptions.append(NOT_ROOT)
        if maker and self.owners.actor(maker, Effect()) == CALLER:
            return found if access.user != CALLER else None
        if access.machine == CONTROLLER:
            return found if self._root_made_it_on_the_controller(maker) else None
        # A file directly in / is most likely meant for a folder whose variable is still empty.
        is_placeholder = folder == "/" and isinstance(effect, Write) and effect.kind != "folder"
        if is_placeholder or not escalation.is_a_habit_around(step):
            return None
        found.neighbour = escalation.neighbour(step, folder or found.verb)
        if maker and maker.outcome.user.escalated:
            return found
        makes_a_top_folder = (
            isinstance(effect, Write) and effect.kind == "folder" and effect.path.count("/") < 3
        )
        is_roots = not folder or PLACES.is_folder(folder) or makes_a_top_folder
        if is_roots or any(is_within(folder, tree) for tree in _ALWAYS_ROOTS):
            found.neighbour = found.neighbour or escalation.neighbour(step)
        if found.verb == WRITE_IN:
            found.reason = "where other tasks become root"
        return found if found.neighbour else None

    def _root_made_it_on_the_controller(self, maker: Step | None) -> bool:
        """Not for a host that is its own controller, where Ansible is often started by root."""
        if not (maker and maker.outcome.user.escalated):
            return False
        if self.trace.manuals.is_run_with_become(self.trace.playbook):
            return False
        return bool(maker.outcome.delegate) or self.trace.fleet.is_implicit(maker.host)


def _whose(state: Ownership) -> str:
    if state.step:
        return f"which this run gives to {show(state.owner)}"
    return f"which belongs to {show(state.owner)}"


def _denial(access: Access, path: str, state: Ownership, bits: int, verb: str) -> Refusal | None:
    assumed = access.denied(path, state, bits)
    if assumed is None:
        return None
    reason = _whose(state)
    if bits != modes.WRITE or state.owner == access.user:
        reason += f" with mode {state.mode:04o}"
    unless_given = () if state.stated else (path,) if state.step else (path, *parents(path))
    maker = state.step or state.mode_step
    return Refusal(path, reason, assumed, maker, verb=verb, unless_given=unless_given)


def _entering(access: Access, path: str) -> Refusal | None:
    for folder in parents(path):
        # Only a mode that was set keeps anyone out.
        if folder in PLACES.modes or any(
            write.mode for _, write in access.files.at.get(folder, ())
        ):
            state = access.state(folder)
            if (
                state
                and state.is_folder
                and (found := _denial(access, folder, state, modes.ENTER, ENTER))
            ):
                return found
    return None


def _reading(access: Access, read: Read) -> Refusal | None:
    path = read.path
    known = path in PLACES.modes or path in access.files.at
    state = access.state(path) if known else None
    if state and (found := _denial(access, path, state, modes.READ, "read")):
        return found
    if not read.moves:
        return None
    folder = posixpath.dirname(path)
    around = access.state(folder)
    found = _denial(access, folder, around, modes.WRITE, "move a file out of") if around else None
    return found or (_replacing(access, path, state) if state else None)


def _place_to_write(
    access: Access, write: Write, own: Ownership | None
) -> tuple[str, Ownership | None] | None:
    """The folder or file that must be writable, with what is known of it."""
    path = write.path
    if write.kind == "folder" and own:
        return (path, own) if write.fills else None
    # The archive's top folder is most likely that home.
    if write.kind == "into" and access.owners.has_a_home_in(access.user, path):
        return None
    if write.kind == "into" or (own and own.is_folder and _is_made_folder(access, path, write)):
        return path, own
    if own and PLACES.is_folder(path) and write.kind != "remove":
        return path, own
    if own and (write.kind in ("stream", "append") or write.in_place):
        return path, own
    folder = posixpath.dirname(path)
    for candidate in parents(path) if write.makes_parents else [folder]:
        state = access.state(candidate, write)
        if state and (state.step or candidate == folder or is_home(candidate)):
            return candidate, state
        is_unmade = is_home(candidate) and access.owners.is_left_unmade(candidate)
        # The login user has a home, whatever a task says of it.
        if is_unmade and write.makes_parents and access.step.outcome.user.escalated:
            return "/home", access.state("/home")
    return folder, None


def _is_made_folder(access: Access, path: str, write: Write) -> bool:
    files, step = access.files, access.step
    earlier = files.before(files.at.get(path, []), step, access.machine, write)
    is_parent = files.before(files.through.get(path, []), step, access.machine, write)
    is_there = is_parent or access.owners.is_a_home(path)
    return write.kind != "remove" and bool(is_there or any(e.kind == "folder" for _, e in earlier))


def _refused_in(access: Access, folder: str, state: Ownership | None) -> Refusal | None:
    if state:
        return _denial(access, folder, state, modes.WRITE, WRITE_IN)
    assumed = access.never_given(folder)
    reason = "which this run never gives to that user"
    return (
        Refusal(folder, reason, assumed, unless_given=(folder, *parents(folder)))
        if assumed
        else None
    )


def _replacing(access: Access, path: str, state: Ownership) -> Refusal | None:
    """In a folder such as /tmp, only a file's owner may replace, move or remove it."""
    around = access.state(posixpath.dirname(path))
    if not (around and (around.mode or 0) & modes.STICKY) or around.owner == access.user:
        return None
    assumed = access.is_anothers(path, state)
    if assumed is None:
        return None
    return Refusal(path, _whose(state), assumed, state.step, verb="move or replace")


def _changing_attributes(access: Access, write: Write, own: Ownership | None) -> Refusal | None:
    path, owner = write.path, write.owner
    if write.kind == "remove" or write.guessed:
        return None
    if (
        owner
        and owner != access.user
        and not has_holes(owner)
        and not (own and own.owner in (owner, None))
    ):
        assumed = access.differs_from(owner)
        if assumed is not None:
            assumed += [] if own and own.step else ["it does not have that owner already"]
            return Refusal(path, f"which only root may give to {owner}", assumed, verb="give away")
    if (
        own
        and own.step
        and write.kind in ("own", "folder")
        and write.mode
        and not has_holes(write.mode)
    ):
        assumed = access.is_anothers(path, own)
        if assumed is not None and modes.changed(own.mode, write.mode) != own.mode:
            return Refusal(path, _whose(own), assumed, own.step, verb="change the mode of")
    return None
