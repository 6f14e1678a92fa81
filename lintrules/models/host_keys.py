"""What the project says about SSH host keys: in ansible.cfg, variables and container images."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from ipaddress import ip_address

from lintrules.effects.kinds import CheckHostKey, Provision, TrustHostKey, Write
from lintrules.knowledge.tables import PLACES
from lintrules.lazy_regex import regex
from lintrules.models.files import Files, is_within
from lintrules.project.config import TRUE_WORDS
from lintrules.project.discovery import ONLY_WHEN_NAMED
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.project.project import Project
from lintrules.syntax.position import Position
from lintrules.trace.context import PlayRun
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import has_holes, known_parts

_OFF = regex(r"StrictHostKeyChecking[ =]+['\"]?(?:no|off|false)\b", re.I)
_OFF_BY_ENVIRONMENT = regex(r"ANSIBLE_(?:SSH_)?HOST_KEY_CHECKING[ =]+['\"]?(?:false|no|0)\b", re.I)
_POLICY = regex(r"StrictHostKeyChecking|known_?hosts|ssh-keyscan|HOST_KEY_CHECKING", re.I)
_SWITCHES_OFF = regex(r"GIT_SSH|StrictHostKeyChecking |accept_\w*hostkey[:=] *[yt]", re.I)
_RECORDS_KEYS = regex(f"{_SWITCHES_OFF.pattern}|known_?hosts|ssh-keyscan", re.I)
_SSH_VARIABLES = ("ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args")
_CHECKING_VARIABLES = ("ansible_host_key_checking", "ansible_ssh_host_key_checking")
_PRIVATE_DOMAINS = (".local", ".lan", ".home", ".home.arpa", ".internal", ".localdomain", ".test")
_IMAGE_FILE = regex(r"(?:^|\.)(?:Dockerfile|Containerfile)(?:\.|$)")
_LOCAL = regex(r"(?:-c|--connection)[\"',= ]+local\b")


@dataclass(frozen=True)
class Image:
    """A container image whose command runs ansible-playbook."""

    command_at: Position
    has_policy: bool
    off_at: Position | None


def _is_private(address: str) -> bool:
    try:
        return not ip_address(address).is_global
    except ValueError:
        return address.endswith(_PRIVATE_DOMAINS)


def is_for_a_service_account(step: Step) -> bool:
    """Whether it deploys the SSH configuration of one, whose home lies among a program's state."""
    paths = (each.path for each in step.outcome.effects if isinstance(each, Write))
    return any(is_within(path, folder) for path in paths for folder in PLACES.state)


