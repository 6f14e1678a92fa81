"""What a task that is added beside another takes from it, to run when, where and as it does.

Blocks, includes, roles and plays hand their keywords to both, so only the task's own are copied.
"""

import re
from collections.abc import Iterable

from lintrules.findings.edits import Entries, Value
from lintrules.lazy_regex import regex
from lintrules.project.tasks import COMMAND_MODULES, Task
from lintrules.remedies.mentions import argument_text, has_word, strings_in
from lintrules.syntax.yaml_tree import UnsafeText, VaultText, Yaml, as_list
from lintrules.trace.steps import Step

WHEN = ("when", "tags")
WHERE_AND_HOW = (
    *("run_once", "delegate_to", "connection", "remote_user", "port", "check_mode"),
    *("become", "become_user", "become_method", "become_flags", "become_exe"),
    *("sudo", "sudo_user", "su", "su_user", "ignore_errors", "ignore_unreachable"),
)
_JINJA = regex(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_ELSEWHERE = regex(
    r"(?<![\w.-])(?:ssh|chroot|nsenter|kubectl|lxc|vagrant|exec|-H|-M|--host|--machine|--context"
    r"|DOCKER_HOST)(?![\w.-])"
)


def companion_keywords(
    step: Step, names: Iterable[str], reads: str = ""
) -> dict[str, Value] | None:
    """None when no other task can share the step's conditions. `reads` is the new task's Jinja."""
    task, written = step.task, step.task.written
    if task.loop or _has_hidden_conditions(step) or _is_beyond_modules(step):
        return None
    copied = {name: written[name] for name in names if written.get(name) is not None}
    if "when" in copied:
        copied["when"] = as_list(copied["when"])
    if task.module_key == "local_action":
        copied["delegate_to"] = "localhost"
    if "failed_when" in written:
        if step.outcome.ignores != "failed_when":
            return None
        copied["failed_when"] = False
    text = "\n".join([reads, *strings_in(copied)])
    own = written.get("vars") or {}
    if any(str(name).startswith("ansible_") or has_word(text, str(name)) for name in own):
        copied["vars"] = own
    strings = list(strings_in(copied))
    # The result is another before the task than after it.
    if task.register and any(has_word(each, task.register) for each in strings):
        return None
    if any(isinstance(each, UnsafeText | VaultText) for each in strings):
        return None
    return {name: _frozen(value) for name, value in copied.items()}


def is_handler(step: Step) -> bool:
    return step.task in step.play.handlers


def plain_name(task: Task) -> str:
    """To build another name from. Ansible drops a handler whose name it cannot template."""
    return " ".join(_JINJA.sub("", task.name).replace(":", "").split())


def _has_hidden_conditions(step: Step) -> bool:
    return not {"creates", "removes"}.isdisjoint(step.outcome.arguments)


def _is_beyond_modules(step: Step) -> bool:
    """It acts on yet another machine, or on one that may have no Python."""
    module = step.task.module
    if module == "raw" or module.startswith("win_") or "docker_host" in step.outcome.arguments:
        return True
    settings = f"{argument_text(step.outcome)} {step.task.written.get('environment', '')}"
    is_command = module in COMMAND_MODULES
    return bool(_ELSEWHERE.search(settings)) if is_command else "DOCKER_HOST" in settings


def _frozen(value: Yaml) -> Value:
    if isinstance(value, dict):
        return Entries(tuple((str(key), _frozen(each)) for key, each in value.items()))
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    return value if isinstance(value, int | float) else str(value or "")
