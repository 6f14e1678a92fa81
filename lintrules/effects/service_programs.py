"""The programs that start, stop and restart services."""

import posixpath
import re
from collections.abc import Callable

from lintrules.effects.kinds import (
    Action,
    Administer,
    DaemonReload,
    Effect,
    Opaque,
    SeeProcess,
    Service,
    Wait,
)
from lintrules.effects.options import Words, leading_options, parse
from lintrules.effects.ports import listening_ports
from lintrules.lazy_regex import regex

ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("restart", "try-restart", "condrestart", "bounce"), "restart"),
    **dict.fromkeys(("reload", "reload-or-restart", "force-reload"), "reload"),
    **dict.fromkeys(("start", "startup"), "start"),
    **dict.fromkeys(("stop", "shutdown"), "stop"),
}
SERVICE_WORK = "control services"
# Stands for the software in the working folder, which the reader of the script knows.
IN_THIS_FOLDER = "."
_SCRIPT_SUFFIX = regex(r"\.(?:sh|bash|py|rb|pl)$")
_NO_NAME = frozenset({"", "bin", "sbin", "scripts", "script", "tools", "usr", "local", "current"})
_HARMLESS_SIGNAL = regex(r"-(?:SIG)?(?:HUP|USR[12]|WINCH|0|1)$|HUP|USR[12]")


def _systemctl(words: Words) -> list[Effect]:
    options, operands = parse(words, "tpsn")
    verb, *units = operands or [""]
    if verb in ("is-active", "status", "show"):
        return [SeeProcess()]
    # `enable` and its like reload the manager's configuration too.
    reloads = verb in ("daemon-reload", "daemon-reexec", "enable", "reenable", "disable")
    effects: list[Effect] = [DaemonReload()] if reloads else []
    action = "start" if verb == "enable" and "now" in options else ACTIONS.get(verb)
    effects += [Service(unit, action, queued="no-block" in options) for unit in units if action]
    return [*effects, Administer(SERVICE_WORK)] if effects and "user" not in options else effects


def _service(words: Words) -> list[Effect]:
    operands = parse(words)[1]
    if operands[1:] == ["status"]:
        return [SeeProcess()]
    action = ACTIONS.get(operands[1]) if len(operands) > 1 else None
    return [Service(operands[0], action), Administer(SERVICE_WORK)] if action else []


def _supervisor(words: Words) -> list[Effect]:
    """Those that take the verb first, then the names."""
    operands = parse(words, "csup configuration serverurl name env")[1]
    verb, *names = operands[operands[:1] == ["services"] :] or [""]
    if verb not in ACTIONS:
        return [Opaque(tuple(words))]
    return [Service(posixpath.basename(name), ACTIONS[verb]) for name in names]


def _kill(words: Words) -> list[Effect]:
    names = parse(words, "uUgPs signal")[1]
    if not names or any(map(_HARMLESS_SIGNAL.match, words[1:])):
        return [Opaque(tuple(words))]
    return [Service(_launched_name(names[0].split() or names), "stop", guessed=True)]


def launch(words: Words) -> Service:
    """A program that is left running in the background."""
    name = _launched_name(words)
    ports = listening_ports(" ".join(words), name)
    return Service(name, "start", ports=ports, queued=True, guessed=True)


def _launched_name(words: Words) -> str:
    """A process goes by its program, or by the file that its interpreter runs."""
    named = [word for word in words if re.search(r"\.(?:jar|py|js|rb|sh)$", word)] or words
    return posixpath.basename(named[0]).partition(".")[0]


def name_of_folder(path: str) -> str:
    """What the software in a folder is called: `shop` for /opt/shop/current/bin."""
    return next((each for each in reversed(path.split("/")) if each not in _NO_NAME), "the service")


def compose(words: Words) -> list[Effect]:
    valued = "fp file project-name project-directory env-file profile"
    before, rest = leading_options(words[1:], valued)
    options, services = parse(rest, "t timeout wait-timeout scale pull")
    file = before.get("f") or before.get("file") or ""
    folder = before.get("project-directory") or posixpath.dirname(file)
    stack = before.get("p") or before.get("project-name") or posixpath.basename(folder.rstrip("/"))
    verb = "".join(rest[:1])
    action = {**ACTIONS, "down": "stop", "up": "start"}.get(verb)
    if action is None or (verb == "up" and options.keys().isdisjoint(("d", "detach", "wait"))):
        return [Opaque(tuple(words))]
    action = "restart" if "force-recreate" in options else action
    return [
        Service(name, ACTIONS[action], True, blocks="wait" in options, converges=verb == "up")
        for name in services or [stack or IN_THIS_FOLDER]
    ]


def rollout(words: Words) -> list[Effect]:
    operands = parse(words, "nl namespace kubeconfig context selector")[1]
    if operands[:2] == ["rollout", "status"]:
        return [Wait()]
    if operands[:2] == ["rollout", "restart"] and operands[2:]:
        return [Service(posixpath.basename(operands[-1]), "restart", True)]
    return []


def guessed(words: Words) -> list[Effect]:
    """A program that we do not know, by its name or its first words: `restart_shop.sh`."""
    stem = _SCRIPT_SUFFIX.sub("", posixpath.basename(words[0]))
    parts = re.split(r"[_-]", stem)
    verbs = [part for part in (parts[0], parts[-1]) if part in ACTIONS]
    # `shutdown` and `start` on their own are other programs.
    if verbs and (len(parts) > 1 or "/" in words[0] or stem != words[0]) and stem != "shutdown":
        parts.remove(verbs[0])
    elif stem == "shutdown" and words[0].endswith(".sh"):
        verbs, parts = [stem], []
    else:
        operands = parse(words, "Dcf")[1]
        verbs = [word for word in operands[:2] if word in ACTIONS]
        # `tool restart NAME`
        parts = operands[1:2] if verbs == operands[:1] and operands[1:] else parts
    if not verbs:
        return []
    folder = name_of_folder(posixpath.dirname(words[0])) if words[0][0] != "." else IN_THIS_FOLDER
    name = re.sub(r"[_-]?ctl$", "", "-".join(parts)) or folder
    waits = any(word in ("-w", "--wait") for word in words) or stem.startswith("pg_ctl")
    return [Service(name, ACTIONS[verbs[0]], blocks=waits and "-W" not in words, guessed=True)]


SERVICE_PROGRAMS: dict[str, Callable[[Words], list[Effect]]] = {
    **dict.fromkeys(("service", "rc-service", "invoke-rc.d"), _service),
    **dict.fromkeys(
        ("supervisorctl", "initctl", "sv", "monit", "pm2", "forever", "snap", "brew", "rcctl"),
        _supervisor,
    ),
    **dict.fromkeys(("pkill", "killall"), _kill),
    **dict.fromkeys(("docker-compose", "podman-compose"), compose),
    **dict.fromkeys(("pgrep", "pidof", "ps"), lambda words: [SeeProcess()]),
    "systemctl": _systemctl,
}
