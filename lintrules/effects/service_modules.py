"""The effects of the modules that control services and containers."""

import posixpath
import re
from collections.abc import Iterator

from lintrules.effects.arguments import Arguments
from lintrules.effects.kinds import (
    Action,
    DaemonReload,
    Effect,
    Opaque,
    SeeProcess,
    Service,
)
from lintrules.jinja.operations import to_flag
from lintrules.knowledge.tables import ModuleFacts
from lintrules.syntax.yaml_tree import as_list
from lintrules.values.guarded import Guarded
from lintrules.values.terms import Value, is_unknown, to_text

_ACTIONS: tuple[tuple[str, Action], ...] = (
    ("restart", "restart"),
    ("recreate", "restart"),
    ("reload", "reload"),
    ("start", "start"),
    ("running", "start"),
    ("stop", "stop"),
)
_FORCED = ("restart", "restarted", "force_restart", "recreate")


def action_in(word: Value) -> Action | None:
    if isinstance(word, Guarded):
        possible = {action_in(arm) for _, arm in word.arms}
        return "restart" if "restart" in possible else None
    words = re.split(r"[\W_]+", word.lower()) if isinstance(word, str) else []
    for stem, action in _ACTIONS:
        if any(each.startswith(stem) for each in words) and not is_unknown(word):
            return action
    return None


def of_service(facts: ModuleFacts, arguments: Arguments) -> Iterator[Effect]:
    if arguments.flag("daemon_reload", "daemon-reload", "daemon_reexec"):
        yield DaemonReload()
    state = arguments.first(*facts.action) or ("started" if facts.container else None)
    is_stack = "project_src" in facts.service
    runs = state == "healthy" or (is_stack and state == "present")
    action = (
        "stop" if facts.container and state == "absent" else action_in("started" if runs else state)
    )
    forced = (arguments.get(key) for key in _FORCED)
    if facts.container and any(each == "always" or to_flag(each) is True for each in forced):
        action = "restart" if action != "stop" else action
    if action and (name := arguments.text(*facts.service)):
        published = as_list(arguments.first("published_ports", "ports", "publish"))
        ports = tuple(to_text(each).split("/")[0].split(":")[-2:][0] for each in published)
        blocks = facts.waits or state == "healthy" or arguments.flag("wait")
        once = to_flag(arguments.get("detach", True)) is False
        if not once:
            name = posixpath.basename(name.rstrip("/"))
            queued = to_flag(arguments.get("no_block")) is True
            yield Service(name, action, facts.container, ports, blocks, queued, facts.container)
    elif state is None and arguments.keys() <= {*facts.service, "scope"}:
        yield SeeProcess()
    elif is_unknown(state):
        yield Opaque((arguments.text(*facts.service) or "",))
