"""What all walks of one project share."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, partial

from lintrules.errors import CannotCheck
from lintrules.jinja.evaluator import Evaluator
from lintrules.knowledge.tables import Tables
from lintrules.project.flags import Flags
from lintrules.project.inventory import Inventory
from lintrules.project.inventory_sources import load_inventory
from lintrules.project.names import Names
from lintrules.project.one_machine import is_for_one_machine
from lintrules.project.project import Project
from lintrules.project.release_pins import ChosenRelease, release_of_project
from lintrules.project.settings import Settings
from lintrules.project.tagging import Tagging
from lintrules.project.tasks import FREE_FORM, Task, split_pairs
from lintrules.project.vocabulary import Vocabulary
from lintrules.syntax.position import Position, Unreadable
from lintrules.syntax.yaml_tree import Yaml, parse_yaml
from lintrules.trace.context import Keywords
from lintrules.trace.trace import ProjectFacts
from lintrules.values.gaps import Gaps, vaults
from lintrules.values.terms import named
from lintrules.variables.definitions import Layer, Source
from lintrules.variables.environment import Environment
from lintrules.variables.hosts import Frame
from lintrules.walk.focus import Focus
from lintrules.walk.kept import Kept
from lintrules.walk.watching import Watching


@dataclass
class Reach:
    """What the walks of a whole check have met. Projects may share roles."""

    tasks_by_project: dict[Project, set[Task]] = field(default_factory=dict)
    no_log_tasks: set[Task] = field(default_factory=set)
    # Loaded under `no_log`, as variables or as tasks that do not parse.
    no_log_files: set[str] = field(default_factory=set)
    # Each with the project that first entered it.
    roles: dict[str, Project] = field(default_factory=dict)
    # By role: the groups of the hosts that playbooks apply it to.
    groups_given: dict[str, set[str]] = field(default_factory=dict)
    # Each of these is walked on its own, unless an importer covers all of it.
    checked_playbooks: set[str] = field(default_factory=set)
    focus: Focus | None = None

    @property
    def tasks(self) -> set[Task]:
        return set().union(*self.tasks_by_project.values())


class Session:
    def __init__(self, project: Project, settings: Settings, reach: Reach) -> None:
        self.project = project
        self.settings = settings
        self.reach = reach
        # A role that only another project uses, such as its example, is still walked on its own.
        self.reached = reach.tasks_by_project.setdefault(project, set())
        self.tables = Tables(settings.modules, settings.services)
        chosen = (
            ChosenRelease(*settings.release)
            if settings.release
            else project.built(release_of_project)
        )
        self.facts = ProjectFacts(
            project, settings, self.tables, Names(project), Vocabulary(project), chosen
        )
        self.evaluator = Evaluator(project, chosen.release)
        self.definitions = self.evaluator.definitions
        self.keywords_for = cache(self._keywords_for)
        self.is_for_one_machine = cache(partial(is_for_one_machine, project))
        self.no_frame = Frame()
        self.kept = Kept()
        self.watching: Watching | None = None
        self._extra_variables: dict[tuple[str, ...], tuple[Layer, Gaps]] = {}
        self._inventories: dict[tuple[str, ...], Inventory] = {}
        self._environments: dict[tuple[tuple[str, ...], str], Environment] = {}

    def has_reached(self, tasks: Collection[Task]) -> bool:
        """Whether this project has, or one around it, such as that of a collection's playbooks."""
        root, by_project = f"{self.project.root}/", self.reach.tasks_by_project
        around = (
            each for project, each in by_project.items() if root.startswith(f"{project.root}/")
        )
        return not all(reached.isdisjoint(tasks) for reached in around)

    def _keywords_for(self, tags: tuple[str, ...]) -> Keywords:
        """Those that a run starts with. It takes what these tags ask for, and all the rest."""
        asked = Flags(tags=("all", *tags) if tags else ())
        return Keywords({}, Tagging(self.project.config, asked))

    def inventory(self, sources: tuple[str, ...]) -> Inventory:
        if sources not in self._inventories:
            self._inventories[sources] = load_inventory(
                self.project.disk, sources, self.project.config
            )
        return self._inventories[sources]

    def environment(self, sources: tuple[str, ...], folder: str) -> Environment:
        if (sources, folder) not in self._environments:
            environment = Environment(
                self.project, self.definitions, self.inventory(sources), folder
            )
            self._environments[sources, folder] = environment
        return self._environments[sources, folder]

    def extra_variables(self, given: tuple[str, ...]) -> tuple[Layer, Gaps]:
        """What `-e` defines, and its files that are encrypted."""
        if given not in self._extra_variables:
            mappings = {text: self._extra(text) for text in given}
            layers = (self.definitions.layer(mappings[text], Source.EXTRA) for text in given)
            unread = [text[1:] for text, mapping in mappings.items() if mapping is None]
            names, fixed = self.settings.extra_names, self.definitions.fixed
            unknown = {name: fixed(name, named(name), Source.EXTRA) for name in names}
            self._extra_variables[given] = self.definitions.stack(unknown, *layers), vaults(unread)
        return self._extra_variables[given]

    def _extra(self, text: str) -> dict[Yaml, Yaml] | None:
        tree: Yaml
        if text.startswith("@"):
            path = os.path.abspath(text[1:])
            if not self.project.disk.is_file(path):
                raise CannotCheck(f"the file of extra variables {text[1:]} does not exist")
            tree = self.project.disk.load(path, dict, "a mapping of variables")
        elif text.lstrip().startswith(("{", "[")):
            try:
                tree = parse_yaml(text, "")
            except Unreadable as problem:
                raise CannotCheck(f"an -e argument is {problem.reason}") from None
        else:
            tree = split_pairs(text, Position(""))
        if tree is not None and (not isinstance(tree, dict) or FREE_FORM in tree):
            raise CannotCheck("an -e argument should be key=value pairs, a mapping, or @FILE")
        return tree
