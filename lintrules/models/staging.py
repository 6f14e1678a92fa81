"""Files that one step writes and a later one uses, and the hosts that meet over them."""

import fnmatch
import glob
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, get_args

from lintrules.effects.kinds import Listing, Need, Opaque, Read, Write
from lintrules.knowledge.tables import PLACES
from lintrules.lazy_regex import regex
from lintrules.models.files import (
    SYSTEM_FOLDERS,
    TEMPORARY_FOLDERS,
    Event,
    Files,
    is_temporary,
    is_within,
    parents,
)
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import HOLE, has_holes, varies_by_host
from lintrules.variables.hosts import Host

Differs = Literal["yes", "maybe", "no"]
_ABOUT_THE_HOST = ("inventory_hostname", "groups", "in_group", "ansible_play", "hostvars", "...")
_COPIES = regex(r"\b(?:scp|rsync|sftp|ssh|docker|podman|kubectl|mount)\b|synchronize")
_NETWORK_STORAGE = regex(r"(?<![a-z])(?:nfs|efs|cifs|glusterfs|cephfs|lustre|gpfs)|/shared/")
_RUNS_ANSIBLE = regex(r"(?:bridge|bastion|jump_?host|deployer|ansible)\b")
_OWN_IDENTITY = ("inventory_hostname", "ansible_hostname", "ansible_fqdn", "ansible_nodename")


def are_several(steps: list[Step], on_controller: bool = False) -> bool:
    """Whether steps of one turn on one machine come from more than one host at once."""
    first = steps[0]
    if first.once or not first.play.hosts_overlap:
        return False
    if first.host.invented:
        return (on_controller or first.machine.shared) and not _may_be_singled_out(first)
    return len({step.host for step in steps}) > 1


def may_share_a_machine(handover: "Handover") -> bool:
    """With no inventory, hosts that stage a file in a temporary folder may be on one machine."""
    step, (stager, write) = handover.step, handover.here[0]
    if not (step.host.invented and is_temporary(write.path)) or has_holes(write.path):
        return False
    # Hosts that shared a machine could not each have moved their own file aside.
    if any(isinstance(each, Read) and each.moves for each in stager.outcome.effects):
        return False
    return step.play.hosts_overlap and not (step.once or stager.once or step.machine.shared)


def is_generated_elsewhere(stager: Step, write: Write) -> bool:
    """With no inventory, the host that generates it may be the controller itself."""
    return is_generated(stager, write) and not stager.host.invented


def is_named_as_the_controller(step: Step) -> bool:
    """Ansible is often run on such a machine, which the inventory lists like any other."""
    return not step.play.many and bool(_RUNS_ANSIBLE.match(step.host.name))


def may_differ_by_host(trace: Trace, step: Step, path: str) -> bool:
    """A caller's variable, or an unknown item, may well do so. A result that is shared does not."""
    is_a_pattern = step.host.invented or trace.inventory_guessed
    return is_a_pattern and any("@" not in key for key in HOLE.findall(path))


def _may_be_singled_out(step: Step) -> bool:
    return any(choice.subject.startswith(_ABOUT_THE_HOST) for choice in step.guard.choices)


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
    # When there are none: the writes on other machines, or for other hosts.
    elsewhere: list[Event]
    differs: Differs = "no"

    @property
    def can_be_spoiled(self) -> bool:
        """Whether another host's write or move would change what the reader gets."""
        if not self.here or self.read.moves:
            return bool(self.here)
        # Where each host writes its own content under a condition, that usually picks one of them.
        picked = not self.step.guard.usually.implies(self.here[0][0].outcome.guard.usually)
        return self.differs != "no" and not picked

    @property
    def is_from_the_first_host(self) -> bool:
        """One host staged the file on a machine that all share, and each host takes it."""
        if not self.here or self.step.once or not self.step.play.many:
            return False
        stager, write = self.here[0]
        return stager.once and stager.play is self.step.play and stager.machine_of(write).shared


