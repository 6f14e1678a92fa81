"""What the run has done to each path: who wrote it, and who owns it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lintrules.effects.kinds import Account, Install, Opaque, Write
from lintrules.effects.tables import plain_name
from lintrules.run.machines import Machine
from lintrules.run.trace import Step, Trace
from lintrules.values.unknown import has_holes, known_parts

# Root's on any Linux machine, and there before anything is installed.
SYSTEM_FOLDERS = frozenset(
    """/ /bin /boot /etc /home /lib /lib64 /media /mnt /opt /root /run /sbin /srv /usr /var /usr/bin
    /usr/sbin /usr/lib /usr/lib64 /usr/share /usr/src /usr/local /usr/local/bin /usr/local/sbin
    /usr/local/lib /usr/local/etc /usr/local/share /usr/local/src /var/lib /var/log /var/cache
    /var/run /var/spool /var/opt /var/backups /etc/default /etc/sysconfig /etc/init.d /etc/cron.d
    /etc/cron.daily /etc/cron.hourly /etc/cron.weekly /etc/profile.d /etc/sudoers.d /etc/sysctl.d
    /etc/logrotate.d /etc/security /etc/security/limits.d /etc/ssh /etc/ssl /etc/ssl/certs
    /etc/pam.d /etc/apt /etc/apt/sources.list.d /etc/apt/apt.conf.d /etc/yum.repos.d /etc/modprobe.d
    /etc/ld.so.conf.d /etc/udev/rules.d /etc/systemd /etc/systemd/system /lib/systemd/system
    /usr/lib/systemd/system""".split()
)
TEMPORARY_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")
_COPIES = re.compile(r"\b(?:scp|rsync|sftp|ssh)\b|synchronize")
Event = tuple[Step, Write]


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_temporary(path: str) -> bool:
    return any(is_within(path, folder) for folder in TEMPORARY_FOLDERS)


def parents(path: str) -> Iterator[str]:
    while (parent := posixpath.dirname(path)) not in (path, ""):
        path = parent
        yield path


def writer(step: Step, write: Write) -> str | None:
    """The user who makes the write; None when the files do not say."""
    return write.sudo or (None if write.local else step.outcome.user.name)


@dataclass
class Ownership:
    owner: str | None = None
    group: str | None = None
    mode: str | None = None
    # The step that last chose the owner, and whether it named one.
    step: Step | None = None
    stated: bool = False


class Files:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.at: dict[str, list[Event]] = defaultdict(list)
        # Writes that make this folder on their way to a path below it.
        self.through: dict[str, list[Event]] = defaultdict(list)
        for event in trace.effects(Write):
            self.at[event[1].path].append(event)
            if event[1].makes_parents:
                for parent in parents(event[1].path):
                    if parent not in SYSTEM_FOLDERS:
                        self.through[parent].append(event)
        self._opaque: dict[Opaque, list[Step]] = defaultdict(list)
        for step, opaque in trace.effects(Opaque):
            self._opaque[opaque].append(step)
        self._naming: dict[str, list[Step]] = {}

    @staticmethod
    def before(
        events: list[Event], step: Step, machine: Machine, own: Write | None = None
    ) -> list[Event]:
        """What happened on that machine earlier, or in this step before its own write."""
        found = []
        for event in events:
            other, write = event
            if other.index > step.index or (other is step and write is own):
                break
            if other.machine_of(write).may_be(machine) and step.sees(other):
                found.append(event)
        return found

    def history(
        self, path: str, step: Step, machine: Machine, own: Write | None = None
    ) -> list[Event]:
        """Earlier writes to the path, through it, or over all that lies around it."""
        events = self.before(self.at.get(path, []), step, machine, own)
        events += self.before(self.through.get(path, []), step, machine, own)
        for parent in parents(path):
            above = self.before(self.at.get(parent, []), step, machine, own)
            events += [event for event in above if event[1].recursive]
        return sorted(events, key=lambda event: event[0].index)

    def ownership(self, path: str, step: Step, machine: Machine, own: Write) -> Ownership | None:
        """None when the run has not touched the path."""
        state = Ownership("root") if path in SYSTEM_FOLDERS else None
        for other, write in self.history(path, step, machine, own):
            if write.kind == "remove":
                state = None
            elif state is None and (write.kind != "own" or write.owner):
                made = write.kind == "folder" or write.path != path
                unpacked = (write.recursive and write.kind != "folder") or write.kind == "into"
                maker = writer(other, write) if made or not unpacked else None
                state = Ownership(
                    write.owner or (None if unpacked else maker), write.group, write.mode, other
                )
                state.stated = bool(write.owner)
            elif state and is_within(path, write.path):
                state.group, state.mode = write.group or state.group, write.mode or state.mode
                if write.owner:
                    state.owner, state.step, state.stated = write.owner, other, True
        return state

    def is_behind_a_link(self, path: str, step: Step) -> bool:
        """Such a path lies wherever the link points, which is not followed."""
        around = (self.at.get(each, []) for each in (path, *parents(path)))
        earlier = (e for events in around for e in self.before(events, step, step.machine))
        return any(write.is_link and other is not step for other, write in earlier)

    def named_by_unknown_step(
        self, text: str, step: Step, machine: Machine | None = None, since: int = 0
    ) -> bool:
        """Whether an earlier program that we do not know was given this path or name."""
        if text not in self._naming:
            whole = re.compile(re.escape(text) + r"/?(?![\w./-])")
            naming = (
                s
                for opaque, steps in self._opaque.items()
                if any(text in word and whole.search(word) for word in opaque.words)
                for s in steps
            )
            self._naming[text] = sorted(naming, key=lambda other: other.index)
        earlier = (
            other
            for other in self._naming[text]
            if since <= other.index <= step.index and step.sees(other)
        )
        # Copying tools reach other machines than the one that they run on.
        return any(
            machine is None
            or other.machine.may_be(machine)
            or _COPIES.search(str(other.outcome.arguments) + other.task.module)
            for other in earlier
        )

    def unknown_step_before(self, step: Step) -> bool:
        return self._earlier(self.trace.effects(Opaque), step)

    def install_before(self, step: Step) -> bool:
        return self._earlier(self.trace.effects(Install), step)

    @staticmethod
    def _earlier(
        events: list[tuple[Step, Opaque]] | list[tuple[Step, Install]], step: Step
    ) -> bool:
        for other, _ in events:
            if other.index >= step.index:
                break
            if other.machine.may_be(step.machine) and step.sees(other):
                return True
        return False

    def package_may_supply(self, name: str, step: Step, unknown_too: bool = True) -> bool:
        """Whether a package installed earlier is named like this path or account."""
        tables = self.trace.tables
        words = {word for word in re.split(r"[/_.\s-]+", known_parts(name)) if len(word) > 2}
        words -= {"etc", "var", "lib", "usr", "opt", "log", "srv", "conf", "share", "local"}
        kinds = {tables.service_named(word) for word in words} - {None}
        for other, install in self.trace.effects(Install):
            if other.index < step.index and other.machine.may_be(step.machine) and step.sees(other):
                role = other.context.role
                names = list(install.names)
                # A role's packages are most likely named as it is.
                names += [role.name] if role and any(map(has_holes, names)) else []
                for package in map(plain_name, names):
                    stem = package.partition("-")[0]
                    alike = any(word in package or word.startswith(stem) for word in words)
                    if (
                        alike
                        or (unknown_too and has_holes(package))
                        or tables.service_named(stem) in kinds
                    ):
                        return True
        return False

    def accounts(self, name: str, step: Step) -> list[Account]:
        return [
            account
            for other, account in self.trace.effects(Account)
            if account.name == name
            and other.index <= step.index
            and other.machine.may_be(step.machine)
        ]
