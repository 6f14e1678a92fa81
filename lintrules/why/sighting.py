"""Watches one walk, and takes an answer at each moment that the query may be about.

Whether anything reads the name is known only in the end. So each sighting says how well it fits,
and only those that fit best are shown.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum, auto
from typing import NamedTuple

from lintrules.knowledge.facts import is_fact_variable
from lintrules.project.tasks import Task
from lintrules.report.guard_words import guard_words
from lintrules.secrecy.screen import Screen
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.context import Context, PlayRun, Walkers
from lintrules.trace.steps import Outcome
from lintrules.values.guards import ALWAYS
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import Frame, Host, Sight, View
from lintrules.variables.memo import Entry
from lintrules.variables.questions import Key, of_any_host
from lintrules.walk.kept import Plan
from lintrules.walk.planning import kept_plan
from lintrules.walk.state import RunState
from lintrules.why.answering import Answering, Moment, as_if
from lintrules.why.answers import Answer, Reader
from lintrules.why.levels import is_assumed
from lintrules.why.query import Name, Query
from lintrules.why.readers import OWN, Readers


class Fit(IntEnum):
    """The best first."""

    # A task is evaluated at the place that was asked about.
    AT_THE_PLACE = auto()
    # That place is a block, an import, a play or a task that is off.
    AROUND_THE_PLACE = auto()
    READ = auto()
    IN_REACH = auto()
    # The host is in no play.
    IN_THE_INVENTORY = auto()


class Sighting(NamedTuple):
    fit: Fit
    answer: Answer
    hosts: Sequence[str]
    assuming: str
    readers: Sequence[Reader]
    # The file of the task, if there is one.
    path: str


class _Occasion(NamedTuple):
    fit: Fit
    play: PlayRun | None
    task: Task | None = None
    readers: Sequence[Reader] = ()
    outcomes: Sequence[Outcome] = ()


class Lookout:
    def __init__(self, walk: RunState, query: Query, readers: Readers, screen: Screen) -> None:
        self._walk, self._query, self._readers = walk, query, readers
        self._root = query.name.root
        self._answering = Answering(walk, screen)
        self._in_reach: set[tuple[Host, Definition | None, Frame]] = set()
        self._plays: set[PlayRun] = set()
        self.sightings: list[Sighting] = []

    def reached(self, task: Task, context: Context, hosts: Walkers) -> None:
        at = self._query.at
        if at is None:
            return
        self._at_the_play(context, hosts)
        inner = (each for section in task.sections.values() for each in section)
        is_here = task.holds(at) and not any(each.holds(at) for each in inner)
        if is_here or self._is_entry_of(context, at):
            frame = self._walk.inside(context, task.written).frame if is_here else context.frame
            self._for_each(hosts, frame, _Occasion(Fit.AROUND_THE_PLACE, context.play, task))

    @staticmethod
    def _is_entry_of(context: Context, at: Position) -> bool:
        """Whether the line lists the role that the task lies in."""
        last = context.route[-1]
        return last.at[:2] == at[:2] and last.label.startswith("role ")

    def _at_the_play(self, context: Context, hosts: Walkers) -> None:
        """For a line of the play's own keywords, as the play starts."""
        at, play = self._query.at, context.play.play
        if at and context.play not in self._plays and not self._walk.trace.lone_role:
            self._plays.add(context.play)
            keys = [(play.written.key_position(key).line, key) for key in map(str, play.written)]
            above = max((each for each in keys if each[0] <= at.line), default=None)
            is_inside = at.path == play.at.path and at.line <= play.written.last_line
            if is_inside and above and above[1] not in (*play.sections, "roles", "handlers"):
                everyone = dict.fromkeys(context.play.hosts, ALWAYS) | hosts
                occasion = _Occasion(Fit.AROUND_THE_PLACE, context.play)
                self._for_each(everyone, self._walk.session.no_frame, occasion)

    def planned(self, task: Task, context: Context, hosts: Walkers) -> None:
        walk, at = self._walk, self._query.at
        through_hostvars: _Occasion | None = None
        for host in hosts:
            if not (entry := kept_plan(walk.session, task, context.keywords, host.view)):
                continue
            self._answering.hiding.note(task, entry.value, entry.reads, host.view)
            if task.module == "set_fact":
                self._note_facts(task, context, entry.value, host)
            is_own, is_anothers = self._root in entry.reads, of_any_host(self._root) in entry.reads
            readers = self._readers_in(task, context, entry, host) if is_own or is_anothers else []
            outcomes = entry.value.outcomes
            is_here = at and (task.holds(at) or any(at.path in each.files for each in outcomes))
            fit = Fit.AT_THE_PLACE if is_here else Fit.READ if readers else Fit.IN_REACH
            occasion = _Occasion(fit, context.play, task, readers, outcomes)
            if readers and not is_own:
                through = [each._replace(through=each.through or "hostvars") for each in readers]
                through_hostvars = occasion._replace(readers=through, outcomes=())
            else:
                self._look(host, host.view, occasion)
        if through_hostvars:
            self._in_hostvars(hosts, through_hostvars)

    def _in_hostvars(self, hosts: Walkers, occasion: _Occasion) -> None:
        """The walk does not keep whose variable a task reads. Unless its text tells, any host's."""
        fleet, owners = self._walk.fleet, self._readers.owners(occasion.readers)
        for host in list(fleet.hosts.values()):
            if owners is None:
                is_asked = occasion.fit is Fit.AT_THE_PLACE or host.hostvars[self._root]
                is_meant = bool(is_asked and (host.names or host in hosts))
            else:
                is_meant = not owners.isdisjoint(host.names) or (OWN in owners and host in hosts)
            if is_meant:
                self._look(host, host.hostvars, occasion)

    def _readers_in(
        self, task: Task, context: Context, entry: Entry[Plan], host: Host
    ) -> list[Reader]:
        return self._readers.of(task, context, entry, host.view, self._walk.trace.names)

    def _note_facts(self, task: Task, context: Context, plan: Plan, host: Host) -> None:
        """What a fact is built from may be another thing by the time that the fact is read."""
        if all(outcome.skipped for outcome in plan.outcomes):
            return
        for key, written in task.arguments.items():
            if key == self._root:
                at = position_of(key, task.at)
                fact = self._walk.definitions.fixed(self._root, None, Source.FACT, at)
                moment = Moment(self._answering, host.view, context.play, host)
                found = moment.ingredients(written, fact, {Name(self._root)})
                self._answering.set_from[host, at] = tuple(
                    each for each in found if not (task.loop and each.name == task.loop_variable)
                )

    def ended(self, context: Context, hosts: Walkers) -> None:
        self._at_the_play(context, hosts)
        self._for_each(hosts, context.frame, _Occasion(Fit.IN_REACH, context.play))

    def finish(self) -> None:
        """For a walk that is over."""
        played = {host for play in self._walk.trace.plays for host in play.hosts}
        for host in list(self._walk.fleet.hosts.values()):
            if host not in played and not host.invented:
                self._look(host, host.hostvars, _Occasion(Fit.IN_THE_INVENTORY, None))

    def _for_each(self, hosts: Walkers, frame: Frame, occasion: _Occasion) -> None:
        for host, guard in hosts.items():
            host.view.enter(frame, self._walk.standing.reach(host, guard))
            self._look(host, host.view, occasion)

    def _look(self, host: Host, view: View, occasion: _Occasion) -> None:
        wanted = self._query.host
        if wanted is not None and wanted not in host.names:
            return
        with self._without_assuming_it():
            if self._is_worth_it(host, view, occasion.fit):
                for names, answer in self._answers(host, view, occasion):
                    task, fit = occasion.task, occasion.fit
                    path, assuming = task.at.path if task else "", self._assuming()
                    self.sightings.append(
                        Sighting(fit, answer, names, assuming, occasion.readers, path)
                    )

    def _is_worth_it(self, host: Host, view: View, fit: Fit) -> bool:
        if fit < Fit.READ:
            return True
        at, winner = self._query.at, view[self._root]
        if fit is not Fit.READ:
            key = host, winner, view.frame
            if key in self._in_reach or not (winner or is_fact_variable(self._root)):
                return False
            self._in_reach.add(key)
        # The place may be a definition of the name, perhaps one of a host that this one stands for.
        views = (self._view_of(name, host, view) for name in host.names or [host.name])
        ranked = (each for own in views for each in self._answering.ranking.of(self._root, own))
        return at is None or any(each.at[:2] == at[:2] for each in ranked)

    @contextmanager
    def _without_assuming_it(self) -> Iterator[None]:
        """The user asks for the project's own value, and not for the one that the walk tries."""
        fleet = self._walk.fleet
        tried = fleet.extra.get(self._root)
        if not is_assumed(self._walk, tried):
            yield
            return
        fleet.bind(self._root, None)
        yield
        fleet.bind(self._root, tried)

    def _answers(
        self, host: Host, view: View, occasion: _Occasion
    ) -> Iterator[tuple[Sequence[str], Answer]]:
        answer, reads = self._answer(host, view, occasion)
        if not host.names[1:]:
            pattern = occasion.play.pattern if occasion.play else "all"
            is_any = pattern == "all" or self._walk.trace.lone_role
            yield host.names or ["any host" if is_any else f"any host of {pattern}"], answer
        elif self._query.host is None and self._speaks_for_all(host, reads):
            yield host.names, answer
        else:
            for name in [self._query.host] if self._query.host else host.names:
                yield [name], self._answer(host, self._view_of(name, host, view), occasion)[0]

    def _speaks_for_all(self, host: Host, reads: set[Key]) -> bool:
        """Even equal values of their own have other places."""
        environment = self._walk.fleet.variables
        shared = environment.group_layer(frozenset(host.groups))[0]
        own = (key for key in reads if isinstance(key, str))
        if any(host.inventory.get(name) is not shared.get(name) for name in own):
            return False
        return not environment.differ_in(host.names, reads)

    def _view_of(self, name: str, lead: Host, like: View) -> View:
        """That of a host for which the lead is walked."""
        host = self._walk.fleet.host(name)
        if host is None or host is lead:
            return like
        if like.sight is Sight.HOSTVARS:
            return host.hostvars
        host.from_vars_files = lead.from_vars_files
        host.view.clear()
        host.view.enter(like.frame, like.reached)
        return host.view

    def _answer(self, lead: Host, view: View, occasion: _Occasion) -> tuple[Answer, set[Key]]:
        """With all that it was computed from. It has the arms of each item, where they differ."""
        items = [each.loop_names for each in occasion.outcomes if each.item]
        answers, reads = [], set[Key]()
        for bound in items or [()]:
            moment = Moment(self._answering, view, occasion.play, lead)
            with as_if(view, {each.name: each for each in bound}):
                answers.append(moment.answer(self._query.name))
            reads |= moment.reads
            if moment.reads.isdisjoint(each.name for each in bound):
                break
        if len({each.arms for each in answers}) == 1:
            return answers[0], reads
        arms = tuple(
            arm._replace(when=f"for item {number}" + (f", {arm.when}" if arm.when else ""))
            for number, each in enumerate(answers, 1)
            for arm in each.arms
        )
        alike = (each for each in answers[0].ingredients if each in answers[-1].ingredients)
        return answers[0]._replace(arms=arms, ingredients=tuple(alike)), reads

    def _assuming(self) -> str:
        walk = self._walk
        assumed = walk.side.guard if walk.side else ALWAYS
        assumed &= walk.trace.alternative.guard if walk.trace.alternative else ALWAYS
        return guard_words(assumed, self._answering.hiding.private_choices)
