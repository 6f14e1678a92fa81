"""Probes `--tags` and `--skip-tags`.

A run lacks a name if it takes none of the tasks that have made it so far. The runs that are tried
are those of one tag, and those that the project shows. Of the runs that lack the same names, one
stands for all.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache, cached_property, lru_cache

from lintrules.project.flags import Flag, Flags
from lintrules.project.patterns import parse_pattern
from lintrules.project.project import Project
from lintrules.project.roles import Role
from lintrules.project.shown_runs import shown_runs
from lintrules.project.tagging import SPECIAL_TAGS, UNKNOWN_TAG, Tagged, Tagging
from lintrules.project.tasks import Task
from lintrules.syntax.jinja import names_in_condition
from lintrules.trace.context import Context, Walkers
from lintrules.trace.partial_runs import ANOTHER_TAG, FACTS, Maker
from lintrules.trace.steps import Step
from lintrules.variables.hosts import Host
from lintrules.variables.questions import Key, of_any_host
from lintrules.walk.flag_variables import variables_of_flags
from lintrules.walk.include_names import INCLUDE_MODULES
from lintrules.walk.kept import Plan
from lintrules.walk.probes.trial import Trial, runs_of
from lintrules.walk.state import RunState

# A name whose lack has broken so many tasks under some condition is tried no further.
_ENOUGH_BREAKS = 3
_UNTAGGED = Tagged()
Ways = frozenset[Tagged]
_IN_EVERY_RUN: Ways = frozenset({_UNTAGGED.plus(["always"])})


class _Selections:
    """It depends on the project alone, so all of its walks share it."""

    def __init__(self, project: Project) -> None:
        self._tagging = cache(lambda flags: Tagging(project.config, flags))
        self.lacking = cache(self._lacking)

    def _lacking(self, readers: Ways, makers: Ways, shown: tuple[Flags, ...]) -> tuple[Flags, ...]:
        """The runs that take one of the readers and none of the makers."""
        asked = sorted({tag for each in readers for tag in each.names})
        if UNKNOWN_TAG in asked:
            return ()
        skipped = sorted(frozenset.intersection(*[each.names for each in makers]))
        runs = [*shown, *(Flags(tags=(tag,)) for tag in (*asked, ANOTHER_TAG))]
        runs += [Flags(skip_tags=(tag,)) for tag in skipped if tag != UNKNOWN_TAG]
        taking = ((flags, self._tagging(flags).takes) for flags in dict.fromkeys(runs))
        return tuple(
            f for f, takes in taking if any(map(takes, readers)) and not any(map(takes, makers))
        )


class TagProbe:
    def __init__(self, state: RunState) -> None:
        self._state = state
        # By host, or by None for any, and by name: the tags of each task that has made it.
        self._ways: dict[Host | None, dict[str, Ways]] = defaultdict(dict)
        # By what an evaluation reads: the name, and whether it is read of other hosts.
        self._keys: dict[Key, tuple[str, bool]] = {}
        self._read: set[Key] = set()
        self._made_in: dict[Role, list[tuple[Walkers, set[str]]]] = defaultdict(list)
        # By name, its makers, and whether the project shows the run.
        self._breaks: Counter[tuple[str, Ways, bool]] = Counter()
        self._needs: dict[Hashable, set[object]] = {}
        # By task: the names without which it may not run, and so notify no handler.
        self._notifiers_need: dict[Task, set[object]] = defaultdict(set)
        self._lacking = state.project.built(_Selections).lacking

    @cached_property
    def _shown(self) -> tuple[Flags, ...]:
        runs = self._state.project.built(shown_runs)
        own = (each.flags.of(Flag.TAGS) for each in runs if each.is_of(self._state.trace.playbook))
        return tuple(dict.fromkeys(filter(any, own)))

    def note(self, maker: Maker, names: set[str], notifiers: list[Step]) -> None:
        for name in names - self._read:
            self._keys[name], self._keys[of_any_host(name)] = (name, False), (name, True)
            self._read |= {name, of_any_host(name)}
        is_for_all = maker.delegates or "run_once" in maker.context.keywords.values
        hosts = self._state.fleet.hosts.values() if is_for_all else maker.hosts
        self._add(hosts, names, _ways_of(maker.context, notifiers))
        for role in maker.context.roles:
            self._made_in[role].append((maker.hosts, names))

    def _add(self, hosts: Iterable[Host], names: Iterable[str], ways: Ways) -> None:
        ways = _IN_EVERY_RUN if ways >= _IN_EVERY_RUN else ways
        for own in map(self._ways.__getitem__, (None, *hosts)):
            for name in names:
                if (old := own.get(name)) is not _IN_EVERY_RUN and old is not ways:
                    own[name] = ways if old is None or ways is _IN_EVERY_RUN else old | ways

    def note_repeated(self, role: Role, tagged: Tagged) -> None:
        for hosts, names in self._made_in[role]:
            self._add(hosts, names, _only(tagged))

    def note_skipped(self, condition: str, context: Context, hosts: Walkers) -> None:
        """What runs only when a name is missing most likely makes it."""
        if "defined" in condition:
            read = (FACTS if n.startswith("ansible_") else n for n in names_in_condition(condition))
            self._add(hosts, [name for name in read if name in self._keys], _ways_of(context, ()))

    def hosts_to_try(self, task: Task, context: Context, plans: dict[Host, Plan]) -> list[Host]:
        if self._state.trace.partial.tags <= SPECIAL_TAGS and context.tagged == _UNTAGGED:
            return []
        # A tag that nobody uses, with a switch that nobody turns, is not worth its cost.
        if self._state.side and not self._shown:
            return []
        hosts = []
        for host, plan in plans.items():
            for key in self._read & plan.reads:
                # Nearly always, what a task reads was made under its own tags.
                if self._makers(host, key) not in (_IN_EVERY_RUN, _only(context.tagged)):
                    hosts.append(host)
                    break
        return hosts

    def _makers(self, host: Host, key: Key) -> Ways:
        """Of a name that no task has made for the host, a partial run changes nothing."""
        name, of_others = self._keys[key]
        return self._ways[None if of_others else host].get(name, _IN_EVERY_RUN)

    def run(self, trial: Trial, ran: list[Step]) -> set[object]:
        """Makers only add to the runs that have a name, so a second try would find nothing new."""
        readers = _ways_of(trial.context, trial.notified_by)
        key = trial.plan, readers, trial.context.needs, trial.outer, self._state.side
        if key not in self._needs:
            self._needs[key] = self._run(trial, readers)
            self._notifiers_need[trial.task] |= self._needs[key]
        return self._needs[key]

    def _run(self, trial: Trial, readers: Ways) -> set[object]:
        """A name that a weaker definition stands in for matters only to an include."""
        needs, view = set[object](), trial.host.view
        view.enter(trial.context.frame, trial.reached)
        is_include = trial.task.module in INCLUDE_MODULES
        lacks: dict[Flags, list[tuple[str, bool, Ways]]] = defaultdict(list)
        for key in self._read & trial.plan.reads:
            name, of_others = self._keys[key]
            makers = self._makers(trial.host, key)
            if makers is _IN_EVERY_RUN or readers <= makers:
                continue
            runs = self._lacking(readers, makers, self._shown)
            if runs and (is_include or of_others or view.is_only_made(name)):
                for flags in runs:
                    lacks[flags].append((name, of_others, makers))
        tried: set[frozenset[tuple[str, bool, Ways]]] = set()
        for flags in sorted(lacks, key=self._order) if lacks else ():
            if (lack := frozenset(lacks[flags])) not in tried:
                tried.add(lack)
                needs |= self._try(trial, flags, lack, readers)
        return needs

    def _order(self, flags: Flags) -> tuple[object, ...]:
        """The likeliest first."""
        return flags not in self._shown, ANOTHER_TAG in flags.tags, not flags.tags, flags

    def _try(
        self, trial: Trial, flags: Flags, lack: frozenset[tuple[str, bool, Ways]], readers: Ways
    ) -> set[str]:
        names, is_shown = {name for name, _, _ in lack}, flags in self._shown
        causes = {name: (name, makers, is_shown) for name, _, makers in lack}
        of_notifiers = (self._notifiers_need[each.task] for each in trial.notified_by)
        needed = self._read.intersection(trial.context.needs.union(*of_notifiers))
        if any(
            flags in self._lacking(readers, self._makers(trial.host, name), self._shown)
            for name in needed
        ):
            return set()
        made = self._state.fleet.made_by_key
        is_in_a_made_group = made and any(
            term.name in made for term in parse_pattern(trial.context.play.pattern)
        )
        if trial.reads_made_groups or is_in_a_made_group:
            return set()
        if any(self._breaks[each] >= _ENOUGH_BREAKS for each in causes.values()):
            return names
        fleet = self._state.fleet
        with fleet.supposing():
            for name, of_others, _ in lack:
                for host in list(fleet.hosts.values()) if of_others else [trial.host]:
                    trial.take_away(host, name)
            tried = trial.planned(variables_of_flags(self._state, flags))
        breaks = trial.note_breaks(tried, flags)
        for each in breaks:
            if cause := causes.get(each.fault.subject, causes.get(FACTS)):
                self._breaks[cause] += _ENOUGH_BREAKS if each.ends_every_run else 1
        if not breaks and trial.is_turned_on(tried):
            self._add(trial.context.play.hosts, names, readers)
        is_include = trial.task.module in INCLUDE_MODULES
        is_altered = (
            trial.differs(tried) if is_include else runs_of(tried) is not runs_of(trial.plan)
        )
        return names if breaks or is_altered else set()


@lru_cache(maxsize=1 << 12)
def _only(tagged: Tagged) -> Ways:
    """One object for each, which keeps its hash."""
    return frozenset({tagged})


def _ways_of(context: Context, notifiers: Iterable[Step]) -> Ways:
    """A handler runs when a task that notifies it does."""
    if not context.tagged.is_exempt:
        return _only(context.tagged)
    ways = (way for step in notifiers for way in _ways_of(step.context, step.notified_by))
    return frozenset(ways) or _only(context.tagged)
