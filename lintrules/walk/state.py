"""The state of one walk, apart from the recursion that drives it."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from lintrules import limits
from lintrules.knowledge.releases import Change
from lintrules.project.flags import NO_FLAGS
from lintrules.project.playbooks import Play
from lintrules.project.tagging import UNKNOWN_TAG, Tagging, tags_written
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Yaml
from lintrules.trace.context import Context, Part, Side
from lintrules.trace.trace import Trace, Unfollowed
from lintrules.values.gaps import TASKS, Gap
from lintrules.values.guards import ALWAYS, Guard
from lintrules.values.terms import Unknown, Value, is_known
from lintrules.variables.definitions import NOWHERE, Definition, Layer, Source
from lintrules.variables.hosts import Frame, Host
from lintrules.variables.memo import Entry, Memo
from lintrules.variables.objects import Members
from lintrules.walk.kept import RoleLayers
from lintrules.walk.readings import Readings
from lintrules.walk.session import Session
from lintrules.walk.switches import Switches

T = TypeVar("T")


class WalkTooLong(Exception):
    pass


@dataclass
class Standing:
    """Which hosts go on, and in which runs. A side walk changes a copy."""

    # These end with the play.
    ended: set[Host] = field(default_factory=set)
    # The runs in which an `end_host` has not ended the host.
    remaining: dict[Host, Guard] = field(default_factory=dict)
    # What holds in the runs that no `assert` or `fail` has stopped. Kept apart, as few matter.
    given: dict[Host, tuple[Guard, ...]] = field(default_factory=dict)

    def copy(self) -> "Standing":
        return Standing(set(self.ended), dict(self.remaining), dict(self.given))

    def establish(self, host: Host, guard: Guard) -> None:
        known = self.given.get(host, ())
        if guard is not ALWAYS and guard not in known:
            self.given[host] = (*known, guard)

    def go_on(self, host: Host, guard: Guard) -> None:
        self.remaining[host] = self.reach(host, guard)

    def reach(self, host: Host, guard: Guard) -> Guard:
        """Of the runs of a guard, those in which the host has not ended."""
        return guard & self.remaining[host] if host in self.remaining else guard


class RunState:
    def __init__(self, session: Session, trace: Trace) -> None:
        self.session = session
        self.trace = trace
        self.project = trace.project
        self.fleet = trace.fleet
        self.evaluator = session.evaluator
        self.definitions = session.definitions
        self.kept = session.kept
        self.standing = Standing()
        # Those that this walk follows. The whole run has none, whatever it is given.
        self.flags = NO_FLAGS
        self.tagging: Tagging | None = None
        self.side: Side | None = None
        self.takes_side_walks = True
        self.is_retrial = False
        # In a retrial: the turn at which a `fail` or `assert` refuses its setting.
        self.refused_at = math.inf
        # The turn at which the project's own values stop each host, though the walk goes on.
        self.stopped_at: dict[Host, int] = {}
        # In a retrial: the parts that matter, and the tasks that do though they change no state.
        self.wanted_parts: Collection[Part] | None = None
        self.wanted: frozenset[Task] | None = None
        # While the hosts of a large inventory are sorted.
        self.readings: Readings | None = None
        self.passed_by: Collection[Task] = ()
        self.takes_batches = True
        self.turn = self.spent = 0
        self.explored: set[Hashable] = set()
        self.executions: Counter[tuple[Host, Task]] = Counter()
        self.switches = Switches()
        # What side walks defined, for later ones that assume the same: each with what it replaced.
        self.defined_aside: dict[
            frozenset[str], dict[tuple[Host, str], tuple[Definition, Definition | None]]
        ] = {}
        # The `id`s of the roles' layers that the whole play sees, weakest first.
        self.exposed: dict[int, None] = {}
        # What side walks exposed, for later ones that assume as much.
        self.exposed_aside: dict[frozenset[str], dict[int, RoleLayers]] = {}
        # Includes whose name reads an undefined variable: the values that each could take.
        self.include_sites: dict[str, dict[Position, dict[str, str]]] | None = None
        # The variables that imports have passed, each with the playbook that received it.
        self.passed: dict[str, str] = {}
        # For the invented host: the pattern of the play that set each variable.
        self.set_by: dict[str, str] = {}
        # The `id`s of the layers, and of roles' sets of them, that the trace has been told of.
        self.noted: set[int] = set()

    def evaluate(
        self, host: Host, frame: Frame, compute: Callable[[], T], reached: Guard = ALWAYS
    ) -> Entry[T | None]:
        host.view.enter(frame, reached)
        return self.evaluator.run(host.view, compute)

    def recall(
        self, memo: Memo[T], key: Hashable, host: Host, frame: Frame, compute: Callable[[], T]
    ) -> T | None:
        """The value that `evaluate` gives, remembered for other walks."""
        host.view.enter(frame)
        if found := memo.find(key, host.view):
            return found.value
        return self.evaluate(
            host, frame, lambda: self.evaluator.learnt(memo, key, compute).value
        ).value

    def evaluate_on_loading(
        self, host: Host, frame: Frame, written: Yaml, at: Position = NOWHERE
    ) -> Entry[Value]:
        """Whole, and as Ansible does before a play has hosts."""
        evaluator = self.evaluator
        whole = partial(
            evaluator.without_host, lambda: evaluator.used_whole(evaluator.value(written, at))
        )
        return self.evaluate(host, frame, whole)

    def expose(self, roles: list[RoleLayers]) -> None:
        """Give the play their defaults and vars. Of one that comes twice, the later counts."""
        roles = list({id(each): each for each in reversed(roles)}.values())[::-1]
        ids, before, play = list(map(id, roles)), self.exposed, self.fleet.play
        if not roles or list(before)[-len(ids) :] == ids:
            return
        self.exposed = dict.fromkeys([*(each for each in before if each not in ids), *ids])
        stack = self.definitions.stack
        defaults = stack(play.role_defaults, *(each.defaults for each in roles))
        variables = stack(play.role_vars, *(each.variables for each in roles))
        added = [layer for each in roles for layer in (each.defaults, each.variables)]
        exposing = play._replace(role_defaults=defaults, role_vars=variables)
        self.fleet.set_play(exposing, *added)

        def undo() -> None:
            self.exposed = before
            # After any other change, such as a new batch, more than these may differ.
            self.fleet.set_play(play, *(added if self.fleet.play is exposing else ()))

        if self.side:
            self.fleet.record(undo)
            self.exposed_aside.setdefault(self.side.assumed, {}).update(
                zip(ids, roles, strict=True)
            )

    def read_variables_in(self, *folders: str) -> None:
        """From now on, the hosts have the group_vars and host_vars of these, weakest first."""
        variables = self.fleet.environment.seen_from(folders)
        self.trace.environments[variables] = None
        self.fleet.take_variables_from(variables)

    def spend(self, entry: Task | Play) -> None:
        self.spent += 1
        if self.spent > limits.WALK_TASKS:
            raise WalkTooLong(entry.at)

    def note_definitions(self, layer: Layer) -> Layer:
        if self.side is None and id(layer) not in self.noted:
            self.noted.add(id(layer))
            self.trace.loaded.append(layer)
        return layer

    def define(self, host: Host, new: Definition, guard: Guard = ALWAYS) -> None:
        """Set a fact or a result, in the runs of the guard."""
        name = new.name
        old = host.set.get(name)
        definition = self.definitions.where(guard, new, old)
        self.fleet.assign(host, host.set, name, definition)
        if host.invented:
            self.set_by[name] = self.fleet.invented_pattern
        if self.side is None:
            self.trace.set_names.setdefault(name, new)
        else:
            self.trace.set_aside.setdefault(name, new)
            aside = self.defined_aside.setdefault(self.side.assumed, {})
            aside[host, name] = definition, aside.get((host, name), (old, old))[1]

    def list_hosts(self, variables: Iterable[str], names: tuple[str, ...] | None) -> None:
        """Set some of Ansible's lists of the play's hosts. None makes them unknown."""
        lists = {each: self.host_list(each, names) for each in variables}
        self.fleet.set_play(self.fleet.play._replace(magic=self.fleet.play.magic | lists), lists)

    def host_list(self, variable: str, names: tuple[str, ...] | None) -> Definition:
        value = Members.make(names, "") if names else Unknown("ansible_play_hosts")
        return self.definitions.shared(names, variable, value)

    def give_up(self, at: Position, reason: str, hosts: Iterable[Host], gap: Gap = TASKS) -> None:
        """Record what could not be followed."""
        aside = self.side is not None
        self.trace.unfollowed.append(Unfollowed(at, reason, len(self.trace.steps), aside))
        for host in hosts:
            self.fleet.add_gaps(host, frozenset({gap}))

    def frame_with(self, frame: Frame, written: Yaml, as_parameters: bool) -> Frame:
        if not written:
            return frame
        source = Source.PARAMETER if as_parameters else Source.TASK
        layer = self.note_definitions(self.definitions.layer(written, source))
        key, frames = (frame, id(layer), as_parameters), self.kept.frames
        if key not in frames:
            frames[key] = frame.with_layer(self.definitions, layer, as_parameters)
        return frames[key]

    def inside(self, context: Context, written: Mapping, as_parameters: bool = False) -> Context:
        """With the keywords and variables of a task, block or role entry."""
        keywords = context.keywords.child(written)
        if "tags" in written:
            context = self.with_tags(context, written)
        if "vars" in written:
            frame = self.frame_with(context.frame, written["vars"], as_parameters)
            return context.under(keywords, frame)
        return context if keywords is context.keywords else context.under(keywords, context.frame)

    def with_tags(self, context: Context, written: Mapping) -> Context:
        # A retrial of the whole run has no use for them.
        if (tags := written.get("tags")) is None or (self.is_retrial and self.tagging is None):
            return context
        if "{" in (spelled := str(tags)):
            found = self.evaluate_on_loading(self.fleet.invented, context.frame, tags).value
            tags = found if found is not None and is_known(found) else UNKNOWN_TAG
            spelled = str(tags)
        key = context.tagged, spelled
        if key not in self.kept.tagged:
            self.kept.tagged[key] = context.tagged.plus(tags_written(tags) if tags else [])
        tagged = self.kept.tagged[key]
        self.trace.partial.tags |= tagged.own
        return context.with_tags(tagged)

    def leaves_out(self, task: Task, context: Context) -> bool:
        """By the tags or the limit that the run is given."""
        is_taken = self.tagging is None or self.tagging.takes(context.tagged)
        if is_taken and not context.play.is_left_out:
            return False
        self.trace.partial.left_out.add(task)
        return True

    @property
    def skips_its_own_steps(self) -> bool:
        """Whether no handler runs at the end of a section, and no role counts as completed."""
        is_skipped = self.tagging is not None and "always" in self.tagging.skip
        return is_skipped and self.trace.release.has(Change.OWN_STEPS_ARE_TAGGED)

    def frame_in(self, folder: str, context: Context) -> Frame:
        """For a task whose file lies in this folder."""
        frame, frames = context.frame, self.kept.frames
        usual = f"{context.role.path}/tasks" if context.role else context.play.folder
        own = None if folder == usual else folder
        if frame.task_folder == own:
            return frame
        if (frame, own) not in frames:
            frames[frame, own] = replace(frame, task_folder=own)
        return frames[frame, own]
