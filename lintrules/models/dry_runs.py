"""What a task needs even under `--check`, where an earlier one only pretends to make it."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from lintrules.effects.kinds import Effect, Install, Need, Read, Service, Write
from lintrules.jinja.operations import to_flag
from lintrules.knowledge import check_mode
from lintrules.knowledge.check_mode import CHECK_MODE
from lintrules.knowledge.tables import PLACES, plain_name
from lintrules.lazy_regex import regex
from lintrules.models.accounts import account_makers
from lintrules.models.files import Files, is_stock_folder, is_within, parents
from lintrules.project.tagging import Tagging
from lintrules.project.tasks import COMMAND_MODULES
from lintrules.syntax.jinja import is_template
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import has_holes

_NEEDY = (
    check_mode.NEED_THEIR_SOURCE | check_mode.NEED_THEIR_TARGET | check_mode.NEED_THEIR_FOLDER
) | {*check_mode.NEED_THEIR_SERVICE, *COMMAND_MODULES, "authorized_key"}
_FILE_LOOKUP = regex(r"lookup\(\W{1,3}(?:ansible\.builtin\.)?file\b")
_MAKES = ("file", "stream", "folder")


class Lack(NamedTuple):
    step: Step
    # "file", "folder", "user" or "service".
    kind: str
    name: str
    maker: Step


def _is_looked_up(step: Step, read: Read) -> bool:
    """By the `file` lookup, which runs whatever the module does, and is not told to go on."""
    written = str(step.task.arguments) if read.local else ""
    return bool(_FILE_LOOKUP.search(written)) and "errors" not in written


def _first_of_each_kind(makers: list[Step]) -> list[Step]:
    """A later one that runs where and when an earlier one does changes no answer."""
    latest_first = sorted(makers, key=lambda step: -step.index)
    kinds = {(s.host, s.machine, s.guard, s.side, s.outcome.is_forced): s for s in latest_first}
    return list(kinds.values())


class DryRun:
    def __init__(self, trace: Trace) -> None:
        self._trace, self._files = trace, trace.model(Files)
        self._tagging = Tagging(trace.project.config, trace.partial.flags)
        accounts = trace.model(account_makers).items()
        self._users = {name: steps for (kind, name), steps in accounts if kind == "user"}
        self._services: dict[str, list[Step]] = {}
        for step, install in trace.effects(Install):
            for name in install.names if step.task.module not in ("pip", "gem", "npm") else ():
                self._services.setdefault(plain_name(name.partition("=")[0]), []).append(step)
        for step, write in trace.effects(Write):
            folder, name = posixpath.split(write.path)
            if write.kind == "file" and folder.endswith(("/systemd/system", "/init.d")):
                self._services.setdefault(plain_name(name), []).append(step)
        self._services = {name: _first_of_each_kind(own) for name, own in self._services.items()}

    def lacks(self) -> Iterator[Lack]:
        """Each once for a task and its maker, as other hosts and items tell nothing new."""
        looking_up = {step for step, read in self._trace.effects(Read) if _is_looked_up(step, read)}
        seen = set[object]()
        for step in self._trace.steps:
            outcome = step.outcome
            if step.task.module in _NEEDY or outcome.user.name in self._users or step in looking_up:
                key = step.task, id(outcome.arguments), step.guard, step.play.play
                if key not in seen and not (outcome.skipped or self._is_spared(step)):
                    seen.add(key)
                    yield from islice(self._of(step), 1)

    def _is_spared(self, step: Step) -> bool:
        """Also where its author has allowed for such a run, in a way that we do not work out."""
        task, context = step.task, step.context
        if step in self._trace.partial.spared or (step.side and step.side.is_forced):
            return True
        ignores = context.keywords.values.get("ignore_errors")
        is_tolerant = is_template(str(ignores)) or to_flag(ignores) is True
        is_aware = CHECK_MODE in step.outcome.reads or CHECK_MODE in " ".join(context.conditions)
        # These give no item for a file that is not there.
        is_sought = any(lookup in str(task.loop) for lookup in ("fileglob", "first_found"))
        return (
            is_tolerant or is_aware or is_sought or context.rescued or "failed_when" in task.written
        )

    def _of(self, step: Step) -> Iterator[Lack]:
        user = step.outcome.user
        if user.escalated and user.name and step.outcome.effects:
            yield from self._user(step, user.name)
        arguments = step.outcome.arguments
        # It is passed over if that is there, which only one in its own folder is unlikely to be.
        if step.task.module == "unarchive" and (marker := arguments.text("creates")):
            if not is_within(marker, arguments.text("dest") or ""):
                return
        for effect in step.outcome.effects:
            if not (effect.optional or effect.guessed):
                yield from self._of_effect(step, effect)

    def _of_effect(self, step: Step, effect: Effect) -> Iterator[Lack]:
        module, arguments = step.task.module, step.outcome.arguments
        is_forced = step.outcome.is_forced
        if isinstance(effect, Need) and effect.kind == "folder":
            yield from self._path(step, effect, effect.name, "folder")
        elif isinstance(effect, Need) and module == "authorized_key" and "path" not in arguments:
            yield from self._user(step, effect.name)
        elif isinstance(effect, Read):
            if is_forced or module in check_mode.NEED_THEIR_SOURCE or _is_looked_up(step, effect):
                yield from self._path(step, effect, effect.path, "file")
        elif isinstance(effect, Service) and module in check_mode.NEED_THEIR_SERVICE:
            yield from self._service(step, effect)
        elif isinstance(effect, Write) and not effect.makes_parents:
            if effect.kind in ("edit", "own") and module in check_mode.NEED_THEIR_TARGET:
                yield from self._path(step, effect, effect.path, "file")
            elif effect.is_link and module == "file" and not arguments.flag("force"):
                yield from self._path(step, effect, arguments.text("src") or "", "file")
            elif module in check_mode.NEED_THEIR_FOLDER or arguments.flag("remote_src"):
                into = effect.path if effect.kind == "into" else posixpath.dirname(effect.path)
                is_a_folder = any(
                    e.kind == "folder" for _, e in self._files.at.get(effect.path, ())
                )
                yield from self._path(step, effect, effect.path if is_a_folder else into, "folder")

    @cached_property
    def _forces_writes(self) -> bool:
        return any(step.outcome.is_forced for step, _ in self._trace.effects(Write))

    def _pretending(self, step: Step, makers: list[Step]) -> Step | None:
        """The first of those before the step, if none of them really runs."""
        earlier = [each for each in makers if each.index < step.index and step.sees(each)]
        if not earlier or any(each.outcome.is_forced for each in earlier):
            return None
        # What the run's tags leave out, an earlier run is taken to have made.
        first = min(earlier, key=lambda each: each.index)
        return first if self._tagging.takes(first.context.tagged) else None

    def _on_its_machine(self, step: Step, makers: list[Step]) -> Step | None:
        return self._pretending(step, [each for each in makers if each.machine == step.machine])

    def _user(self, step: Step, name: str) -> Iterator[Lack]:
        makers = self._users.get(name, []) if not has_holes(name) else []
        if maker := self._on_its_machine(step, makers):
            yield Lack(step, "user", name, maker)

    def _service(self, step: Step, service: Service) -> Iterator[Lack]:
        name = plain_name(service.name)
        if not (has_holes(name) or PLACES.is_stock_service(name)):
            makers = [*self._services.get(name, ()), *self._services.get(f"{name}-server", ())]
            if maker := self._on_its_machine(step, makers):
                yield Lack(step, "service", service.name, maker)

    def _path(self, step: Step, effect: Effect, path: str, kind: str) -> Iterator[Lack]:
        if not path.startswith("/") or is_stock_folder(path) or PLACES.may_be_stock(path):
            return
        machine = step.machine_of(effect)
        own = effect if isinstance(effect, Write) else None
        # The later ones matter only if they really run.
        history = self._files.history(path, step, machine, own, -1 if self._forces_writes else 1)
        history = [(each, write) for each, write in history if each is not step]
        if not history or history[0][0].machine_of(history[0][1]) != machine:
            return
        first, write = history[0]
        # A task that only changes a path shows that it is expected to be there.
        is_touched = write.kind == "append" and first.task.module == "file"
        is_made = write.kind in _MAKES or write.makes_parents or write.fills or is_touched
        is_around = write.path in parents(path)
        if is_around and (not write.fills or is_stock_folder(write.path)):
            return
        if is_made and not (write.guessed or write.optional):
            if self._pretending(step, [each for each, _ in history]) is first:
                is_a_folder = write.kind == "folder" and not is_around
                yield Lack(step, "folder" if is_a_folder else kind, path, first)
