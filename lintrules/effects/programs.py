"""The effects of well-known programs, from their words."""

import posixpath
import re
from collections.abc import Callable

from lintrules.effects import file_programs, service_programs
from lintrules.effects.file_programs import FILE_PROGRAMS
from lintrules.effects.kinds import (
    Account,
    Administer,
    Call,
    Effect,
    Install,
    Opaque,
    Provision,
    Read,
    SeeProcess,
    Service,
    TrustHostKey,
    Wait,
    Write,
    address_in,
    filled_folder,
)
from lintrules.effects.options import Words, leading_options, parse
from lintrules.effects.service_programs import ACTIONS, SERVICE_PROGRAMS
from lintrules.knowledge.tables import PLACES, Tables
from lintrules.lazy_regex import regex
from lintrules.values.terms import has_holes

_HARMLESS = frozenset(
    """: [ [[ awk base64 basename cut date df diff dirname du echo egrep exit export false getent
    grep hostname id jq journalctl logger ls lsblk printf pwd read
    readlink realpath seq set sleep sort stat test tr true type uname unset uniq wc which
    whoami""".split()
)
# A client that is asked for one of these does not connect.
_OFFLINE_WORDS = frozenset(
    """--version -version -V -v version --help help completion config validate keygen --client
    kustomize agent server -autocomplete-install --dry-run=client tls""".split()
)
_PACKAGE_FILES = (".deb", ".rpm", ".whl", ".tar.gz")
_HOST_AND_PORT = regex(r"(?:--?[\w-]+=)?([^\s:=/,]+):([^\s:/,]+)(?:,.*)?")


def effects_of(words: Words, tables: Tables) -> list[Effect]:
    name = posixpath.basename(words[0])
    if words[0].startswith(("/etc/init.d/", "/etc/rc.d/", "/usr/local/etc/rc.d/")):
        return SERVICE_PROGRAMS["service"](["service", name, *words[1:]])
    if name in ("docker", "podman", "nerdctl") or (has_holes(name) and words[1:2] == ["exec"]):
        return _container(words, tables)
    if name in _PROGRAMS:
        return _PROGRAMS[name](words)
    if name in _HARMLESS:
        return []
    if is_named_a_wait(name):
        return [Wait(guessed=True), Opaque(tuple(words))]
    client = _client(words, tables)
    if name in ("kubectl", "oc"):
        client = service_programs.rollout(words) + client
    if described := file_programs.described(words, tables):
        controls = service_programs.guessed(words) if name.endswith("ctl") else []
        return [*(client or controls), *described]
    itself = [Read(words[0], runs=tuple(words))] if "/" in words[0] or has_holes(words[0]) else []
    return [*itself, *(client or service_programs.guessed(words)), Opaque((name, *words[1:]))]


def is_named_a_wait(program: str) -> bool:
    return bool(re.search(r"(?:^|[_.-])a?wait(?:[_.-]|for|$)", posixpath.basename(program)))


def _client(words: Words, tables: Tables) -> list[Effect]:
    service = tables.service_of_client(posixpath.basename(words[0]))
    if not service or _OFFLINE_WORDS.intersection(words[1:3]):
        return []
    asked = (word for word in words[1:] if not word.endswith("=false"))
    if any(word.startswith(("--wait", "await_", "wait")) for word in asked):
        return [Wait()]
    # `-key-shares=3` is one long option, not the letters of several.
    options, _ = parse(
        [w for w in words if not re.match(r"-[\w-]{2,}=", w) or w[1] == "-"], "hpP host port"
    )
    host = options.get("h") or options.get("host")
    ports = (options.get(key, "") for key in ("port", "P", "p"))
    port = next((each for each in ports if each.isdecimal()), None)
    for word in words[1:]:
        pair = _HOST_AND_PORT.fullmatch(word)
        if address := address_in(word) or (pair and pair[2].isdecimal() and (pair[1], pair[2])):
            host, port = address
            break
    return [Call(host, port, service)]


def _download(words: Words) -> list[Effect]:
    is_curl = words[0].endswith("curl")
    valued = (
        "oHdXuwmAeFTx output retry retry-delay header data request"
        if is_curl
        else "OPto tries directory-prefix"
    )
    options, operands = parse(words, valued)
    retries = options.get(
        "retry" if is_curl else "tries", options.get("t", "0" if is_curl else "20")
    )
    patience = 0.0
    if "retry-connrefused" in options or "retry-all-errors" in options:
        delay = options.get("retry-delay", "")
        count = min(int(retries), 1000) if retries.isdecimal() and len(retries) < 9 else 1000
        # To wget, no limit.
        count = 1000 if not (count or is_curl) else count
        patience = count * int(delay[:6]) if delay.isdecimal() else 2.0 ** min(count, 20) - 1
    addresses = [address_in(word) for word in operands]
    bare = [address_in(f"http://{word}") for word in operands if _HOST_AND_PORT.match(word)]
    found = next(filter(None, addresses + bare), None)
    effects: list[Effect] = [Call(*found, patience=patience) if found else Opaque(tuple(words))]
    target = options.get("o" if is_curl else "O") or options.get("output")
    if target and target != "-":
        effects.append(Write(target, "stream", makes_parents="create-dirs" in options))
    elif not is_curl or "O" in options:
        name = next((posixpath.basename(word) for word in operands if "://" in word), "")
        if name and not target and options.keys().isdisjoint(("spider", "r", "J")):
            folder = options.get("P") or options.get("directory-prefix") or "."
            effects.append(Write(f"{folder}/{name}", "stream", makes_parents=folder != "."))
        effects.append(Opaque(tuple(words)))
    return effects