class HostKeys:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.settings = trace.project.config.settings

    @property
    def has_only_private_addresses(self) -> bool:
        """Of those that show their network, as a bare name does not."""
        hosts = self.trace.fleet.hosts.values()
        given = ((host.inventory.get("ansible_host"), host.name) for host in hosts if host.at)
        addresses = [str(definition.value) if definition else name for definition, name in given]
        shown = [each for each in addresses if "." in each and "{" not in each]
        return bool(shown) and all(map(_is_private, shown))

    def switched_off(self) -> list[Position]:
        """The settings that switch checking off for every host."""
        found = [
            value.at
            for (_, key), value in self.settings.items()
            if (key == "host_key_checking" and value.lower() not in TRUE_WORDS)
            or _OFF.search(value)
        ]
        everyone = self.trace.fleet.environment.group_layer(frozenset({"all"}))[0]
        for name, definition in everyone.items():
            unchecked = name in _CHECKING_VARIABLES and str(definition.value).lower() in (
                "false",
                "no",
            )
            if unchecked or (name in _SSH_VARIABLES and _OFF.search(str(definition.value))):
                found.append(definition.at)
        return found + [image.off_at for image in self.images if image.off_at]

    def deployed_off(self) -> list[Step]:
        """The steps that deploy an SSH client configuration which checks no host."""
        found = []
        for step, write in self.trace.effects(Write):
            if write.content and (
                "/ssh_config" in write.path or write.path.endswith(".ssh/config")
            ):
                for_all = write.kind == "file" or write.path.endswith("ssh_config")
                for line in write.content.split("\n"):
                    words = known_parts(line, "?").split()
                    if words[:1] and words[0].lower() in ("host", "match"):
                        for_all = "*" in words[1:]
                    elif for_all and _OFF.match(line.strip()):
                        found.append(step)
        return found

    def unrecorded(self) -> list[tuple[Step, CheckHostKey]]:
        """The SSH connections that hosts make to a server whose key they have not been given."""
        trace = self.trace
        made = [pair for pair in trace.effects(CheckHostKey) if pair[0].machine != CONTROLLER]
        if not made or trace.lone_role:
            return []
        records = [
            (step, write)
            for step, write in trace.effects(Write)
            if re.search(r"known_hosts|ssh[/_]config|/\.ssh$", write.path)
            and (write.kind != "folder" or write.fills)
        ]
        elsewhere = _SWITCHES_OFF if records else _RECORDS_KEYS
        if trace.vocabulary.mentions(elsewhere) or trace.unfollowed:
            return []
        return [
            (step, check)
            for step, check in made
            if not any(self._serves(*record, step, check) for record in records)
            and (records or not check.is_peer or self._is_a_new_account(step))
        ]

    def _serves(self, recorder: Step, write: Write, step: Step, check: CheckHostKey) -> bool:
        if recorder.index > step.index or not recorder.machine.may_be(step.machine):
            return False
        if check.port not in (None, "22") and "ssh-keyscan" in (write.content or ""):
            if not has_holes(write.content or "") and f"{check.port}" not in (write.content or ""):
                return False
        user, home = step.outcome.user.name, re.match(r"/(root)/|/home/([^/]+)/", write.path)
        whose = home and (home[1] or home[2])
        return not (user and whose) or whose == user or has_holes(f"{user}{whose}")

    def _is_a_new_account(self, step: Step) -> bool:
        """Peers that have met before know each other's keys, but a new account knows none."""
        accounts = self.trace.model(Files).accounts(step.outcome.user.name or "", step)
        return any(account.makes_home and not account.adjusts for account in accounts)

    def delegated_to_new_hosts(self) -> list[tuple[Step, Step]]:
        """Each step that is delegated to an address which a provisioning step returned, with it."""
        makers = {
            step.result_key: step for step, _ in self.trace.effects(Provision) if step.task.register
        }
        return [
            (step, maker)
            for step in (self.trace.steps if makers else ())
            for key, maker in makers.items()
            if key in (step.outcome.delegate or "")
        ]

    @cached_property
    def remote_plays(self) -> list[PlayRun]:
        """Those that connect over SSH. How a lone role's hosts are reached is up to its caller."""
        plays = () if self.trace.lone_role else self.trace.plays
        remote = (
            play for play in plays if any(host.name not in LOCAL_NAMES for host in play.hosts)
        )
        return [play for play in remote if play.play.written.get("connection") in (None, "ssh")]

    @cached_property
    def has_policy(self) -> bool:
        trace = self.trace
        in_config = trace.project.config.get("host_key_checking") is not None or any(
            map(_POLICY.search, self.settings.values())
        )
        hosts = trace.fleet.hosts.values()
        layers = (trace.defined, *(host.from_add_host for host in hosts))
        names = (*_SSH_VARIABLES, *_CHECKING_VARIABLES)
        in_variables = any(name in layer for layer in layers for name in names)
        writes = (
            f"{write.path} {write.content}"
            for _, write in trace.effects(Write)
            if "ssh" in write.path and (write.content or write.kind != "edit")
        )
        return (
            in_config
            or in_variables
            or bool(trace.effects(TrustHostKey))
            or any(map(_POLICY.search, writes))
        )

    @cached_property
    def images(self) -> list[Image]:
        images = self.trace.project.built(_images)
        self.trace.files.update(image.command_at.path for image in images)
        return images


def _images(project: Project) -> list[Image]:
    paths = (path for path in project.files if _IMAGE_FILE.search(os.path.basename(path)))
    used = [p for p in paths if ONLY_WHEN_NAMED.isdisjoint(p[len(project.root) :].split("/"))]
    return [image for path in used if (image := _image(project, path))]


def _image(project: Project, path: str) -> Image | None:
    disk = project.disk
    lines = [line.partition("#")[0] for line in disk.peek(path).split("\n")]
    starts = [n for n, line in enumerate(lines) if re.match(r"\s*(?:CMD|ENTRYPOINT)\b", line)]
    if not starts:
        return None
    command = " ".join(lines[starts[0] :])
    names = {os.path.basename(word) for word in re.findall(r"[\w./-]+\.(?:sh|py)\b", command)}
    scripts = [file for file in project.files if os.path.basename(file) in names]
    command = " ".join([command, *map(disk.peek, scripts)])
    if "ansible-playbook" not in command or _LOCAL.search(command):
        return None
    off = (
        n
        for n, line in enumerate(lines, 1)
        if _OFF_BY_ENVIRONMENT.search(line) or _OFF.search(line)
    )
    off_at = next((Position(path, number) for number in off), None)
    has_policy = bool(_POLICY.search(" ".join([*lines, command])))
    return Image(Position(path, starts[-1] + 1), has_policy, off_at)