class Handovers:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.files = trace.model(Files)
        # What a listing found stands for a write: it shows the file on that machine.
        self._listed: dict[str, list[Event]] = defaultdict(list)
        for step, listing in trace.effects(Listing):
            self._listed[listing.found].append((step, Write(listing.found, "append")))
        # What `run_once` steps would have written for the other hosts.
        self._withheld: dict[tuple[str, Host], list[Event]] = defaultdict(list)
        for conflict in trace.once_conflicts:
            for write in (e for outcome in conflict.other_outcomes for e in outcome.effects):
                if isinstance(write, Write) and conflict.step.outcome.effects:
                    self._withheld[write.path, conflict.other].append((conflict.step, write))
        self._writes_by_other_names = cache(self._find_writes_by_other_names)
        reads = [*trace.effects(Read), *self._arguments_of_unknown_programs()]
        reads += self._working_folders()
        found = (self._handover(step, read) for step, read in reads if not read.optional)
        self.all = [handover for handover in found if handover]

    def is_scratch(self, path: str) -> bool:
        """A temporary folder, or the project's own, wherever the project is checked out."""
        return is_temporary(path) or self.trace.project.holds(path)

    def _arguments_of_unknown_programs(self) -> Iterator[tuple[Step, Read]]:
        """A program that is given a file which the run has rendered or fetched will read it."""
        for step, opaque in self.trace.effects(Opaque):
            for word in opaque.words[1:] if step.task.module in ("command", "shell") else ():
                events = self.files.at.get(path := word.rpartition("=")[2])
                if events and self.is_scratch(path) and not _copies_between_machines(step):
                    if all(w.kind != "folder" and not w.by_shell for _, w in events):
                        yield step, Read(path, guessed=True, optional=opaque.optional)

    def _working_folders(self) -> Iterator[tuple[Step, Read]]:
        """Those that a clone or an archive fills, and that nothing else makes."""
        for step, need in self.trace.effects(Need):
            events = [
                write for _, write in self.files.at.get(need.name, ()) if write.kind != "remove"
            ]
            if events and all(write.fills for write in events) and self.is_scratch(need.name):
                if need.name not in TEMPORARY_FOLDERS:
                    yield step, Read(need.name, optional=need.optional)

    def _staged(self, step: Step, read: Read) -> list[Event]:
        """The earlier writes that bring what is read: to it, into it, or of a tree around it."""

        def earlier(events: Iterable[Event]) -> list[Event]:
            return [
                (other, write)
                for other, write in events
                if other.turn < step.turn and _brings_content(write) and step.sees(other)
            ]

        files, path = self.files, read.path
        found = earlier(files.matching(path)) or earlier(self._listed.get(path, ()))
        if not PLACES.is_folder(path) and path != ".":
            found += earlier(files.below.get(path, ()))
        folders = (folder for folder in parents(path) if not PLACES.is_folder(folder))
        trees = (e for folder in folders for e in files.at.get(folder, ()) if e[1].fills)
        found = found or earlier(trees) or earlier(self._unpacked_in_a_common_folder(path))
        return sorted(found, key=lambda event: event[0].index)

    def _unpacked_in_a_common_folder(self, path: str) -> Iterator[Event]:
        """Of all that lies in /tmp or /opt, an archive brings what is named as it is."""
        for inner in (path, *parents(path)):
            folder, name = posixpath.split(inner)
            may_be_inside = PLACES.is_folder(folder) and name and inner not in self.files.at
            for other, write in self.files.at.get(folder, ()) if may_be_inside else ():
                if write.kind != "into":
                    continue
                archives = [e.path for e in other.outcome.effects if isinstance(e, Read)]
                archives.append(other.outcome.arguments.text("src") or "")
                names = {
                    _first_word(posixpath.basename(each)) for each in archives if each != inner
                }
                if _first_word(name) in names:
                    yield other, write

    def _handover(self, step: Step, read: Read) -> Handover | None:
        machine = step.machine_of(read)
        written = self._staged(step, read)
        if not (read.path.startswith("/") or HOLE.match(read.path)):
            written = [event for event in written if _starts_from_one_folder(event, step, read)]
        here = [
            event
            for event in written
            if event[0].machine_of(event[1]).may_be(machine)
            and not _is_for_others(event, step, read)
        ]
        # An edit needs the file as much as a read does.
        only_edited = all(write.kind == "edit" and not write.makes_parents for _, write in here)
        made = [event for event in written if event[1].kind != "edit"]
        if only_edited and made and self.is_scratch(read.path):
            here, written = [], made
        if here:
            return self._on_one_machine(step, read, here)
        withheld = self._withheld.get((read.path, step.host), ())
        written = written or [e for e in withheld if e[0].turn < step.turn and step.sees(e[0])]
        if not written or self._could_be_there(step, read, written):
            return None
        return Handover(step, read, [], written)

    def _on_one_machine(self, step: Step, read: Read, events: list[Event]) -> Handover | None:
        machine = step.machine_of(read)
        last_turn = {write.path: other.turn for other, write in events}
        by_path: dict[str, list[Event]] = defaultdict(list)
        for other, write in events:
            if other.machine_of(write) == machine and other.turn == last_turn[write.path]:
                by_path[write.path].append((other, write))
        handovers = (
            Handover(step, read, last, [], self._differs(last))
            for last in by_path.values()
            if _replace_each_other(last)
        )
        return min(handovers, key=lambda each: get_args(Differs).index(each.differs), default=None)

    def _differs(self, events: list[Event]) -> Differs:
        stager, write = events[0]
        if stager.once:
            would_write = (
                e for host in stager.play.hosts for e in self._withheld.get((write.path, host), ())
            )
            events = [*events, *(e for e in would_write if e[0].task is stager.task)]
        # A key that is made only if there is none is meant for all of them.
        if is_generated(stager, write) and stager.outcome.arguments.get("creates"):
            return "no"
        if stager.task.module != "fetch":
            # Files of the project, or addresses, that differ by host have their own content.
            sources = {each.outcome.arguments.text("src", "url") for each, _ in events}
            is_unseen = not any(each.content for _, each in events) and stager.task.loop is None
            return "yes" if is_unseen and len(sources) > 1 else contents_differ(events)
        copied = {e.path for step, _ in events for e in step.outcome.effects if isinstance(e, Read)}
        is_one_file = stager.machine.shared and len(copied) == 1 and not varies_by_host(min(copied))
        if stager.once or (is_one_file and len({step.machine for step, _ in events}) == 1):
            return "no"
        originals = [e for path in copied for e in self.files.at.get(path, ()) if not e[1].local]
        if originals and is_generated(*originals[-1]) and not originals[-1][0].once:
            return "yes"
        return contents_differ(originals) if any(w.content for _, w in originals) else "maybe"

    def _could_be_there(self, step: Step, read: Read, written: list[Event]) -> bool:
        machine, files, project = step.machine_of(read), self.files, self.trace.project
        if machine == CONTROLLER and project.holds(read.path) and project.disk.exists(read.path):
            return True
        around = [folder for folder in parents(read.path) if folder not in SYSTEM_FOLDERS]
        filled = (
            write
            for folder in around
            for other, write in files.before(files.at.get(folder, []), step, machine)
            if other.turn < step.turn and not _is_for_others((other, write), step, read)
        )
        if any(write.fills or write.kind in ("file", "stream") for write in filled):
            return True
        if self._may_have_been_brought(step, read, written[0][0]):
            return True
        # It was brought over from the very path that is read now.
        for other, _ in written:
            for source in other.outcome.effects:
                if isinstance(source, Read) and other.machine_of(source) == machine:
                    if is_within(read.path, source.path):
                        return True
        names = [read.path, *(f for f in around if f not in TEMPORARY_FOLDERS)]
        stagers = {other for other, _ in written}
        return any(
            _copies_between_machines(other)
            or (other.machine.may_be(machine) and other not in stagers)
            for name in names
            for other in files.unknown_steps_naming(name, step)
            if other.task is not step.task
        )

    def _may_have_been_brought(self, step: Step, read: Read, stager: Step) -> bool:
        """Since it was staged: under a name that is not known, or packed."""
        for other, write in self._writes_by_other_names(read.path):
            between = stager.turn < other.turn < step.turn and _brings_content(write)
            if between and other.machine_of(write).may_be(step.machine_of(read)):
                return True
        return False

    def _find_writes_by_other_names(self, path: str) -> list[Event]:
        found = []
        for written, events in self.files.at.items():
            could_be = has_holes(written) and fnmatch.fnmatchcase(
                path, "*".join(map(glob.escape, HOLE.split(written)[::2]))
            )
            if written != path and (could_be or written.startswith(path + ".")):
                found += events
        return found

    def readers_beside(self, handover: Handover) -> list[Step]:
        """The steps that take this file at the same moment, on the same machine."""
        step = handover.step
        alike = (each.step for each in self.all if each.read == handover.read)
        return [
            other for other in alike if (other.turn, other.machine) == (step.turn, step.machine)
        ]

    def is_only_made_by_the_run(self, handover: Handover) -> bool:
        """Whether a new host, a package or a shared mount would not have the file as well."""
        read, (stager, write) = handover.read, handover.elsewhere[-1]
        is_shipped = read.path.startswith(("/usr/share/", "/usr/lib/", "/lib/"))
        if self.is_scratch(read.path) or (read.path in self._listed and not is_shipped):
            return True
        places = [*PLACES.shared, *PLACES.anyones, "/etc/ssh", "/usr", "/lib"]
        # What a program generates there is no file that the system ships.
        places += [] if is_generated(stager, write) else ["/etc", "/root"]
        if write.fills and not PLACES.is_folder(write.path):
            places.remove("/usr")
        if not read.path.startswith("/") or any(is_within(read.path, each) for each in places):
            return False
        is_new = write.fills or write.kind in ("file", "stream")
        # Whoever runs Ansible has keys and settings of their own in a home.
        in_a_home = read.path.startswith(("/home/", "/root/")) and "/." in read.path
        is_new = is_new and not (write.guessed or in_a_home)
        step = handover.step
        if CONTROLLER not in (step.machine_of(read), stager.machine_of(write)):
            mounts = _NETWORK_STORAGE.search(read.path) or self.trace.vocabulary.mentions(
                _NETWORK_STORAGE
            )
            is_new = is_new and not (mounts or self.files.unknown_step_before(step))
        return is_new and not self.files.package_may_supply(read.path, step)


