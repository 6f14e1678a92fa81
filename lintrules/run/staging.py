"""Files that one step writes and a later one uses, and the hosts that meet over them."""

from dataclasses import dataclass
from typing import Literal

from lintrules.effects.kinds import Read
from lintrules.run.files import SYSTEM_FOLDERS, Event, Files, is_temporary, parents
from lintrules.run.trace import Step, Trace
from lintrules.values.unknown import HOLE, leave_doubt, varies_by_host

Differs = Literal["yes", "maybe", "no"]
_ABOUT_THE_HOST = ("inventory_hostname", "groups", "in_group", "ansible_play", "hostvars", "...")
_OWN_IDENTITY = ("inventory_hostname", "ansible_hostname", "ansible_fqdn", "ansible_nodename")


def are_several(steps: list[Step], on_controller: bool = False) -> bool:
    """Whether steps of one turn on one machine come from more than one host at once."""
    first = steps[0]
    if first.once or not first.play.hosts_overlap:
        return False
    if first.host.invented:
        return (on_controller or first.machine.shared) and not _may_be_singled_out(first)
    return len({step.host for step in steps}) > 1


def _may_be_singled_out(step: Step) -> bool:
    return any(key.startswith(_ABOUT_THE_HOST) for key, _ in step.claims)


def contents_differ(events: list[Event]) -> Differs:
    contents = {(write.content or "") + write.pattern for _, write in events}
    texts = [text for text in contents if text]
    holes = (key for text in texts for key in HOLE.findall(text))
    if len({HOLE.sub("", text) for text in texts}) > 1 or any(
        k.startswith(_OWN_IDENTITY) for k in holes
    ):
        return "yes"
    return "maybe" if len(texts) > 1 or any(map(varies_by_host, texts)) else "no"


@dataclass
class Handover:
    step: Step
    read: Read
    # The writes of the last turn that wrote the file on the reader's machine.
    here: list[Event]
    # When there are none: the writes on other machines.
    elsewhere: list[Event]
    differs: Differs = "no"

    @property
    def can_be_spoiled(self) -> bool:
        """Whether another host's write or move would change what the reader gets."""
        if not self.here or self.read.moves:
            return bool(self.here)
        # Where each host writes its own content under a condition, that usually picks one of them.
        picked = leave_doubt(self.here[0][0].outcome.claims - self.step.claims)
        return self.differs != "no" and not picked


class Handovers:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.files = trace.model(Files)
        found = (self._handover(step, read) for step, read in trace.effects(Read))
        self.all = [handover for handover in found if handover]

    def _handover(self, step: Step, read: Read) -> Handover | None:
        written = [
            (other, write)
            for other, write in self.files.at.get(read.path, ())
            if other.turn < step.turn and write.kind not in ("own", "remove") and step.sees(other)
        ]
        if not written or read.optional or not (read.path.startswith("/") or HOLE.match(read.path)):
            return None
        machine = step.machine_of(read)
        here = [
            e
            for e in written
            if e[0].machine_of(e[1]).may_be(machine) and not _first_only(e, step, read)
        ]
        if here:
            last = [
                e for e in here if e[0].turn == here[-1][0].turn and e[1].kind in ("file", "stream")
            ]
            last = [e for e in last if e[0].machine_of(e[1]) == machine]
            return Handover(step, read, last, [], self._differs(last)) if last else None
        return None if self._could_be_there(step, read) else Handover(step, read, [], written)

    def _differs(self, events: list[Event]) -> Differs:
        if events[0][0].task.module != "fetch":
            return contents_differ(events)
        sources = {
            e.path for step, _ in events for e in step.outcome.effects if isinstance(e, Read)
        }
        originals = [e for path in sources for e in self.files.at.get(path, ()) if not e[1].local]
        return (
            contents_differ(originals) if any(write.content for _, write in originals) else "maybe"
        )

    def _could_be_there(self, step: Step, read: Read) -> bool:
        if (
            read.local
            and self.trace.project.holds(read.path)
            and self.trace.project.disk.exists(read.path)
        ):
            return True
        machine, files = step.machine_of(read), self.files
        around = [folder for folder in parents(read.path) if folder not in SYSTEM_FOLDERS]
        unpacked = (
            e for folder in around for e in files.before(files.at.get(folder, []), step, machine)
        )
        if any(
            write.recursive or write.kind in ("into", "file", "stream") for _, write in unpacked
        ):
            return True
        names = [
            read.path,
            *(folder for folder in around if not is_temporary(folder) or folder.count("/") > 2),
        ]
        return any(files.named_by_unknown_step(name, step, machine) for name in names)


def _first_only(event: Event, step: Step, read: Read) -> bool:
    """One invented host stands for all, but only the first of them ran a `run_once` step."""
    other, write = event
    own_machines = not (other.machine_of(write).shared or step.machine_of(read).shared)
    alone = other.once and not step.once and not step.undecided and other.play is step.play
    return step.host.invented and step.play.many and own_machines and alone
