"""Tasks and blocks, with the many ways to write a module's arguments made one."""

import re
from functools import cached_property

from lintrules import limits
from lintrules.knowledge.keywords import TASK_KEYWORDS, UNMISTAKABLE_KEYWORDS
from lintrules.knowledge.releases import NEWEST
from lintrules.knowledge.signatures import TAKE_ANY_NAME, core_modules, core_signature
from lintrules.lazy_regex import regex
from lintrules.project.near_miss import slips_for
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Text, Yaml, as_list, located, position_of

FREE_FORM = "_raw_params"
COMMAND_MODULES = frozenset({"command", "shell", "raw", "script", "win_command", "win_shell"})
_COMMAND_OPTION = regex(r"\b(?:creates|removes|chdir|executable|warn|stdin\w*)=")
_BUILT_IN = ("ansible.builtin.", "ansible.legacy.")
_FIRST_WORD = regex(r"\s*((?:\{\{.*?\}\}|\S)*)\s*(.*)", re.DOTALL)
_QUOTED = regex(r"""(?<!\\)(["']).*?(?<!\\)\1""", re.DOTALL)
_UNESCAPED_QUOTE = regex(r"""(?<!\\)["']""")
SECTIONS = ("block", "rescue", "always")


class Task:
    def __init__(self, written: Mapping) -> None:
        self.as_written = written
        self.module_key = self.written_module = ""
        self._given: object = None
        self.at: Position = written.at
        self.last_line: int = written.last_line
        self.is_block = not written.keys().isdisjoint(SECTIONS)
        if not self.is_block:
            self._find_module()
        self.full_module = self.written_module.removeprefix(_BUILT_IN[0]).removeprefix(_BUILT_IN[1])
        # Keywords that are indented as arguments.
        self.misplaced: dict[Yaml, Yaml] = {}
        self.written = written = self._as_meant()
        self.sections = (
            {name: parse_tasks(written.get(name)) for name in SECTIONS} if self.is_block else {}
        )
        register = written.get("register")
        self.register = str(register) if isinstance(register, str) else None
        self.loop = _loop(written)
        control = written.get("loop_control")
        self.loop_control: dict[Yaml, Yaml] = control if isinstance(control, dict) else {}
        self.loop_variable = str(self.loop_control.get("loop_var", "item"))
        self.module = self.full_module.rpartition(".")[2]
        self.name = str(written.get("name") or self.module or "block")

    def _find_module(self) -> None:
        written = self.as_written
        if key := next((each for each in ("action", "local_action") if each in written), None):
            self.module_key = key
            self.written_module, self._given = _split_action(written[key])
        elif keys := self._other_keys():
            self.module_key = self.written_module = str(
                min(keys, key=_doubt) if keys[1:] else keys[0]
            )
            self._given = written[self.module_key]

    def _other_keys(self) -> list[str]:
        keys = (key for key in self.as_written if isinstance(key, str) and key not in TASK_KEYWORDS)
        return [key for key in keys if not key.startswith("with_") and key != self.module_key]

    def _as_meant(self) -> Mapping:
        """With a misspelt or misplaced keyword put right, so that the slip has no sequels."""
        written, given = self.as_written, self._given
        meant: dict[Yaml, Yaml] = {}
        if isinstance(given, Mapping) and not UNMISTAKABLE_KEYWORDS.isdisjoint(given):
            signature = core_signature(self.full_module, NEWEST)
            if signature and self.full_module not in TAKE_ANY_NAME:
                keys = UNMISTAKABLE_KEYWORDS.intersection(given) - {*signature.names}
                self.misplaced = meant = {key: given[key] for key in given if key in keys}
        for key in () if self.is_block else self._other_keys():
            if len(near := slips_for(key, UNMISTAKABLE_KEYWORDS)) == 1:
                meant = meant | {located(near[0], written.key_position(key)): written[key]}
        if not meant:
            return written
        made = Mapping(meant | written)
        made.at, made.last_line = written.at, written.last_line
        return made

    @cached_property
    def is_unbalanced(self) -> bool:
        """Whether Ansible cannot split the text that it is given as arguments."""
        text = self._given
        if not isinstance(text, str) or len(text) > limits.LINE_CHARACTERS:
            return False
        if not _UNESCAPED_QUOTE.search(_QUOTED.sub("", text)):
            return False
        from ansible.errors import AnsibleError
        from ansible.parsing.splitter import split_args

        try:
            split_args(str(text))
        except AnsibleError:
            return True
        return False

    def holds(self, at: Position) -> bool:
        return at.path == self.at.path and self.at.line <= at.line <= self.last_line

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
            # Ansible templates `args` whole, where it splits the module's own text into pairs.
            elif isinstance(given, str) and given is not self._given and "{{" in given:
                found[FREE_FORM] = given
            elif isinstance(given, str):
                at = position_of(given, self.at)
                found.update(split_pairs(given, at, self.module in COMMAND_MODULES))
        for key in self.misplaced:
            del found[key]
        return found

    @cached_property
    def action(self) -> str:
        """The same however the module's name is spelled."""
        return " ".join([self.module, *sorted(f"{k}={v!r}" for k, v in self.arguments.items())])


def _doubt(key: str) -> tuple[bool, bool]:
    """Of several keys that are no keywords, the module is the one with the least."""
    is_known = "." in key or key in core_modules(NEWEST)
    return not is_known, bool(slips_for(key, TASK_KEYWORDS))


def _loop(written: Mapping) -> tuple[str, Yaml] | None:
    """The lookup that makes the items ("" for `loop`), and its argument."""
    for key, value in written.items():
        if key == "loop" and value is not None:
            return "", value
        if isinstance(key, str) and key.startswith("with_"):
            # A later `loop` replaces its argument.
            return key.removeprefix("with_").rpartition(".")[2], written.get("loop") or value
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