def _replace_each_other(events: list[Event]) -> bool:
    """Edits do if they look for the same line; otherwise each host adds its own."""
    if all(write.kind in ("file", "stream") for _, write in events):
        return True
    pattern, *others = {write.pattern if write.kind == "edit" else "" for _, write in events}
    return (
        bool(pattern) and not others and not varies_by_host(pattern) and not events[0][1].by_shell
    )


def is_generated(step: Step, write: Write) -> bool:
    """Made on the spot, as a key is, rather than brought there."""
    return write.generated or (write.by_shell and step.outcome.is_opaque)


@lru_cache(maxsize=1 << 12)
def _first_word(name: str) -> str:
    return re.split(r"[-_.]", name)[0] or name


def _brings_content(write: Write) -> bool:
    return write.fills or write.kind not in ("own", "remove", "folder")


def _copies_between_machines(step: Step) -> bool:
    return bool(_COPIES.search(str(step.outcome.arguments) + step.task.module))


def _starts_from_one_folder(event: Event, step: Step, read: Read) -> bool:
    """For a path that starts at a home or a working folder."""
    other, write = event
    there, here = other.machine_of(write), step.machine_of(read)
    if there != here:
        # The controller looks for a relative path in the project.
        return read.path.startswith("~") or here != CONTROLLER
    return here == CONTROLLER or other.outcome.user.name == step.outcome.user.name


def _is_for_others(event: Event, step: Step, read: Read) -> bool:
    """One invented host stands for all, but only some of them made this write."""
    other, write = event
    if not (step.host.invented and step.play.many and other.play is step.play) or step.once:
        return False
    if not other.guard.usually.implies(step.guard.usually):
        return False
    shared = other.machine_of(write).shared or step.machine_of(read).shared
    if other.once:
        return not shared or any(key.startswith(_OWN_IDENTITY) for key in HOLE.findall(write.path))
    return picks_hosts(other, step) and not shared


def picks_hosts(stager: Step, reader: Step) -> bool:
    """Whether the stager runs only on one host or group of those that read."""
    needs = stager.guard.needs - reader.guard.needs
    return any(
        choice.subject.startswith(("in_group.", "inventory_hostname")) for choice, _ in needs
    )
