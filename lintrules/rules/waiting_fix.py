"""The fix that two rules share: a `wait_for` that really runs after a restart."""

from collections.abc import Iterable

from lintrules.effects.ports import shuns_loopback
from lintrules.rules.edits import AddTask, Edit, Fix, SetKeyword
from lintrules.run.services import Started
from lintrules.syntax.yaml_tree import as_list

_ENCRYPTED = frozenset(("ssl", "tls", "https"))


def add_waits(restarts: Iterable[Started]) -> Fix | None:
    """One finding covers them all, so it stays unless each gets its wait."""
    offers = dict.fromkeys(map(add_wait, restarts))
    fixes = [fix for fix in offers if fix]
    edits = tuple(edit for fix in fixes for edit in fix.edits)
    waits = [edit.task for edit in edits if isinstance(edit, AddTask)]
    if None in offers or len(set(waits)) < len(waits):
        return None
    if len(fixes) == 1:
        return fixes[0]
    return Fix("wait for each service's port after its restart", edits, safe=False)


def add_wait(started: Started, port: str | None = None) -> Fix | None:
    step, written = started.step, started.step.task.written
    ports = [port] if port else started.own_ports
    if len(ports) != 1 or not ports[0].isdecimal() or step.task.loop or step.outcome.delegate:
        return None
    value = _spelling(started, ports[0])
    if value is None or not _answers_on_loopback(started):
        return None
    name = f"Wait for {started.label} to listen"
    arguments = (("port", value), ("timeout", 120))
    edits: tuple[Edit, ...]
    if step.notified_by and step.task in step.play.handlers:
        # A handler runs only when notified, so the restart notifies its own wait.
        if "notify" in written:
            return None
        edits = (
            SetKeyword(step.task.at, "notify", name),
            AddTask(step.task.at, name, "wait_for", arguments),
        )
    else:
        conditions = as_list(written.get("when"))
        if "vars" in written or not all(isinstance(each, str) for each in conditions):
            return None
        keywords = (("when", tuple(map(str, conditions))),) if conditions else ()
        edits = (AddTask(step.task.at, name, "wait_for", arguments, keywords),)
    return Fix(f"wait for port {ports[0]} after the restart", edits, safe=False)


def _answers_on_loopback(started: Started) -> bool:
    """`wait_for` asks 127.0.0.1, and would time out on a healthy service that is not there."""
    if started.effect.container:
        return bool(started.effect.ports)
    return not any(
        shuns_loopback(write.content or "", started.name) for _, write in started.settings
    )


def _has_encrypted_twin(name: str, defined: Iterable[str]) -> bool:
    """With `web_port` and `web_tls_port`, a setting decides which one is served."""
    words = set(name.split("_")) - {"http"}
    others = (set(other.split("_")) for other in defined if "port" in other and other != name)
    return any(other - _ENCRYPTED == words and other & _ENCRYPTED for other in others)


def _spelling(started: Started, port: str) -> str | int | None:
    """The variable that gives the port, so that the wait follows a change of it."""
    trace = started.services.trace
    read = {name for step, _ in started.settings for name in step.outcome.reads}
    names = [name for name in read if "port" in name and name in trace.defined]
    giving = [name for name in names if str(trace.defined[name].value) == port]
    if len(giving) == 1:
        return None if _has_encrypted_twin(giving[0], trace.defined) else f"{{{{ {giving[0]} }}}}"
    others = (s for s in started.services.starts if s.step.task is started.step.task)
    return int(port) if all(port in other.ports for other in others) else None
