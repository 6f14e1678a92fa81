"""Tasks and blocks, with the many ways to write a module's arguments made one."""

import re
from functools import cached_property

from lintrules import limits
from lintrules.knowledge.keywords import TASK_KEYWORDS
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Text, Yaml, as_list, located, position_of

FREE_FORM = "_raw_params"
COMMAND_MODULES = frozenset({"command", "shell", "raw", "script", "win_command", "win_shell"})
_COMMAND_OPTION = re.compile(r"\b(?:creates|removes|chdir|executable|warn|stdin\w*)=")
_BUILT_IN = ("ansible.builtin.", "ansible.legacy.")
_FIRST_WORD = re.compile(r"\s*((?:\{\{.*?\}\}|\S)*)\s*(.*)", re.DOTALL)
SECTIONS = ("block", "rescue", "always")


class Task:
    def __init__(self, written: Mapping) -> None:
        self.written = written
        self.at: Position = written.at
        self.last_line: int = written.last_line
        self.is_block = not written.keys().isdisjoint(SECTIONS)
        self.sections = (
            {name: parse_tasks(written.get(name)) for name in SECTIONS} if self.is_block else {}
        )
        register = written.get("register")
        self.register = str(register) if isinstance(register, str) else None
        self.loop = _loop(written)
        control = written.get("loop_control")
        self.loop_control: dict[Yaml, Yaml] = control if isinstance(control, dict) else {}
        self.loop_variable = str(self.loop_control.get("loop_var", "item"))
        self.module_key = self.full_module = ""
        self._given: object = None
        if not self.is_block:
            self._find_module()
        self.module = self.full_module.rpartition(".")[2]
        self.name = str(written.get("name") or self.module or "block")

    def _find_module(self) -> None:
        for key, value in self.written.items():
            if key in ("action", "local_action"):
                self.module_key = str(key)
                module, self._given = _split_action(value)
                self.full_module = module
                break
            is_module = isinstance(key, str) and key not in TASK_KEYWORDS
            if is_module and not key.startswith("with_") and not self.module_key:
                self.module_key = self.full_module = str(key)
                self._given = value
        for prefix in _BUILT_IN:
            self.full_module = self.full_module.removeprefix(prefix)

    @cached_property
    def module_at(self) -> Position:
        return self.written.key_position(self.module_key)

    @property
    def loop_lookup(self) -> str:
        """With its collection, if it is written so."""
        keys = (key for key in self.written if isinstance(key, str) and key.startswith("with_"))
        return next(keys, "").removeprefix("with_")

    @cached_property
    def register_at(self) -> Position:
        return self.written.key_position("register")

    @cached_property
    def arguments(self) -> dict[Yaml, Yaml]:
        found: dict[Yaml, Yaml] = {}
        for given in (self.written.get("args"), self._given):
            if isinstance(given, dict):
                found.update(given)
            elif isinstance(given, str):
                at = position_of(given, self.at)
                found.update(split_pairs(given, at, self.module in COMMAND_MODULES))
        return found

    @cached_property
    def action(self) -> str:
        """The same however the module's name is spelled."""
        return " ".join([self.module, *sorted(f"{k}={v!r}" for k, v in self.arguments.items())])


def _loop(written: Mapping) -> tuple[str, Yaml] | None:
    """The lookup that makes the items ("" for `loop`), and its argument."""
    for key, value in written.items():
        if key == "loop" and value is not None:
            return "", value
        if isinstance(key, str) and key.startswith("with_"):
            return key.removeprefix("with_").rpartition(".")[2], value
    return None


def _split_action(action: object) -> tuple[str, object]:
    if isinstance(action, dict):
        rest = {key: value for key, value in action.items() if key not in ("module", "args")}
        module, inline = _split_action(str(action.get("module", "")))
        nested = action.get("args") if isinstance(action.get("args"), dict) else {}
        if not (rest or nested):
            return module, inline
        at = position_of(action, Position(""))
        pairs = split_pairs(str(inline), at, module.rpartition(".")[2] in COMMAND_MODULES)
        return module, {**rest, **pairs, **(nested or {})}
    found = _FIRST_WORD.match(str(action))
    assert found
    return found[1], located(found[2], action.at) if isinstance(action, Text) else found[2]


def split_pairs(text: str, at: Position, is_command: bool = False) -> dict[str, Text]:
    """Read `key=value` arguments as Ansible does."""
    kind = type(text) if isinstance(text, Text) else Text
    whole = {FREE_FORM: located(text, at, kind)} if text.strip() else {}
    if "=" not in text or (is_command and not _COMMAND_OPTION.search(text)):
        return whole
    if len(text) > limits.LINE_CHARACTERS:
        return whole
    # Importing Ansible takes a tenth of a second, which many projects need not pay.
    from ansible.errors import AnsibleError
    from ansible.parsing.splitter import parse_kv

    try:
        pairs = parse_kv(str(text), check_raw=is_command)
    except (AnsibleError, ValueError, IndexError):
        return whole
    return {located(key, at): located(value, at, kind) for key, value in pairs.items()}


def parse_tasks(entries: object) -> list[Task]:
    tasks = []
    for entry in as_list(entries):
        if isinstance(entry, Mapping):
            tasks.append(Task(entry))
        elif isinstance(entry, list):
            tasks += parse_tasks(entry)
    return tasks


def leaves(tasks: list[Task]) -> list[Task]:
    """The tasks of a list, with its blocks opened."""
    found = []
    for task in tasks:
        if task.is_block:
            for section in task.sections.values():
                found += leaves(section)
        else:
            found.append(task)
    return found


def named_place(at: Position, name: str) -> Task:
    """Stands where a task is needed for what is none, such as a play's `hosts` or a role entry."""
    written = Mapping(name=name)
    written.at, written.last_line = at, at.line
    return Task(written)
