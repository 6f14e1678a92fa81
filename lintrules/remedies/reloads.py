"""The fix for a stale unit: reload the manager that holds it, just before the restart."""

from lintrules.effects.kinds import Write
from lintrules.findings.edits import AddTask, Fix, SetArgument, Value
from lintrules.findings.visits import Visits
from lintrules.lazy_regex import regex
from lintrules.models.services import Started, unit_written
from lintrules.project.tasks import COMMAND_MODULES
from lintrules.remedies.companions import (
    WHEN,
    WHERE_AND_HOW,
    companion_keywords,
    is_handler,
    plain_name,
)
from lintrules.remedies.mentions import argument_text, has_word, lines_with
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import as_list
from lintrules.trace.steps import Outcome
from lintrules.values.terms import has_holes

_TITLE = "reload systemd first"
_USER_SCOPE = regex(r"(?<!\S)--user(?!\S)")
# A user's manager is found through these, and another task would not have them.
_OWN_SESSION = regex(r"XDG_RUNTIME_DIR|DBUS_SESSION|\b(?:sudo|su|runuser|doas)\b")


def reload_first(started: Started) -> Fix | None:
    step, task = started.step, started.step.task
    if task.module in ("systemd", "systemd_service"):
        edit = SetArgument(task.at, task.module_key, "daemon_reload", True)
        return Fix(_TITLE, (edit,), safe=False)
    for_user = _is_for_user(step.outcome)
    if not _is_within_reach(started, for_user):
        return None
    keywords = _keywords(started)
    if keywords is None:
        return None

    def always_the_same_manager(visits: Visits) -> bool:
        return all(_is_for_user(outcome) == for_user for outcome in visits.running(task))

    role = f" in {step.context.role.name}" if step.context.role and _has_namesake(started) else ""
    name = f"Reload systemd before {plain_name(task)}{role}"
    scope: tuple[tuple[str, str | bool], ...] = (("scope", "user"),) if for_user else ()
    arguments = (("daemon_reload", True), *scope)
    reload = AddTask(task.at, name, "systemd", arguments, tuple(keywords.items()), before=True)
    return Fix(_TITLE, (reload,), safe=False, provided=(always_the_same_manager,))


def _is_for_user(outcome: Outcome) -> bool:
    return bool(_USER_SCOPE.search(argument_text(outcome)))


def _is_within_reach(started: Started, for_user: bool) -> bool:
    """Whether the `systemd` module, one task earlier, finds the manager and the new unit."""
    step, text = started.step, argument_text(started.step.outcome)
    if step.task.module not in ("service", *COMMAND_MODULES) or started.effect.optional:
        return False
    if any(isinstance(e, Write) and unit_written(e.path) for e in step.outcome.effects):
        return False
    if any(("/systemd/user/" in write.path) != for_user for _, write in started.units):
        return False
    if for_user:
        return not _OWN_SESSION.search(text)
    if has_word(text, "systemctl"):
        # Any other unknown word may be `--user`.
        words = (word.strip("'\"") for word in text.partition("systemctl")[2].split())
        return all(word == started.effect.name for word in words if has_holes(word))
    # `service` also runs without systemd, and only its unit shows that a host has it.
    starts = started.services.starts_by_task[step.task]
    return all(any(each.step.follows_from(writer) for writer, _ in each.units) for each in starts)


def _keywords(started: Started) -> dict[str, Value] | None:
    step = started.step
    keywords = companion_keywords(step, (*WHEN, *WHERE_AND_HOW, "environment"))
    if keywords is None:
        return None
    if started.effect.sudo:
        # These variables outrank the keywords.
        chosen = {"ansible_become", "ansible_become_user"} & started.services.trace.defined.keys()
        if started.effect.sudo != "root" or chosen:
            return None
        keywords["become"] = True
        if "become_user" in step.context.keywords.values:
            keywords["become_user"] = "root"
    if not is_handler(step):
        return keywords
    topics = _topics(started)
    return {"listen": topics if topics[1:] else topics[0], **keywords} if topics else None


def _topics(started: Started) -> tuple[str, ...]:
    """All that the handler answers to. `listen` is not templated."""
    step, written = started.step, started.step.task.written
    topics = [
        str(each) for each in (*as_list(written.get("name")), *as_list(written.get("listen")))
    ]
    if step.context.role and "name" in written:
        full = f"{step.context.role.name} : {step.task.name}"
        if any(lines_with(started.services.trace, full)):
            topics.append(full)
    return () if any(map(is_template, topics)) else tuple(dict.fromkeys(topics))


def _has_namesake(started: Started) -> bool:
    """Of two listeners with one name only one runs."""
    task = started.step.task
    others = (each for each in started.step.play.handlers if each is not task)
    return is_handler(started.step) and any(each.name == task.name for each in others)
