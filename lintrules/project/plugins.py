"""What a project's own plugins may supply, learned from their text alone."""

import ast
import os
import re
from functools import cached_property

from lintrules.lazy_regex import regex
from lintrules.project.config import Config, is_searched_by_default
from lintrules.project.disk import Disk
from lintrules.project.module_sources import python_nodes

_JINJA_FOLDERS = regex(r"/(?:(?:filter|test)_plugins|plugins/(?:filter|test)s?)/")
_MODULE_FOLDERS = regex(r"/(?:library|action_plugins|plugins/(?:modules|actions?))/")
_LOOKUP_FOLDERS = regex(r"/(?:lookup_plugins|plugins/lookups?)/")
_VARS_FOLDERS = regex(r"/(?:vars_plugins|plugins/vars)/")
_KEY_IN_SOURCE = regex(r"""(\w+)(?:["']|=)""")


class Plugins:
    def __init__(self, disk: Disk, configs: list[Config], files: list[str]) -> None:
        self.disk = disk
        self.configs = configs
        self.files = files
        self._fact_names: dict[str, frozenset[str]] = {}

    def _sources(self, folders: re.Pattern[str], *keys: str) -> list[str]:
        configured = [f for config in self.configs for key in keys for f in config.paths(key)]
        found = [file for file in self.files if folders.search(file)]
        return found + [
            f"{folder}/{name}" for folder in configured for name in self.disk.entries(folder)
        ]

    def _lie_outside(self, *keys: str) -> bool:
        """A folder of the controller that the settings name, and that is not here."""
        folders = (f for config in self.configs for key in keys for f in config.paths(key))
        return any(not (self.disk.exists(each) or is_searched_by_default(each)) for each in folders)

    @cached_property
    def _jinja_names(self) -> set[str] | None:
        """The filters and tests that the plugins list; None when one names its own elsewhere."""
        if self._lie_outside("filter_plugins", "test_plugins"):
            return None
        names: set[str] = set()
        for path in self._sources(_JINJA_FOLDERS, "filter_plugins", "test_plugins"):
            text = self.disk.peek(path) if path.endswith(".py") else ""
            if "FilterModule" in text or "TestModule" in text:
                if (listed := _listed_names(text)) is None:
                    return None
                names |= listed
        return names

    def may_define_jinja_name(self, name: str) -> bool:
        return self._jinja_names is None or name in self._jinja_names

    @cached_property
    def _lookups(self) -> set[str]:
        paths = self._sources(_LOOKUP_FOLDERS, "lookup_plugins")
        return {os.path.splitext(os.path.basename(path))[0] for path in paths}

    def may_define_lookup(self, name: str) -> bool:
        return name in self._lookups or self._lie_outside("lookup_plugins")

    @cached_property
    def module_files(self) -> list[str]:
        return self._sources(_MODULE_FOLDERS)

    @cached_property
    def module_folders(self) -> list[str]:
        """Those that the settings name."""
        keys = ("library", "action_plugins")
        return [folder for config in self.configs for key in keys for folder in config.paths(key)]

    @cached_property
    def configured_modules(self) -> list[str]:
        return [path for folder in self.module_folders for path in self.disk.files_below(folder)]

    @cached_property
    def _modules(self) -> dict[str, str]:
        paths = (*self.module_files, *self.configured_modules)
        return {os.path.splitext(os.path.basename(path))[0]: path for path in paths}

    def fact_names(self, module: str) -> frozenset[str]:
        """The facts that a module may return, or their prefixes; none if it returns no facts."""
        if module not in self._fact_names:
            text = self.disk.peek(self._modules[module]) if module in self._modules else None
            stem = re.sub(r"_(?:facts?|vars|info)$", "", module)
            names: set[str] = set()
            if text is None and module.endswith(("_facts", "_vars")):
                names = {stem, stem + "s", stem.partition("_")[0]}
            elif text and "ansible_facts" in text:
                names = {stem, *_KEY_IN_SOURCE.findall(text)}
            self._fact_names[module] = frozenset(names)
        return self._fact_names[module]

    @cached_property
    def fact_actions(self) -> set[str]:
        """The actions that return facts. Unlike a module, one sees every variable."""
        actions = (n for n, path in self._modules.items() if "action" in path.split("/")[-2])
        return set(filter(self.fact_names, actions))

    def may_set(self, module: str, name: str) -> bool:
        names = self.fact_names(module)
        return name in names or (module not in self._modules and name.partition("_")[0] in names)

    @cached_property
    def has_vars_plugin(self) -> bool:
        listed = ",".join(config.get("vars_plugins_enabled") or "" for config in self.configs)
        enabled = listed.replace(" ", "").split(",")
        foreign = any(name and not name.endswith("host_group_vars") for name in enabled)
        return foreign or bool(self._sources(_VARS_FOLDERS, "vars_plugins"))


def _listed_names(source: str) -> set[str] | None:
    """The keys of the mappings that `filters()` and `tests()` return, if they are written out."""
    nodes = python_nodes(source) or []
    methods = (
        n for n in nodes if isinstance(n, ast.FunctionDef) and n.name in ("filters", "tests")
    )
    keys: list[object] = []
    for returned in (n.value for m in methods for n in ast.walk(m) if isinstance(n, ast.Return)):
        match returned:
            case ast.Dict(keys=written):
                keys += [key.value if isinstance(key, ast.Constant) else None for key in written]
            case ast.Call(func=ast.Name(id="dict"), args=[], keywords=keywords):
                keys += [keyword.arg for keyword in keywords]
            case _:
                return None
    return set(map(str, keys)) if keys and None not in keys else None
