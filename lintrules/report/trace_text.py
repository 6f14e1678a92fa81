"""The walk as text, for `lintrules trace`."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby

from lintrules.analysis.screening import shown_subject
from lintrules.effects import kinds
from lintrules.secrecy.screen import Screen
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault
from lintrules.values.guards import ALWAYS
from lintrules.values.terms import show

_NO_LOG = "(no_log)"
_WRITES = {
    **dict.fromkeys(("file", "stream"), "writes"),
    **{"edit": "edits", "append": "appends to", "folder": "makes folder"},
    **{"into": "unpacks into", "remove": "removes", "own": "sets the owner or mode of"},
}


def trace_lines(traces: Iterable[Trace], cwd: str, screen: Screen) -> Iterator[str]:
    return map(screen.text, _lines(traces, cwd, screen))


def _lines(traces: Iterable[Trace], cwd: str, screen: Screen) -> Iterator[str]:
    for trace in traces:
        sources = [os.path.relpath(path, cwd) for path in trace.fleet.environment.inventory.files]
        title = (
            f"{os.path.relpath(trace.playbook, cwd)} with {', '.join(sources) or 'no inventory'}"
        )
        alternative = trace.alternative
        yield title + (f", trying {alternative.name}={alternative.value}" if alternative else "")
        for play, steps in groupby(trace.steps, key=lambda step: step.play):
            yield f"play {play.play.name}" + (
                f" [{play.pattern}]" if play.pattern != play.play.name else ""
            )
            for _, turn in groupby(steps, key=lambda step: (step.turn, step.task)):
                yield from _turn(list(turn), cwd, screen)
        for gap in trace.unfollowed:
            reason = _NO_LOG if screen.is_no_log(gap.at) else gap.reason
            yield f"not followed: {os.path.relpath(gap.at.path, cwd)}:{gap.at.line}: {reason}"


def _turn(steps: list[Step], cwd: str, screen: Screen) -> Iterator[str]:
    first = steps[0]
    role = f"{first.context.role.name} : " if first.context.role else ""
    kind = "handler " if first.notified_by else ""
    at = first.task.at
    yield f"  {os.path.relpath(at.path, cwd)}:{at.line} {kind}{role}{first.task.name}"
    is_hidden = screen.is_no_log(at)
    if first.side and not is_hidden:
        clauses = (choice.words(way) for choice, way in first.side.guard.shortest_way)
        yield "    side walk: assuming that " + " and ".join(clauses)
    alike: dict[tuple[str, ...], list[str]] = {}
    for step in steps:
        names = alike.setdefault(("", _NO_LOG) if is_hidden else tuple(_details(step, screen)), [])
        names += [name for name in step.host.names or ["any host"] if name not in names[-1:]]
    for (where, *details), names in alike.items():
        shown = ", ".join(names[:6]) + (f" and {len(names) - 6} more" if names[6:] else "")
        yield f"    {shown}{where}"
        yield from (f"      {detail}" for detail in details)


def _details(step: Step, screen: Screen) -> Iterator[str]:
    outcome, where = step.outcome, ""
    if outcome.effects:
        own = step.machine.address == step.host.name or (
            step.host.invented and not step.machine.shared
        )
        where = f" on {'its own machine' if own else step.machine}"
        unnamed = "the login user" if outcome.user.certain else "an unknown user"
        where += f" as {show(outcome.user.name) or unnamed}"
    yield where + ", once" * step.once + ", if an undecided condition holds" * step.undecided
    # That it takes root goes without saying beside an install or a restart.
    telling = [effect for effect in outcome.effects if not isinstance(effect, kinds.Administer)]
    yield from map(_effect, telling or outcome.effects)
    yield from (f"notifies {show(name)}" for name, _ in outcome.notifies)
    yield from (_fault(fault, screen) for fault in outcome.faults if not fault.gaps)


def _fault(fault: Fault, screen: Screen) -> str:
    kind = fault.kind.name.lower().replace("_", " ")
    subject = show(shown_subject(fault, screen))
    return f"{'fails' if fault.guard.usually is ALWAYS else 'may fail'}: {kind} {subject}"


def _effect(effect: kinds.Effect) -> str:
    match effect:
        case kinds.Write(path=path, kind=kind, owner=owner):
            text = f"{_WRITES[kind]} {path}" + (f" for {owner}" if owner else "")
        case kinds.Read(path=path, moves=moves):
            text = f"{'moves' if moves else 'reads'} {path}"
        case kinds.Service(name=name, action=action):
            text = f"{action}s {name}"
        case kinds.Account(name=name, kind=account):
            text = f"makes the {account} {name}"
        case kinds.Need(name=name, kind=needed):
            text = f"needs the {needed} {name}"
        case kinds.Install(names=names):
            text = f"installs {', '.join(names)}"
        case kinds.Call(host=host, port=port, service=service, container=container):
            text = f"connects to {container or service or host or 'localhost'}" + (
                f" port {port}" if port else ""
            )
        case kinds.Wait(port=port, path=path):
            text = "waits" + (f" for port {port}" if port else f" for {path}" if path else "")
        case kinds.Opaque(words=words):
            program = words[0].split()[0] if words and words[0].strip() else "something"
            text = f"runs {program}, whose effects are not known"
        case kinds.DaemonReload():
            text = "reloads systemd"
        case kinds.Listing(path=path):
            text = f"lists {path}"
        case kinds.Administer(work=work):
            text = f"needs root to {work}"
        case kinds.CheckHostKey(host=host):
            text = f"checks the host key of {host}"
        case kinds.SeeProcess():
            text = "asks whether a process runs"
        case kinds.Validate():
            text = "checks a file"
        case kinds.Provision():
            text = "makes a machine"
        case _:
            text = "records a host key"
    marks = [f"through sudo as {effect.sudo}"] * bool(effect.sudo) + [
        "on the controller"
    ] * effect.local
    return show(" ".join([text, *marks, *["(guessed)"] * effect.guessed]))
