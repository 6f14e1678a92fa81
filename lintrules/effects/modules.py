"""The effects of one call of a module."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from lintrules.effects import commands, programs
from lintrules.effects.kinds import (
    Account,
    Action,
    Call,
    DaemonReload,
    Effect,
    Install,
    Need,
    Opaque,
    Provision,
    Read,
    Service,
    TrustHostKey,
    Wait,
    Write,
    WriteKind,
    address_in,
    clean_path,
)
from lintrules.effects.tables import ModuleFacts, Tables
from lintrules.project.tasks import COMMAND_MODULES, FREE_FORM
from lintrules.syntax.yaml_tree import as_list
from lintrules.values.filters import to_bool
from lintrules.values.unknown import is_unknown, named, to_text


class Arguments(dict[str, Any]):
    """A module's evaluated arguments, with the text of the file that it deploys, if known."""

    content: str | None = None

    def first(self, *names: str) -> Any:
        return next((self[name] for name in names if self.get(name) is not None), None)

    def text(self, *names: str) -> str | None:
        value = self.first(*names)
        return None if value is None else to_text(value)

    def flag(self, *names: str) -> bool:
        """Whether it is on, or may be."""
        return to_bool(self.first(*names)) is not False

    def write(self, path: Any, kind: WriteKind, **more: Any) -> Write:
        mode = self.get("mode")
        mode = f"{mode:04o}" if type(mode) is int else self.text("mode")
        return Write(clean_path(path), kind, self.text("owner"), self.text("group"), mode, **more)


def effects_of(module: str, arguments: Arguments, tables: Tables) -> tuple[Effect, ...]:
    short = module.rpartition(".")[2]
    described = module in tables.own_modules or short in tables.own_modules
    if short in ("command", "shell", "raw") and not described:
        return tuple(_command(short, arguments, tables))
    if FREE_FORM in arguments and short != "script" and short not in _NO_EFFECTS_IN_FREE_FORM:
        return (Opaque((module,)),)
    if short in _SPECIAL and not described:
        return tuple(_SPECIAL[short](arguments))
    facts = tables.module(module)
    return tuple(_described(facts, arguments) if facts else _guessed(module, arguments))


def _command(module: str, arguments: Arguments, tables: Tables) -> list[Effect]:
    reader = commands.CommandReader(tables, arguments.text("chdir"))
    if isinstance(argv := arguments.get("argv"), list):
        reader.run([to_text(word) for word in argv])
    elif module == "command":
        reader.run_line(arguments.text(FREE_FORM, "cmd", "argv") or "")
    else:
        reader.run_script(arguments.text(FREE_FORM, "cmd") or "")
    unknown = any(isinstance(effect, Opaque) for effect in reader.effects)
    if unknown and (created := arguments.text("creates")):
        reader.effects.append(Opaque((clean_path(created),)))
    if "removes" in arguments:
        return [replace(effect, optional=True) for effect in reader.effects]
    folder = arguments.text("chdir")
    return [Need(clean_path(folder), "folder"), *reader.effects] if folder else reader.effects


def _described(facts: ModuleFacts, arguments: Arguments) -> Iterator[Effect]:
    absent = arguments.get("state") in ("absent", "removed")
    if path := arguments.first(*facts.writes):
        parents = facts.makes_parents or to_text(path).endswith("/")
        kind: WriteKind = "into" if to_text(path).endswith("/") else "file"
        yield arguments.write(
            path, "edit" if absent else kind, makes_parents=parents, optional=absent
        )
    if path := arguments.first(*facts.edits):
        creates = arguments.flag("create") and not absent
        content = arguments.text("line", "block", "content", "replace")
        write = arguments.write(path, "edit", makes_parents=creates, optional=absent)
        yield replace(write, content=content, pattern=arguments.text("regexp", "marker") or "")
    if path := arguments.first(*facts.folder):
        yield arguments.write(path, "folder", makes_parents=True, recursive=True)
    if path := arguments.first(*facts.reads):
        yield Read(clean_path(path))
    if (packages := arguments.first(*facts.installs)) and not absent:
        yield Install(tuple(map(to_text, as_list(packages))))
    if (user := arguments.text(*facts.needs_user)) and not absent:
        yield Need(user, "user")
    if facts.service:
        yield from _service(facts, arguments)
    elif facts.waits:
        yield Wait(arguments.text(*facts.host), arguments.text(*facts.port))
    if facts.calls or arguments.first(*facts.url):
        yield _call(facts, arguments)
    if facts.provisions and not absent:
        yield Provision()
    if facts.trusts_host_key and not absent:
        yield TrustHostKey()


