"""The effects of well-known programs, from their words."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from lintrules.effects.kinds import (
    Account,
    Action,
    Call,
    DaemonReload,
    Effect,
    Install,
    Opaque,
    Provision,
    Read,
    Service,
    TrustHostKey,
    Wait,
    Write,
    address_in,
)
from lintrules.effects.tables import Tables
from lintrules.values.unknown import has_holes

Words = list[str]
Options = dict[str, str]

_HARMLESS = frozenset(
    """: [ [[ awk base64 basename cut date df diff dirname du echo egrep exit export false getent
    grep head hostname id jq journalctl logger ls lsblk netstat pgrep pidof printf ps pwd read
    readlink realpath seq set sleep sort ss stat tail test tr true type uname uniq wc which
    whoami""".split()
)
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("restart", "try-restart", "condrestart"), "restart"),
    **dict.fromkeys(("reload", "reload-or-restart", "force-reload"), "reload"),
    "start": "start",
    "stop": "stop",
}
# A client that is asked for one of these does not connect.
_OFFLINE_WORDS = frozenset(
    """--version -V version --help help completion config validate keygen --client kustomize
    agent server -autocomplete-install --dry-run=client tls""".split()
)
_HOST_AND_PORT = re.compile(r"(?:--?[\w-]+=)?([^\s:=/,]+):([^\s:/,]+)(?:,.*)?")


def _take(words: Words, index: int, valued: str, options: Options) -> int:
    """Read the option at `index`; give the index of the word after it."""
    word = words[index]
    if word.startswith("--"):
        name, equals, value = word[2:].partition("=")
        takes_next = not equals and name in valued.split()[1:] and index + 1 < len(words)
        options[name] = words[index + 1] if takes_next else value
        return index + 1 + takes_next
    for place, letter in enumerate(word[1:], 2):
        options[letter] = ""
        if letter in valued.split(" ")[0]:
            options[letter] = word[place:] or "".join(words[index + 1 : index + 2])
            return index + (1 if word[place:] else 2)
    return index + 1


def leading_options(words: Words, valued: str) -> tuple[Options, Words]:
    """`valued` holds the letters of options that take a value, then such long options."""
    options: Options = {}
    index = 0
    while index < len(words) and words[index].startswith("-") and words[index] != "-":
        index = _take(words, index, valued, options)
    return options, words[index:]


def parse(words: Words, valued: str = "") -> tuple[Options, Words]:
    options: Options = {}
    operands = []
    index = 1
    while index < len(words):
        if words[index].startswith("-") and words[index] != "-":
            index = _take(words, index, valued, options)
        else:
            operands.append(words[index])
            index += 1
    return options, operands


def effects_of(words: Words, tables: Tables) -> list[Effect]:
    name = posixpath.basename(words[0])
    if words[0].startswith("/etc/init.d/"):
        return _service(["service", name, *words[1:]])
    if name in ("docker", "podman", "nerdctl") or (has_holes(name) and words[1:2] == ["exec"]):
        return _container(words, tables)
    if name in _PROGRAMS:
        return _PROGRAMS[name](words)
    if name in _HARMLESS:
        return []
    if is_named_a_wait(name):
        return [Wait(guessed=True), Opaque(tuple(words))]
    return [*_client(words, tables), Opaque(tuple(words))]


def is_named_a_wait(program: str) -> bool:
    return bool(re.search(r"(?:^|[_.-])a?wait(?:[_.-]|for|$)", posixpath.basename(program)))


def _client(words: Words, tables: Tables) -> list[Effect]:
    service = tables.service_of_client(posixpath.basename(words[0]))
    if not service or _OFFLINE_WORDS.intersection(words[1:3]):
        return []
    if any(word.startswith(("--wait", "await_", "wait")) for word in words[1:]):
        return [Wait()]
    options, _ = parse(words, "hpP host port")
    host = options.get("h") or options.get("host")
    ports = (options.get(key, "") for key in ("port", "P", "p"))
    port = next((each for each in ports if each.isdecimal()), None)
    for word in words[1:]:
        pair = _HOST_AND_PORT.fullmatch(word)
        if address := address_in(word) or (pair and pair[2].isdecimal() and (pair[1], pair[2])):
            host, port = address
            break
    return [Call(host, port, service)]


def _copy(words: Words) -> list[Effect]:
    name = posixpath.basename(words[0])
    options, operands = parse(words, "tSomg" if name == "install" else "tS")
    attributes = [options.get(key) for key in "ogm"] if name == "install" else [None] * 3
    owner, group, mode = attributes
    if name == "install" and "d" in options:
        return [Write(path, "folder", owner, group, mode, makes_parents=True) for path in operands]
    *sources, target = [*operands, options["t"] + "/"] if "t" in options else operands or [""]
    effects: list[Effect] = []
    for source in sources:
        if name != "ln":
            effects.append(Read(source, moves=name == "mv"))
        inside = target.endswith("/") or len(sources) > 1
        path = f"{target}/{posixpath.basename(source.rstrip('/'))}" if inside else target
        tree = name == "mv" or not options.keys().isdisjoint("rRa")
        write = Write(path, "file", owner, group, mode, tree, "D" in options, is_link=name == "ln")
        effects.append(replace(write, kind="stream") if name == "cp" else write)
    return effects


def _mkdir(words: Words) -> list[Effect]:
    options, paths = parse(words, "m mode")
    parents = "p" in options or "parents" in options
    mode = options.get("m") or options.get("mode")
    return [
        Write(p, "folder", mode=mode, makes_parents=parents, exclusive=not parents) for p in paths
    ]


def _remove(words: Words) -> list[Effect]:
    options, paths = parse(words)
    return [Write(path, "remove", exclusive="f" not in options) for path in paths]


def _attributes(words: Words) -> list[Effect]:
    options, operands = parse(words)
    name, (value, *paths) = posixpath.basename(words[0]), operands or [""]
    owner, colon, group = value.partition(":" if ":" in value or has_holes(value) else ".")
    parts = {
        "chown": (owner or None, group or (owner if colon else None), None),
        "chgrp": (None, value, None),
        "chmod": (None, None, value),
    }[name]
    return [Write(path, "own", *parts, "R" in options or "recursive" in options) for path in paths]


def _tee(words: Words) -> list[Effect]:
    options, paths = parse(words)
    return [Write(path, "append" if "a" in options else "stream") for path in paths]


def _sed(words: Words) -> list[Effect]:
    in_place = any(word.startswith(("-i", "--in-place")) for word in words)
    return [Write(words[-1], "edit", pattern=" ".join(words[1:-1]))] if in_place else []


def _tar(words: Words) -> list[Effect]:
    if words[1:] and not words[1].startswith("-"):
        words = [words[0], "-" + words[1], *words[2:]]
    options, _ = parse(words, "fC file directory")
    archive = options.get("f") or options.get("file") or "-"
    if "c" in options or "create" in options:
        return [Write(archive, "stream")] if archive != "-" else []
    effects: list[Effect] = [Read(archive)] if archive != "-" else []
    if "x" in options or "extract" in options:
        folder = options.get("C") or options.get("directory") or "."
        effects.append(Write(folder, "into", recursive=True))
    return effects


def _download(words: Words) -> list[Effect]:
    is_curl = words[0].endswith("curl")
    valued = "oHdXuwmAeFTx output retry retry-delay header data" if is_curl else "OPto tries"
    options, operands = parse(words, valued)
    retries = options.get(
        "retry" if is_curl else "tries", options.get("t", "0" if is_curl else "20")
    )
    patience = 0.0
    if "retry-connrefused" in options or "retry-all-errors" in options:
        delay = options.get("retry-delay", "")
        count = min(int(retries), 1000) if retries.isdecimal() and len(retries) < 9 else 1000
        patience = count * int(delay[:6]) if delay.isdecimal() else 2.0 ** min(count, 20) - 1
    addresses = [address_in(word) for word in operands]
    bare = [address_in(f"http://{word}") for word in operands if _HOST_AND_PORT.match(word)]
    found = next(filter(None, addresses + bare), None)
    effects: list[Effect] = [Call(*found, patience=patience) if found else Opaque(tuple(words))]
    target = options.get("o" if is_curl else "O") or options.get("output")
    if target and target != "-":
        effects.append(Write(target, "stream", makes_parents="create-dirs" in options))
    elif not is_curl or "O" in options:
        effects.append(Opaque(tuple(words)))
    return effects


def _systemctl(words: Words) -> list[Effect]:
    options, operands = parse(words, "tpsn")
    verb, *units = operands or [""]
    if verb in ("daemon-reload", "daemon-reexec"):
        return [DaemonReload()]
    # `enable` and its like reload the manager's configuration too.
    effects: list[Effect] = [DaemonReload()] if verb in ("enable", "reenable", "disable") else []
    action = "start" if verb == "enable" and "now" in options else _ACTIONS.get(verb)
    queued = "no-block" in options
    return effects + [Service(unit, action, queued=queued) for unit in units if action]


def _service(words: Words) -> list[Effect]:
    action = _ACTIONS.get(words[2]) if len(words) > 2 else None
    return [Service(words[1], action)] if action else []


def _container(words: Words, tables: Tables) -> list[Effect]:
    verb = "".join(words[1:2])
    if verb == "exec":
        _, (name, *inner) = leading_options([*words[2:], ""], "uew user env")
        client = _client(inner, tables) if inner[:1] not in ([], [""]) else []
        if any(isinstance(effect, Wait) for effect in client):
            return client
        service = next((call.service for call in client if isinstance(call, Call)), None)
        return [Call(service=service, container=name), Opaque(tuple(words))]
    if verb in _ACTIONS:
        return [Service(name, _ACTIONS[verb], True) for name in parse(words[1:], "t")[1]]
    options, _ = parse(words[1:], "pevuw name publish")
    if verb == "run" and options.get("name") and ("d" in options or "detach" in options):
        published = (options.get("p") or options.get("publish") or "").split(":")[-2:-1]
        return [Service(options["name"], "start", True, tuple(published))]
    return [Opaque(tuple(words))]


def _account(words: Words) -> list[Effect]:
    options, names = parse(words, "gGdsucKkpe gid groups home home-dir shell uid ingroup gecos")
    if "group" in posixpath.basename(words[0]):
        return [Account(name, "group") for name in names[-1:]]
    listed = ",".join(options.get(key, "") for key in ("g", "G", "groups", "ingroup"))
    groups = (*filter(None, listed.split(",")), *names[1:])
    adjusts = words[0].endswith("usermod") or len(names) > 1
    return [Account(name, "user", groups, options.get("d"), adjusts=adjusts) for name in names[:1]]


def _packages(words: Words) -> list[Effect]:
    operands = parse(words)[1]
    return [Install(tuple(operands[1:]))] if "install" in operands[:1] else [Opaque(tuple(words))]


def _netcat(words: Words) -> list[Effect]:
    operands = parse(words, "wiq")[1]
    return [Call(operands[0], operands[1])] if len(operands) > 1 else []


_PROGRAMS: dict[str, Callable[[Words], list[Effect]]] = {
    **dict.fromkeys(("cp", "mv", "install", "ln"), _copy),
    **dict.fromkeys(("chown", "chgrp", "chmod"), _attributes),
    **dict.fromkeys(("curl", "wget"), _download),
    **dict.fromkeys(("useradd", "adduser", "usermod", "groupadd", "addgroup"), _account),
    **dict.fromkeys(("apt", "apt-get", "yum", "dnf", "zypper", "pip", "pip3"), _packages),
    **dict.fromkeys(("nc", "ncat"), _netcat),
    **dict.fromkeys(("systemctl", "supervisorctl"), _systemctl),
    **dict.fromkeys(("virt-install", "virt-clone"), lambda words: [Provision()]),
    **dict.fromkeys(
        ("cat", "sha256sum", "sha1sum", "md5sum"),
        lambda words: [Read(path) for path in parse(words)[1] if path != "-"],
    ),
    "service": _service,
    "mkdir": _mkdir,
    "rm": _remove,
    "tee": _tee,
    "sed": _sed,
    "tar": _tar,
    "touch": lambda words: [Write(path, "append") for path in parse(words, "dtr")[1]],
    "ssh-keyscan": lambda words: [TrustHostKey()],
}
