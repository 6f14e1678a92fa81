"""What Ansible refuses in the plays, roles and tasks that a run loads."""

from collections.abc import Iterator
from typing import NamedTuple

from lintrules.knowledge.keywords import Place
from lintrules.models.refusals import forms, keywords, modules
from lintrules.models.refusals.arguments import Callee
from lintrules.models.refusals.refusal import Refusal
from lintrules.models.refusals.tasks import Verdicts
from lintrules.project.roles import RoleEntry
from lintrules.project.tasks import Task
from lintrules.syntax.yaml_tree import Mapping, as_list
from lintrules.trace.trace import Trace


class Refused(NamedTuple):
    refusal: Refusal
    # None for a play, a role's metadata or an inventory.
    task: Task | None = None


class Refusals:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.found = [Refused(each) for each in dict.fromkeys(self._outside_tasks())]
        # The tasks whose arguments are to be judged once they are evaluated.
        self.open: dict[Task, Callee] = {}
        verdicts = trace.project.built(Verdicts)
        for task, (context, _, _) in trace.reached.items():
            refusals, callee = verdicts.on(task, context, trace.release)
            if refusals:
                self.found += (Refused(each, task) for each in refusals)
            if callee:
                self.open[task] = callee

    def _outside_tasks(self) -> Iterator[Refusal]:
        trace, release = self.trace, self.trace.release
        entries: list[RoleEntry] = []
        for play in (
            each for path in sorted(trace.playbooks) for each in trace.project.plays(path)
        ):
            yield from keywords.of_play(play, release)
            yield from forms.of_keywords(play.written, release)
            if play.imports is not None and "include" in play.written:
                yield modules.gone("include", play.written.key_position("include"))
            entries += (RoleEntry(each, play.at) for each in as_list(play.written.get("roles")))
        for role in trace.roles:
            if isinstance(role.meta, Mapping):
                yield from keywords.of_mapping(role.meta, Place.METADATA, release)
            entries += role.dependencies
        for entry in entries:
            yield from keywords.of_role_entry(entry)
        for host in dict.fromkeys(host for run in trace.plays for host in run.hosts):
            if definition := host.inventory.get("ansible_connection"):
                yield from forms.of_connection(definition.value, definition.at, release)