def _container(words: Words, tables: Tables) -> list[Effect]:
    verb = "".join(words[1:2])
    if verb == "exec":
        _, (name, *inner) = leading_options([*words[2:], ""], "uew user env")
        client = _client(inner, tables) if inner[:1] not in ([], [""]) else []
        if any(isinstance(effect, Wait) for effect in client):
            return client
        service = next((call.service for call in client if isinstance(call, Call)), None)
        return [Call(service=service, container=name), Opaque(tuple(words))]
    if verb == "compose":
        return service_programs.compose(words[1:])
    if re.search(r"status=running|State\.(?:Running|Status)", " ".join(words)):
        return [SeeProcess()]
    if verb == "container":
        return _container([words[0], *words[2:]], tables)
    if action := "stop" if verb == "rm" else ACTIONS.get(verb):
        return [Service(name, action, True) for name in parse(words[1:], "t time")[1]]
    options, _ = parse(words[1:], "pevuw name publish")
    if verb == "run" and options.get("name") and ("d" in options or "detach" in options):
        published = (options.get("p") or options.get("publish") or "").split(":")[-2:-1]
        return [Service(options["name"], "start", True, tuple(published))]
    return file_programs.described(words, tables) or [Opaque(tuple(words))]


def _account(words: Words) -> list[Effect]:
    options, names = parse(words, "gGdsucKkpe gid groups home home-dir shell uid ingroup gecos")
    program, work = posixpath.basename(words[0]), Administer("manage accounts")
    if "group" in program:
        return [*(Account(name, "group") for name in names[-1:]), work]
    listed = ",".join(options.get(key, "") for key in ("g", "G", "groups", "ingroup"))
    groups = (*filter(None, listed.split(",")), *names[1:])
    adjusts = program == "usermod" or len(names) > 1
    home = options.get("d") or options.get("home") or options.get("home-dir")
    makes_home = (
        not adjusts and (program == "adduser" or "m" in options or "create-home" in options)
    ) or None
    primary = options.get("g") or options.get("ingroup")
    replaces = program == "usermod" and "G" in options and "a" not in options
    accounts = [
        Account(name, "user", groups, home, True, adjusts, makes_home, primary, replaces)
        for name in names[:1]
    ]
    return [*accounts, work]


def _packages(words: Words) -> list[Effect]:
    verb, *names = parse(words)[1] or [""]
    if verb != "install":
        return [Opaque(tuple(words))]
    return [*package_files(names), Install(tuple(names)), Administer("install packages")]


def package_files(names: Words) -> list[Read]:
    return [Read(name) for name in names if name[:1] == "/" and name.endswith(_PACKAGE_FILES)]


def _pip(words: Words) -> list[Effect]:
    options, operands = parse(words, "rtcif requirement target prefix index-url")
    if operands[:1] != ["install"]:
        return [Opaque(tuple(words))]
    effects: list[Effect] = [*package_files(operands), Install(tuple(operands[1:]))]
    if listed := options.get("r") or options.get("requirement"):
        effects.append(Read(listed))
    # The pip of a virtual environment installs into it.
    environment = words[0].rpartition("/bin/")[0]
    own = "" if PLACES.is_folder(environment) or "user" in options else environment
    if target := options.get("t") or options.get("target") or options.get("prefix") or own:
        effects.append(filled_folder(target))
    return effects


def _netcat(words: Words) -> list[Effect]:
    operands = parse(words, "wiq")[1]
    return [Call(operands[0], operands[1])] if len(operands) > 1 else []


_PROGRAMS: dict[str, Callable[[Words], list[Effect]]] = {
    **FILE_PROGRAMS,
    **SERVICE_PROGRAMS,
    **dict.fromkeys(("curl", "wget"), _download),
    **dict.fromkeys(("useradd", "adduser", "usermod", "groupadd", "addgroup"), _account),
    **dict.fromkeys(("apt", "apt-get", "yum", "dnf", "zypper"), _packages),
    **dict.fromkeys(("pip", "pip3"), _pip),
    **dict.fromkeys(("nc", "ncat"), _netcat),
    **dict.fromkeys(("virt-install", "virt-clone"), lambda words: [Provision()]),
    "ssh-keyscan": lambda words: [TrustHostKey()],
}
