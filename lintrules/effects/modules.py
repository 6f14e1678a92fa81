"""The effects of one call of a module."""

import posixpath
import re
from collections.abc import Callable, Iterator

from lintrules.effects import programs
from lintrules.effects.arguments import Arguments
from lintrules.effects.command_modules import of_command, of_script
from lintrules.effects.file_modules import FILE_MODULES, inside
from lintrules.effects.kinds import (
    WILDCARD,
    Account,
    Administer,
    Call,
    Effect,
    Install,
    Need,
    Opaque,
    Provision,
    Read,
    SeeProcess,
    Service,
    TrustHostKey,
    Wait,
    Write,
    WriteKind,
    address_in,
    clean_path,
    ssh_checks,
)
from lintrules.effects.service_modules import action_in, of_service
from lintrules.jinja.operations import to_flag
from lintrules.knowledge.tables import ModuleFacts, Tables
from lintrules.project.tasks import COMMAND_MODULES, FREE_FORM
from lintrules.syntax.yaml_tree import as_list
from lintrules.values.terms import to_text


def effects_of(module: str, arguments: Arguments, tables: Tables) -> tuple[Effect, ...]:
    short = module.rpartition(".")[2]
    described = module in tables.own_modules or short in tables.own_modules
    if short in ("command", "shell", "raw") and not described:
        return tuple(of_command(short, arguments, tables))
    if short == "script" and not described:
        return tuple(of_script(arguments, tables))
    if FREE_FORM in arguments and short != "script" and short not in _NO_EFFECTS_IN_FREE_FORM:
        return (Opaque((module,)),)
    if short in _SPECIAL and not described:
        return tuple(_SPECIAL[short](arguments))
    facts = tables.module(module)
    return tuple(_described(facts, arguments) if facts else _guessed(module, arguments))


def _described(facts: ModuleFacts, arguments: Arguments) -> Iterator[Effect]:
    absent = arguments.get("state") in ("absent", "removed")
    if path := arguments.first(*facts.writes):
        name = posixpath.basename((arguments.text(*facts.url) or "").partition("?")[0])
        path = inside(to_text(path), name) if name else to_text(path)
        parents = facts.makes_parents or path.endswith("/")
        kind: WriteKind = "edit" if absent else "into" if path.endswith("/") else "file"
        write = arguments.write(path, kind).but(makes_parents=parents, optional=absent)
        returned_as = () if kind == "into" else ("dest", "filename")
        write = write.but(generated=facts.generates)
        yield write.but(mode=write.mode or facts.mode or None, returned_as=returned_as)
        yield from (write.but(path=write.path + suffix, mode=None) for suffix in facts.beside)
    if path := arguments.first(*facts.edits):
        creates = arguments.flag("create") and not absent
        content = arguments.text("line", "block", "content", "replace")
        write = arguments.write(path, "edit").but(makes_parents=creates, optional=absent)
        pattern = arguments.text("regexp", "marker") or ""
        removed = (content or "") if absent else ""
        yield write.but(content=None if absent else content, pattern=pattern + removed)
    if path := arguments.first(*facts.folder):
        yield arguments.write(path, "folder").but(makes_parents=True, recursive=True, fills=True)
    for path in as_list(arguments.first(*facts.reads)) if not absent else ():
        if "://" not in to_text(path):
            yield Read(clean_path(path).replace("*", WILDCARD))
    for path in as_list(arguments.first(*facts.sources)):
        yield Read(clean_path(path), local=True)
    if (packages := arguments.first(*facts.installs)) and not absent:
        names = list(map(to_text, as_list(packages)))
        yield from programs.package_files(names)
        yield from ssh_checks(name for name in names if name.startswith("git+ssh:"))
        yield Install(tuple(names))
    if (
        facts.administers
        and arguments.get("scope") in (None, "system")
        and _acts_on_the_system(facts, arguments)
    ):
        yield Administer(facts.administers)
    if (user := arguments.text(*facts.needs_user)) and not absent:
        yield Need(user, "user")
    if facts.service:
        yield from of_service(facts, arguments)
    elif facts.waits:
        yield Wait(arguments.text(*facts.host), arguments.text(*facts.port))
    if facts.calls or arguments.first(*facts.url):
        yield _call(facts, arguments)
    if facts.provisions and not absent:
        yield Provision()
    if facts.trusts_host_key and not absent:
        yield TrustHostKey()