def _call(facts: ModuleFacts, arguments: Arguments) -> Call:
    host, port = arguments.text(*facts.host), arguments.text(*facts.port)
    if url := arguments.text(*facts.url):
        host, port = address_in(url) or (url.partition("/")[0], None)
    codes = re.split(r"[,\s]+", " ".join(map(to_text, as_list(arguments.get("status_code")))))
    changes = (arguments.text("method") or "GET").upper() not in ("GET", "HEAD")
    # Ansible gives the status -1 to a refused connection.
    probes = "-1" in codes
    accepts_202 = changes and "202" in codes
    return Call(host, port, facts.calls or None, accepts_202=accepts_202, optional=probes)


def _action(word: Any) -> Action | None:
    words = re.split(r"[\W_]+", word.lower()) if isinstance(word, str) else []
    for stem, action in _ACTIONS:
        if any(each.startswith(stem) for each in words) and not is_unknown(word):
            return action
    return None


def _service(facts: ModuleFacts, arguments: Arguments) -> Iterator[Effect]:
    if arguments.flag("daemon_reload", "daemon-reload", "daemon_reexec"):
        yield DaemonReload()
    state = arguments.first(*facts.action) or ("started" if facts.container else None)
    action = _action("started" if state == "healthy" else state)
    if facts.container and any(to_bool(arguments.get(key)) is True for key in _FORCED):
        action = "restart"
    if action and (name := arguments.text(*facts.service)):
        published = as_list(arguments.first("published_ports", "ports", "publish"))
        ports = tuple(to_text(each).split("/")[0].split(":")[-2:][0] for each in published)
        blocks = facts.waits or state == "healthy" or arguments.flag("wait")
        once = to_bool(arguments.get("detach", True)) is False
        if not once:
            name = posixpath.basename(name.rstrip("/"))
            queued = to_bool(arguments.get("no_block")) is True
            yield Service(name, action, facts.container, ports, blocks, queued)
    elif is_unknown(state):
        yield Opaque((arguments.text(*facts.service) or "",))


def _guessed(module: str, arguments: Arguments) -> Iterator[Effect]:
    if path := arguments.first("dest"):
        yield arguments.write(path, "file", guessed=True)
    action = _action(arguments.first("action", "state"))
    if action and (name := arguments.text("name")) and to_bool(arguments.get("detach", True)):
        container = "image" in arguments or "container" in f"{module} {arguments.get('action')}"
        yield Service(name, action, container, guessed=True)
    if arguments.flag("wait"):
        yield Wait(guessed=True)
    # A file's path is a write already; it must not also pass for a change to the folders above.
    is_file = bool(posixpath.splitext(to_text(path))[1])
    rest = (value for key, value in arguments.items() if key != "dest" or not is_file)
    yield Opaque((module, *(to_text(each) for each in rest if not isinstance(each, list | dict))))


def _file(arguments: Arguments) -> Iterator[Effect]:
    path = arguments.first("path", "dest", "name")
    state = arguments.get("state") or ("directory" if arguments.flag("recurse") else "file")
    kinds: dict[str, WriteKind] = {"directory": "folder", "absent": "remove", "file": "own"}
    kinds |= {"touch": "append", "link": "file", "hard": "file"}
    if isinstance(state, str) and state in kinds:
        recursive = arguments.flag("recurse")
        write = arguments.write(path, kinds[state], recursive=recursive, is_link=state == "link")
        yield replace(write, makes_parents=state == "directory")
    else:
        yield Opaque((clean_path(path),))


def _deploy(arguments: Arguments) -> Iterator[Effect]:
    source, target = arguments.text("src"), arguments.text("dest") or ""
    if source:
        yield from _source(source, arguments)
    parents = target.endswith("/") or bool(source and source.endswith("/"))
    if source and (target.endswith("/") or target in _WELL_KNOWN_FOLDERS):
        name = posixpath.basename(source) or repr(named("file"))
        target = f"{target}/{name}"
    content = arguments.text("content") or arguments.content
    yield arguments.write(target, "file", makes_parents=parents, content=content)


