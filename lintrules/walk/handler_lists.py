"""A list of handlers, with its blocks and imports opened."""

from collections import defaultdict
from typing import NamedTuple

from lintrules.project.project import Project
from lintrules.project.tasks import Task
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import as_list
from lintrules.trace.context import Context
from lintrules.values.terms import has_holes, to_text
from lintrules.walk.include_names import candidates_for, file_name, is_static


class HandlerDefinition(NamedTuple):
    task: Task
    # The blocks and imports around it, outermost first.
    enclosing: tuple[Task, ...]
    # Its `listen` topics, and those of what encloses it.
    topics: tuple[str, ...]
    # Counts the runs of plain handlers and the blocks of its list, which are searched last first.
    block: int


class HandlerList:
    def __init__(self, project: Project, tasks: list[Task], context: Context) -> None:
        self.project = project
        self.context = context
        self.definitions: list[HandlerDefinition] = []
        self.tasks: list[Task] = []
        self.files: set[str] = set()
        self.incomplete = False
        self._blocks = 0
        self._add(tasks, (), ())
        # By name and by topic; under None, those with a name or topic that is not plain text.
        self.labelled: dict[str | None, list[HandlerDefinition]] = defaultdict(list)
        self.order: dict[Task, int] = {}
        for index, definition in enumerate(self.definitions):
            self.order.setdefault(definition.task, index)
            for label in (definition.task.name, *definition.topics):
                is_plain = not (is_template(label) or has_holes(label))
                self.labelled[label if is_plain else None].append(definition)

    @property
    def named_by_variables(self) -> list[HandlerDefinition]:
        return [each for each in self.labelled.get(None, ()) if is_template(each.task.name)]

    def _add(self, tasks: list[Task], enclosing: tuple[Task, ...], topics: tuple[str, ...]) -> None:
        self.tasks += tasks
        for task in tasks:
            own = (*topics, *map(to_text, as_list(task.written.get("listen"))))
            if task.is_block:
                inner = [each for section in task.sections.values() for each in section]
            elif task.module in ("import_tasks", "include") and is_static(task):
                inner = self._imported(task)
            else:
                self.incomplete |= task.module in ("import_tasks", "include")
                self.definitions.append(HandlerDefinition(task, enclosing, own, self._blocks))
                continue
            self._blocks += task.is_block and not enclosing
            self._add(inner, (*enclosing, task), own)
            self._blocks += task.is_block and not enclosing

    def _imported(self, task: Task) -> list[Task]:
        name = to_text(file_name(task.arguments))
        paths = candidates_for(self.project, name, task, self.context)
        path = next(filter(self.project.disk.is_file, paths), None)
        if path in self.files:
            return []
        self.files.add(path or paths[0])
        tasks = self.project.tasks(path) if path else None
        self.incomplete |= tasks is None
        return tasks or []
