"""The tables of modules, programs, services and places, under a project's own entries."""

import difflib
import fnmatch
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from typing import Literal, TypeVar, cast

from lintrules.errors import CannotCheck
from lintrules.lazy_regex import regex

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Names = tuple[str, ...]
# By name, as TOML gives them.
Entries = Mapping[str, Mapping[str, object]]


@dataclass(frozen=True)
class ModuleFacts:
    """Each tuple holds the names of an argument, with its aliases."""

    writes: Names = ()
    edits: Names = ()
    folder: Names = ()
    reads: Names = ()
    # Files that it reads on the controller.
    sources: Names = ()
    makes_parents: bool = False
    # Of the file that it writes, when the task gives none.
    mode: str = ""
    # It makes the file up, as it does a key, and those with these suffixes beside it.
    generates: bool = False
    beside: Names = ()
    # What it does that only root may.
    administers: str = ""
    installs: Names = ()
    needs_user: Names = ()
    service: Names = ()
    action: Names = ("state",)
    container: bool = False
    calls: str = ""
    url: Names = ()
    host: Names = ()
    port: Names = ()
    # Seconds for which its driver looks for the server.
    patience: int = 0
    waits: bool = False
    provisions: bool = False
    trusts_host_key: bool = False


@dataclass(frozen=True)
class ServiceFacts:
    names: Names = ()
    ports: Names = ()
    clients: Names = ()
    has_clients: bool = True
    blocks: bool = False
    # It opens its port before the start returns, though it may not answer yet.
    binds_first: bool = False
    # As it is packaged, a client that follows the start is answered.
    answers_at_once: bool = False
    # As `blocks`, but only for the unit of its RPM package.
    blocks_as_rpm: bool = False


@dataclass(frozen=True)
class ProgramFacts:
    """Each tuple holds options, or places among the operands: programs.toml lists them."""

    reads: Names = ()
    writes: Names = ()
    edits: Names = ()
    into: Names = ()
    fills: Names = ()
    valued: Names = ()
    unless: Names = ()
    # Suffixes of the further files that it makes beside one that it writes.
    beside: Names = ()
    # The words with which it only checks a file.
    validates: Names = ()
    makes_parents: bool = False
    mode: str = ""
    uses_ssh: bool = False


Facts = TypeVar("Facts", ModuleFacts, ServiceFacts, ProgramFacts)


def _entry(form: type[Facts], where: str, entry: Mapping[str, object]) -> Facts:
    defaults = {field.name: field.default for field in fields(form)}
    values: dict[str, object] = {}
    for key, value in entry.items():
        if key not in defaults:
            near = difflib.get_close_matches(key, defaults, 1)
            hint = f"did you mean '{near[0]}'?" if near else f"the keys are {', '.join(defaults)}"
            raise CannotCheck(f"{where}: unknown key '{key}'; {hint}")
        items = value if isinstance(value, list) else [value]
        if isinstance(defaults[key], tuple) and all(type(item) in (str, int) for item in items):
            values[key] = tuple(map(str, items))
        elif type(value) is type(defaults[key]):
            values[key] = value
        else:
            kinds = {
                tuple: "a list of names",
                bool: "true or false",
                str: "a name",
                int: "a whole number",
            }
            raise CannotCheck(f"{where}: '{key}' should be {kinds[type(defaults[key])]}")
    build: Callable[..., Facts] = form
    return build(**values)


def check_entry(
    kind: Literal["modules", "services"], name: str, entry: Mapping[str, object]
) -> None:
    if kind == "modules":
        _entry(ModuleFacts, f"{kind}.{name}", entry)
    else:
        _entry(ServiceFacts, f"{kind}.{name}", entry)


@cache
def _built_in(kind: str) -> Entries:
    with open(os.path.join(os.path.dirname(__file__), f"{kind}.toml"), "rb") as file:
        return tomllib.load(file)


