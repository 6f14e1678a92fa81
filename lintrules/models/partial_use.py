"""Whether the project shows a partial run in use, and what may make up for what it leaves out."""

from lintrules.jinja.operations import to_flag
from lintrules.models.files import is_within
from lintrules.models.omissions import Omission
from lintrules.models.outside import BY_THE_INVENTORY, plausibly, possibly
from lintrules.models.suppliers import Suppliers
from lintrules.project.flags import Flag, Flags
from lintrules.project.names import Use
from lintrules.project.patterns import match_pattern, parse_pattern
from lintrules.project.shown_runs import shown_runs
from lintrules.syntax.position import Position
from lintrules.trace.partial_runs import FACTS
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind
from lintrules.values.guards import NEVER, Guard

_BY_THE_CACHE = plausibly("the fact cache has it")
_BY_THE_OPERATOR = plausibly("whoever leaves the task out supplies it")


class PartialUse:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._runs = [run for run in trace.project.built(shown_runs) if run.is_of(trace.playbook)]
        if trace.lone_role and trace.playbook != trace.project.root:
            # What one role of a collection is good for says nothing of the next.
            self._runs = [run for run in self._runs if is_within(run.at.path, trace.playbook)]

    def shown(self, flags: Flags, other: str) -> Position | None:
        """`other` is the host that a limit of one host leaves out."""
        for run in self._runs:
            if flags.limit:
                is_alike = bool(run.flags.limit) and self._parts(run.flags, flags.limit[0], other)
            elif flags.check and run.flags.tags:
                # A dry run of some tags need not come to the task at all.
                is_alike = False
            else:
                is_alike = run.flags.of(Flag.CHECK if flags.check else Flag.TAGS) == flags
            if is_alike:
                return run.at
        return None

    def _parts(self, flags: Flags, one: str, other: str) -> bool:
        """A limit that names no host which we know is a placeholder, and stands for any."""
        fleet = self._trace.fleet
        names = match_pattern(parse_pattern(list(flags.limit)), fleet.members)
        alike = fleet.hosts[one].groups if one in fleet.hosts else None
        takes_the_like = any(fleet.environment.groups_of.get(name) == alike for name in names)
        return (
            not names
            or (other not in names and takes_the_like)
            or (takes_the_like and len(names) == 1)
        )

    def makes_up_for(self, omission: Omission) -> Guard:
        trace, name, maker = self._trace, omission.name, omission.maker
        step, fault = omission.broken[:2]
        cured, config = NEVER, trace.project.config
        is_a_fact = name == FACTS or to_flag(maker.task.arguments.get("cacheable")) is True
        if is_a_fact and config.caches_facts:
            is_doubtful = any(trace.partial.flags) and config.get("fact_caching_timeout") != "0"
            return (
                possibly("the fact cache is cold or has expired") if is_doubtful else _BY_THE_CACHE
            )
        if fault.kind in (Kind.UNDEFINED, Kind.NO_HOST_VARIABLE) and name != maker.task.register:
            if not any(trace.partial.flags) and trace.names.has(name, Use.PASSED):
                return _BY_THE_OPERATOR
            if step.host.invented and trace.model(Suppliers).is_in_some_inventory(name):
                return BY_THE_INVENTORY
            if step.host.invented or fault.gaps:
                cured = possibly("no inventory or unread file defines it")
        if any(trace.partial.flags) and not omission.broken.is_certain:
            cured |= possibly("the limit leaves out one of those hosts")
        return cured