def _source(source: str, arguments: Arguments) -> Iterator[Effect]:
    remote = to_bool(arguments.get("remote_src"))
    if "copy" in arguments:
        remote = not arguments.flag("copy")
    if "://" in source:
        yield Call(*(address_in(source) or ()))
    elif isinstance(remote, bool):
        yield Read(clean_path(source), local=not remote)


def _unarchive(arguments: Arguments) -> Iterator[Effect]:
    yield from _source(arguments.text("src") or "", arguments)
    yield arguments.write(arguments.get("dest"), "into", recursive=True)


def _fetch(arguments: Arguments) -> Iterator[Effect]:
    source, target = clean_path(arguments.get("src")), arguments.text("dest") or ""
    yield Read(source, optional=to_bool(arguments.get("fail_on_missing", True)) is not True)
    if not arguments.flag("flat"):
        target = f"{target}/{named('inventory_hostname', per_host=True)!r}/{source}"
    elif target.endswith("/"):
        target += posixpath.basename(source)
    content = repr(named("fetched", per_host=True))
    yield Write(clean_path(target), local=True, makes_parents=True, content=content)


def _user(arguments: Arguments) -> Iterator[Effect]:
    if arguments.get("state") != "absent" and (name := arguments.text("name", "user")):
        listed = [*as_list(arguments.get("group")), *as_list(arguments.get("groups"))]
        groups = (part.strip() for each in listed for part in to_text(each).split(","))
        own_group = arguments.get("group") is None
        home, adjusts = arguments.text("home"), arguments.flag("append")
        yield Account(name, "user", tuple(filter(None, groups)), home, own_group, adjusts)


def _group(arguments: Arguments) -> Iterator[Effect]:
    if arguments.get("state") != "absent" and (name := arguments.text("name")):
        yield Account(name, "group")


def _wait_for(arguments: Arguments) -> Iterator[Effect]:
    port, path = arguments.text("port"), arguments.text("path")
    # With neither, it only sleeps.
    if (port or path) and arguments.get("state") not in ("stopped", "absent", "drained"):
        yield Wait(arguments.text("host"), port, path)


def _script(arguments: Arguments) -> Iterator[Effect]:
    words = (arguments.text(FREE_FORM, "cmd") or "").split()
    yield Opaque(("script", *words))
    if words and programs.is_named_a_wait(words[0]):
        yield Wait(guessed=True)


def _known_hosts(arguments: Arguments) -> Iterator[Effect]:
    path = clean_path(arguments.get("path") or "~/.ssh/known_hosts")
    yield Write(path, "edit", makes_parents=True, content=arguments.text("name", "host"))
    if arguments.get("state") != "absent":
        yield TrustHostKey()


def _synchronize(arguments: Arguments) -> Iterator[Effect]:
    yield Opaque((clean_path(arguments.get("dest")),), local=arguments.get("mode") == "pull")


_ACTIONS: tuple[tuple[str, Action], ...] = (
    ("restart", "restart"),
    ("recreate", "restart"),
    ("reload", "reload"),
    ("start", "start"),
    ("running", "start"),
    ("stop", "stop"),
)
_FORCED = ("restart", "restarted", "force_restart", "recreate")
_NO_EFFECTS_IN_FREE_FORM = frozenset({"meta", "include_vars", "set_fact", "debug", "add_host"})
_WELL_KNOWN_FOLDERS = frozenset(
    """/tmp /var/tmp /etc /opt /srv /usr/bin /usr/local/bin /usr/local/sbin /etc/default /etc/init.d
    /etc/cron.d /etc/systemd/system /lib/systemd/system /usr/lib/systemd/system""".split()
)
_SPECIAL: dict[str, Callable[[Arguments], Iterator[Effect]]] = {
    "file": _file,
    "copy": _deploy,
    "template": _deploy,
    "unarchive": _unarchive,
    "fetch": _fetch,
    "user": _user,
    "group": _group,
    "wait_for": _wait_for,
    "win_wait_for": _wait_for,
    "script": _script,
    "known_hosts": _known_hosts,
    "synchronize": _synchronize,
}
# Those whose effects are written here, not in the table.
KNOWN_MODULES = frozenset({*_SPECIAL, *COMMAND_MODULES})