def _acts_on_the_system(facts: ModuleFacts, arguments: Arguments) -> bool:
    """Not for a user's own units, nor when the module is only asked for a state or a list."""
    is_users_own = to_flag(arguments.get("user")) is True
    only_asks = "list" in arguments or arguments.keys() <= {*facts.service, "scope"}
    return not (is_users_own or only_asks)


def _call(facts: ModuleFacts, arguments: Arguments) -> Call:
    host, port = arguments.text(*facts.host), arguments.text(*facts.port)
    if url := arguments.text(*facts.url):
        host, port = address_in(url) or (url.partition("/")[0], None)
    codes = re.split(r"[,\s]+", " ".join(map(to_text, as_list(arguments.get("status_code")))))
    changes = (arguments.text("method") or "GET").upper() not in ("GET", "HEAD")
    # Ansible gives the status -1 to a refused connection.
    probes = "-1" in codes
    # Beside the codes of work that is done, it is only tolerated.
    accepts_202 = changes and [code for code in codes if code.startswith("2")] == ["202"]
    return Call(
        host,
        port,
        facts.calls or None,
        patience=facts.patience,
        accepts_202=accepts_202,
        optional=probes,
    )


def _guessed(module: str, arguments: Arguments) -> Iterator[Effect]:
    if path := arguments.first("dest"):
        yield arguments.write(path, "file").but(guessed=True)
    action = action_in(arguments.first("action", "state"))
    if action and (name := arguments.text("name")) and to_flag(arguments.get("detach", True)):
        container = "image" in arguments or "container" in f"{module} {arguments.get('action')}"
        yield Service(name, action, container, guessed=True)
    if arguments.flag("wait"):
        yield Wait(guessed=True)
    # A file's path is a write already; it must not also pass for a change to the folders above.
    is_file = bool(posixpath.splitext(to_text(path))[1])
    rest = (value for key, value in arguments.items() if key != "dest" or not is_file)
    yield Opaque((module, *(to_text(each) for each in rest if not isinstance(each, (list, dict)))))


def _user(arguments: Arguments) -> Iterator[Effect]:
    if arguments.get("state") != "absent" and (name := arguments.text("name", "user")):
        listed = [*as_list(arguments.get("group")), *as_list(arguments.get("groups"))]
        groups = (part.strip() for each in listed for part in to_text(each).split(","))
        own_group = arguments.get("group") is None
        home, adjusts = arguments.text("home"), arguments.flag("append")
        given = to_flag(arguments.get("create_home", arguments.get("createhome", True)))
        makes_home = None if not isinstance(given, bool) or (adjusts and not given) else given
        joined = tuple(filter(None, groups))
        account = Account(name, "user", joined, home, own_group, adjusts, makes_home)
        replaces = arguments.get("groups") is not None and not adjusts
        yield account.but(primary_group=arguments.text("group"), replaces_groups=replaces)
        if to_flag(arguments.get("generate_ssh_key")) is True:
            default = f".ssh/id_{arguments.text('ssh_key_type') or 'rsa'}"
            path = posixpath.join(f"~{name}", arguments.text("ssh_key_file") or default)
            key = Write(
                clean_path(path), owner=name, makes_parents=True, generated=True, optional=True
            )
            yield from (key.but(mode="0600"), key.but(path=f"{key.path}.pub"))
    yield Administer("manage accounts")


def _group(arguments: Arguments) -> Iterator[Effect]:
    if arguments.get("state") != "absent" and (name := arguments.text("name")):
        yield Account(name, "group")
    yield Administer("manage accounts")


def _wait_for(arguments: Arguments) -> Iterator[Effect]:
    port, path = arguments.text("port"), arguments.text("path")
    if (path or "").endswith(".pid") and not port:
        yield SeeProcess()
    # With neither, it only sleeps.
    elif (port or path) and arguments.get("state") not in ("stopped", "absent", "drained"):
        yield Wait(arguments.text("host"), port, path)


_NO_EFFECTS_IN_FREE_FORM = frozenset({"meta", "include_vars", "set_fact", "debug", "add_host"})
_SPECIAL: dict[str, Callable[[Arguments], Iterator[Effect]]] = {
    **FILE_MODULES,
    "user": _user,
    "group": _group,
    "wait_for": _wait_for,
    "win_wait_for": _wait_for,
    "service_facts": lambda arguments: iter([SeeProcess()]),
}
# Those whose effects are written here, not in the table.
KNOWN_MODULES = frozenset({*_SPECIAL, *COMMAND_MODULES})
