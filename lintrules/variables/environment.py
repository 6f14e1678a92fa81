"""An inventory with its variable files, as seen from one playbook folder. It never changes."""

from functools import cached_property

from lintrules.project.inventory import Inventory
from lintrules.project.project import Project
from lintrules.project.variable_files import Variables, variables_named
from lintrules.syntax.yaml_tree import Yaml
from lintrules.values.gaps import SUPPLIER, Gaps, vaults
from lintrules.variables.definitions import Definition, Definitions, Layer, Source
from lintrules.variables.host_classes import representatives
from lintrules.variables.host_values import HostValues
from lintrules.variables.questions import Key

_KINDS = ("group_vars", "host_vars")
# Ansible's default for `precedence`, weakest first.
_PRECEDENCE = """all_inventory groups_inventory all_plugins_inventory all_plugins_play
groups_plugins_inventory groups_plugins_play""".split()
_IDENTITY = ("inventory_hostname", "inventory_hostname_short")


class Environment:
    def __init__(
        self, project: Project, definitions: Definitions, inventory: Inventory, *of_the_play: str
    ) -> None:
        self.project = project
        self.definitions = definitions
        self.inventory = inventory
        self.of_the_play = of_the_play
        # With no inventory, the root is where one would most likely lie.
        beside = inventory.folders or [project.root]
        self.folders = list(
            dict.fromkeys([*(f for f in beside if f not in of_the_play), *of_the_play])
        )
        self._beside = beside
        self._elsewhere: dict[tuple[str, ...], Environment] = {}
        self.files: set[str] = set(inventory.files)
        self.members = {name: tuple(inventory.members(name)) for name in inventory.groups}
        self._files: dict[tuple[str, str], Variables] = {}
        self._group_layers: dict[frozenset[str], tuple[Layer, Gaps]] = {}
        self._host_layers: dict[tuple[str, frozenset[str]], tuple[Layer, Gaps]] = {}
        self._with_ancestors: dict[frozenset[str], frozenset[str]] = {}
        self.groups_of = {
            name: self.with_ancestors(frozenset(host.groups))
            for name, host in inventory.hosts.items()
        }
        own = {name: self._own_values(name) for name in inventory.hosts}
        self.walked = representatives(self.groups_of, own)
        # With no host to show them, the groups could hold anything.
        self.is_open = inventory.dynamic or not inventory.hosts

    def seen_from(self, folders: tuple[str, ...]) -> "Environment":
        """With the variables of these folders, in place of those beside the playbook."""
        disk, own = self.project.disk, self.of_the_play
        differing = {*folders, *own} - {*self._beside} if folders != own else ()
        if not any(disk.is_folder(f"{each}/{kind}") for each in differing for kind in _KINDS):
            return self
        if folders not in self._elsewhere:
            self._elsewhere[folders] = Environment(
                self.project, self.definitions, self.inventory, *folders
            )
        return self._elsewhere[folders]

    def names_in_files_of(self, host: str) -> set[str]:
        return {str(key) for each in self._variables("host_vars", host).mappings for key in each}

    def with_ancestors(self, groups: frozenset[str]) -> frozenset[str]:
        if groups not in self._with_ancestors:
            above = (name for group in groups for name in self.inventory.ancestors(group))
            self._with_ancestors[groups] = frozenset({*groups, *above, "all"})
        return self._with_ancestors[groups]

    def _variables(self, kind: str, name: str) -> Variables:
        if (kind, name) not in self._files:
            found = self._files[kind, name] = Variables()
            config = self.project.config
            plugins, suffixes = (
                config.words("vars_plugins_enabled"),
                config.words("yaml_valid_extensions"),
            )
            # A plugin that stands in for Ansible's own most likely reads the same files.
            for folder in self.folders if plugins != [] else ():
                found.extend(
                    variables_named(self.project.disk, f"{folder}/{kind}", name, suffixes=suffixes)
                )
            self.files.update(found.files)
        return self._files[kind, name]

    def _may_have_variables(self, group: str) -> bool:
        return group in self.members or bool(self._variables("group_vars", group).files)

    def groups_with_variables(self, host: str) -> frozenset[str]:
        return self.with_ancestors(self.groups_of[host] & self._groups_with_variables)

    @cached_property
    def _groups_with_variables(self) -> set[str]:
        groups = self.inventory.groups.items()
        return {n for n, own in groups if own.variables or self._variables("group_vars", n).files}

    @cached_property
    def host_values(self) -> HostValues:
        return HostValues(self)

    def unread_files_of(self, host: str) -> list[str]:
        return self._variables("host_vars", host).unread

    def own_mappings(self, name: str) -> list[dict[Yaml, Yaml]]:
        host = self.inventory.hosts.get(name)
        return [*([host.variables] if host else []), *self._variables("host_vars", name).mappings]

    def _own_values(self, name: str) -> dict[str, object]:
        pairs = (pair for mapping in self.own_mappings(name) for pair in mapping.items())
        return {key: len(v) if isinstance(v, (list, dict)) else v for key, v in pairs}

    def differ_in(self, hosts: list[str], asked: set[Key]) -> bool:
        """Whether one of these variables has not the same value for all of these hosts."""
        names = {key for key in asked if isinstance(key, str)}
        if len(hosts) > 1 and not names.isdisjoint(_IDENTITY):
            return True
        merged = ({k: v for m in self.own_mappings(host) for k, v in m.items()} for host in hosts)
        values = ({name: own[name] for name in names & own.keys()} for own in merged)
        first = next(values)
        return any(other != first for other in values)

    def _stack(self, mappings: list[dict[Yaml, Yaml]]) -> Layer:
        definitions = self.definitions
        return definitions.stack(*(definitions.layer(m, Source.INVENTORY) for m in mappings))

    def group_layer(self, groups: frozenset[str]) -> tuple[Layer, Gaps]:
        """The groups' variables, and the files that could not be read."""
        if groups not in self._group_layers:
            ordered = self.inventory.by_precedence({*groups, "all"})
            steps = self.project.config.words("precedence") or _PRECEDENCE
            mappings = [each for step in steps for each in self._of_step(step, ordered)]
            unread = [
                path for name in ordered for path in self._variables("group_vars", name).unread
            ]
            self._group_layers[groups] = self._stack(mappings), vaults(unread)
        return self._group_layers[groups]

    def _of_step(self, step: str, ordered: list[str]) -> list[dict[Yaml, Yaml]]:
        """For one entry of `precedence`. The first group is `all`."""
        whose, _, source = step.partition("_")
        names, known = ordered[:1] if whose == "all" else ordered[1:], self.inventory.groups
        if source == "inventory":
            return [known[name].variables for name in names if name in known]
        folders = {"plugins_inventory": self._beside, "plugins_play": self.of_the_play}
        # Each folder's files for all groups outrank those of the folder before.
        return [
            mapping
            for folder in folders.get(source, ())
            for name in names
            for mapping in self._variables("group_vars", name).mappings
            if getattr(mapping, "at", ("",))[0].startswith(f"{folder}/group_vars/")
        ]

    def host_layer(self, name: str, groups: frozenset[str]) -> tuple[Layer, Gaps]:
        if (name, groups) in self._host_layers:
            return self._host_layers[name, groups]
        with_variables = frozenset(filter(self._may_have_variables, groups))
        if with_variables != groups:
            self._host_layers[name, groups] = self.host_layer(name, with_variables)
        else:
            shared, gaps = self.group_layer(groups)
            layer = self.definitions.stack(shared, self._stack(self.own_mappings(name)))
            gaps |= vaults(self._variables("host_vars", name).unread)
            self._host_layers[name, groups] = (
                layer,
                gaps | {SUPPLIER} if self.inventory.dynamic else gaps,
            )
        return self._host_layers[name, groups]

    @cached_property
    def overruled(self) -> list[tuple[Definition, Definition]]:
        """Each value of a group that always loses to a file of a higher kind, with the winner."""
        found = []
        of_the_play = tuple(f"{each}/group_vars/" for each in self.of_the_play)
        for name, group in self.inventory.groups.items():
            files = self._variables("group_vars", name).mappings if self.members[name] else ()
            for mapping in (group.variables, *files) if group.variables or files else ():
                winners = self.group_layer(self.with_ancestors(frozenset([name])))[0]
                for loser in self.definitions.layer(mapping, Source.INVENTORY).values():
                    path = (winner := winners.get(loser.name, loser)).at.path
                    if mapping is group.variables:
                        is_higher = "/group_vars/" in path
                    else:
                        is_higher = path.startswith(of_the_play) > loser.at.path.startswith(
                            of_the_play
                        )
                    found += [(loser, winner)] * is_higher
        return found

    def variable_folders(self) -> list[str]:
        return [f"{f}/{kind}" for f in self.folders for kind in _KINDS]