def _table(form: type[Facts], kind: str, own: Entries) -> dict[str, Facts]:
    entries = {**own, **{name: e for name, e in _built_in(kind).items() if name not in own}}
    return {name: _entry(form, f"{kind}.{name}", entry) for name, entry in entries.items()}


class Places:
    """The folders of a new Linux host, and whose they are."""

    def __init__(self, table: Mapping[str, object]) -> None:
        def paths(key: str) -> Names:
            return tuple(cast(list[str], table[key]))

        self.system = frozenset(paths("system"))
        self.packaged = frozenset(paths("packaged"))
        self.temporary = paths("temporary")
        self.anyones = paths("anyones")
        self.shared = paths("shared")
        self.state = paths("state")
        self.stock_accounts = frozenset(paths("stock_accounts"))
        self._stock_files, self._stock_services = (
            regex("|".join(map(fnmatch.translate, paths(key))))
            for key in ("stock_files", "stock_services")
        )
        self.modes = cast(dict[str, str], table["modes"])
        self.homes = cast(dict[str, str], table["homes"])
        self.packages = cast(dict[str, list[str]], table["packages"])
        self.of_account = cast(dict[str, list[str]], table["accounts"])

    def may_be_stock(self, path: str) -> bool:
        return bool(self._stock_files.match(path))

    def is_stock_service(self, name: str) -> bool:
        return bool(self._stock_services.match(name))

    def is_folder(self, path: str) -> bool:
        return path in self.system or path in self.packaged or path in self.temporary


PLACES = Places(_built_in("places"))


@lru_cache(maxsize=1 << 12)
def plain_name(name: str) -> str:
    """A service's name without the parts that vary in how it is spelled."""
    return name.lower().replace("_", "-").removesuffix(".service")


def _fits(name: str, pattern: str) -> bool:
    """Most patterns are plain names, and need not be compiled."""
    is_plain = "*" not in pattern and "?" not in pattern and "[" not in pattern
    return name == pattern if is_plain else fnmatch.fnmatchcase(name, pattern)


class Tables:
    def __init__(self, modules: Entries, services: Entries) -> None:
        self.modules = _table(ModuleFacts, "modules", modules)
        self.services = _table(ServiceFacts, "services", services)
        self.usages = cache(self._usages)
        self.own_modules = frozenset(modules)
        self.module = cache(self._module)
        self.service_named = cache(self._service_named)
        self.service_of_client = cache(self._service_of_client)

    def _module(self, full_name: str) -> ModuleFacts | None:
        short = full_name.rpartition(".")[2]
        exact = self.modules.get(full_name) or self.modules.get(short)
        patterns = (name for name in self.modules if "*" in name)
        matches = (self.modules[name] for name in patterns if fnmatch.fnmatchcase(short, name))
        return exact or next(matches, None)

    @cached_property
    def programs(self) -> dict[str, ProgramFacts]:
        return _table(ProgramFacts, "programs", {})

    def _usages(self, program: str) -> list[tuple[list[str], ProgramFacts]]:
        """The program's entries, each with the subcommand that it is for."""
        usages = ((key.split(), facts) for key, facts in self.programs.items())
        return [(words[1:], f) for words, f in usages if _fits(program, words[0])]

    def _service_named(self, name: str) -> str | None:
        name = plain_name(name)
        name = name if name.endswith((".timer", ".socket")) else name.partition("@")[0]
        return next((key for key, each in self._service_names if _fits(name, each)), None)

    @cached_property
    def _service_names(self) -> list[tuple[str, str]]:
        services = self.services.items()
        return [(key, plain_name(each)) for key, facts in services for each in (key, *facts.names)]

    @cached_property
    def service_ports(self) -> frozenset[str]:
        return frozenset(port for facts in self.services.values() for port in facts.ports)

    def _service_of_client(self, program: str) -> str | None:
        for key, facts in self.services.items():
            if any(_fits(program, client) for client in facts.clients):
                return key
        return None
