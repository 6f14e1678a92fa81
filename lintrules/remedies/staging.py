"""The fix for a staged path that hosts share: put the host's name in it, wherever it is named."""

import posixpath
import re
from fnmatch import fnmatchcase

from lintrules import limits
from lintrules.effects.kinds import Opaque, Read, Write
from lintrules.findings.edits import Fix, ReplaceText
from lintrules.findings.visits import Visits
from lintrules.lazy_regex import regex
from lintrules.models.files import (
    SYSTEM_FOLDERS,
    Event,
    Files,
    is_stock_folder,
    is_temporary,
)
from lintrules.project.tasks import COMMAND_MODULES, Task
from lintrules.remedies.mentions import argument_text, lines_with, strings_in
from lintrules.syntax.yaml_tree import Text
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import HOLE, has_holes, varies_by_host
from lintrules.variables.hosts import Host

_HOST = ".{{ inventory_hostname }}"
_WORD = regex(r"""(?:\{\{.*?\}\}|[^\s'"=;|&<>(),])+""")
_REDIRECTED = regex(rf""">\s*['"]?({_WORD.pattern})""")
_ONE_VARIABLE = regex(r"\{\{\s*([\w.]+)\s*\}\}")
# Programs tell these formats by the end of the name.
_FORMAT = regex(
    r"(?:\.tar)?\.(?:deb|rpm|whl|jar|war|zip|tar|tgz|gz|bz2|xz|ya?ml|json|toml|hcl|py|js|ps1)$"
)
_CARRIES_THE_NAME = regex(
    r"(?<![\w.-])(?:scp|rsync|ln|zip|g(?:un)?zip|bzip2|xz|basename|--from-file|tar\s+-?\w*c\w*"
    r"|--target-directory|(?:cp|mv|install)\s+(?:-\w+\s+)*-\w*t)(?![\w.-])"
)
# Arguments whose text stays on the machine.
_CONTENT = ("content", "line", "block", "job", "replace", "value")
_COPIERS = ("copy", "template", "fetch")
_PACKERS = ("archive", "synchronize")
_KEY = regex(r"(\w+)\s*[:=]")
_TITLE = regex(r"[\s-]*name:\s+\S+\s+[^\s}]")
_SCRATCH_SUFFIX = regex(r"[._-](?:new|tmp|temp|staged|out|next|j2)$")
_HOLDS_ONLY_FILES = regex(r".*(?:/s?bin|\.d|/default|/sysconfig|/sites-\w+)")


def _stagers(trace: Trace) -> set[Task]:
    return set()


def name_the_host(trace: Trace, staged: Event, read: Read) -> Fix | None:
    stager, write = staged
    tried = trace.model(_stagers)
    if stager.task not in tried and len(tried) >= limits.STAGING_FIXES:
        return None
    tried.add(stager.task)
    written = _spelling(stager, write)
    if written is None or not (read.moves or _is_scratch(trace, staged)):
        return None
    if not read.moves and _ends_in_one_file(trace, staged, read):
        return None
    # One spelling may stand for several paths, in a loop or in a role that is called twice.
    paths = {
        each.path
        for step, each in trace.effects(Write)
        if step.task is stager.task and _spelling(step, each) == written
    }
    if not all(path.startswith("/") or HOLE.match(path) for path in paths):
        return None
    return _Renaming(trace, stager, written, paths).fix()


def _spelling(stager: Step, write: Write) -> str | None:
    """The path as the task writes it."""
    task = stager.task
    if task.module in COMMAND_MODULES:
        text = "\n".join(strings_in(task.arguments))
        writes = [each for each in stager.outcome.effects if isinstance(each, Write)]
        spellings = [write.path] if _count(text, write.path) else _REDIRECTED.findall(text)
        is_clear = spellings == [write.path] or len(spellings) == len(writes) == 1
        return spellings[0] if is_clear else None
    for name in ("dest", "path"):
        written = task.arguments.get(name)
        if isinstance(written, str) and stager.outcome.arguments.text(name) == write.path:
            return str(written)
    return None


def _ends_in_one_file(trace: Trace, staged: Event, read: Read) -> bool:
    """Hosts that copy to one place on their machine would overwrite each other there instead."""
    machine = staged[0].machine_of(staged[1])
    hosts: dict[str, set[Host]] = {}
    for step, write in trace.effects(Write):
        if read in step.outcome.effects and step.machine_of(write) == machine:
            hosts.setdefault(write.path, set()).add(step.host)
            is_fixed = step.host.invented and not varies_by_host(write.path)
            if write.kind != "append" and (is_fixed or len(hosts[write.path]) > 1):
                return True
    return False


def _is_scratch(trace: Trace, staged: Event) -> bool:
    """A file that stays elsewhere may have readers outside the run."""
    stager, write = staged
    on_controller = stager.machine_of(write) == CONTROLLER
    is_ours = on_controller and (trace.project.holds(write.path) or bool(HOLE.match(write.path)))
    return is_temporary(write.path) or is_ours or bool(_SCRATCH_SUFFIX.search(write.path))


def _count(text: str, path: str) -> int:
    return len(re.findall(rf"(?<![\w./~-])(?<!\}}\}}){re.escape(path)}(?![\w./-]|\{{[{{%])", text))


class _Renaming:
    def __init__(self, trace: Trace, stager: Step, written: str, paths: set[str]) -> None:
        self.trace = trace
        self.stager = stager
        self.written = written
        self.paths = paths
        self.spellings = sorted({written, *(path for path in paths if not has_holes(path))})
        result = stager.result_key if stager.task.register else None
        self.returned = re.compile(rf"{re.escape(result)}\d*\.(?:dest|path)") if result else None
        self.users = [step for step in trace.steps if self._named(self._text(step))]

    def fix(self) -> Fix | None:
        tasks = list(dict.fromkeys(step.task for step in self.users))
        steps = [s for s in self.trace.steps if s.task in tasks and not s.outcome.skipped]
        if not all(map(self._is_spelled_out, steps)) or not all(map(self._can_follow, self.users)):
            return None
        if any(map(self._reaches_it_otherwise, self.trace.steps)) or self._is_named_beyond(tasks):
            return None
        renamed = {old: self._renamed(old) for old in self.spellings}
        edits = [
            ReplaceText(scalar.at, old, new or "")
            for task in tasks
            for scalar in strings_in({k: v for k, v in task.written.items() if k != "name"})
            for old, new in renamed.items()
            if isinstance(scalar, Text) and _count(scalar, old)
        ]
        if not all(edit.new for edit in edits):
            return None
        stager = self.stager.task

        def never_without_the_stager(visits: Visits) -> bool:
            staging = {visit.by.playbook for visit in visits.of(stager)}
            return all({visit.by.playbook for visit in visits.of(t)} == staging for t in tasks)

        title = "give the staged path the host's name"
        return Fix(title, tuple(edits), safe=False, provided=(never_without_the_stager,))

    def _text(self, step: Step) -> str:
        """Its arguments, with the path in place of the stager's result that gives it."""
        text, returned = argument_text(step.outcome), self.returned
        if returned is None or not has_holes(text):
            return text
        return HOLE.sub(
            lambda hole: min(self.paths) if returned.fullmatch(hole[1]) else hole[0], text
        )

    def _named(self, text: str) -> int:
        return sum(_count(text, path) for path in self.paths if path in text)

    def _renamed(self, old: str) -> str | None:
        formats = {found[0] for path in self.paths if (found := _FORMAT.search(path))}
        if not formats or all(map(_only_passes_it_on, self.users)):
            return old + _HOST
        end = formats.pop()
        return old.removesuffix(end) + _HOST + end if old.endswith(end) and not formats else None

    def _is_spelled_out(self, step: Step) -> bool:
        """Whether the edits change each use of the paths in the step, and nothing else."""
        task, text = step.task, "\n".join(strings_in(step.task.arguments))
        spelled = sum(_count(text, old) for old in self.spellings)
        if register := self.stager.task.register:
            spelled += len(re.findall(rf"\b{register}\W{{1,2}}(?:dest|path)\b", text))
        item = step.outcome.item.value if step.outcome.item else None
        listed = any(_count(each, old) for each in strings_in(task.loop) for old in self.spellings)
        if listed and any(map(self._named, strings_in(item))):
            return not spelled
        return spelled == self._named(self._text(step))

    def _can_follow(self, step: Step) -> bool:
        """Whether the step does the same with a file of another name, one for each host."""
        stagers = (each for each in self.users if each.task is self.stager.task)
        has_its_own = any(
            each.host is step.host
            and (not step.host.invented or each.play.pattern == step.play.pattern)
            for each in stagers
        )
        if not has_its_own or "run_once" in step.context.keywords.values:
            return False
        if step.task.module == "set_fact" or step.task.module.startswith(("include", "import")):
            return False
        return not self._passes_the_name_on(step)

    def _passes_the_name_on(self, step: Step) -> bool:
        task, arguments = step.task, step.outcome.arguments
        text = self._text(step)
        if task.module in COMMAND_MODULES:
            if _CARRIES_THE_NAME.search(text):
                return True
            lines = re.findall(r"\b(?:mv|cp|install)\s[^;|&\n]*", text.replace("\n", " ; "))
            lines += [" ".join(strings_in(arguments["argv"]))] if "argv" in arguments else []
            moves = [_WORD.findall(line) for line in lines if self._named(line)]
            targets = [words[-1] for words in moves if {"mv", "cp", "install"} & set(words)]
        else:
            contents = "\n".join(strings_in([arguments.get(name) for name in _CONTENT]))
            is_link = arguments.get("state") in ("link", "hard")
            in_a_tree = task.module == "fetch" and not arguments.flag("flat")
            if is_link or in_a_tree or task.module in _PACKERS or self._named(contents):
                return True
            targets = [arguments.text("dest") or ""] if task.module in _COPIERS else []
        return any(each not in self.paths and self._may_be_a_folder(each) for each in targets)

    def _may_be_a_folder(self, path: str) -> bool:
        """The file would arrive in a folder under its new name."""
        files, name = self.trace.model(Files), posixpath.basename(path)
        made = any(write.kind in ("folder", "into") for _, write in files.at.get(path, ()))
        if made or path in SYSTEM_FOLDERS or any(each.startswith(f"{path}/") for each in files.at):
            return True
        if not name.strip(".~") or name.endswith(".d") or posixpath.dirname(path).endswith("/www"):
            return True
        if any(lines_with(self.trace, f"{path}/")):
            return True
        if any(read.path == path for _, read in self.trace.effects(Read)):
            return False
        own_names = {_SCRATCH_SUFFIX.sub("", posixpath.basename(each)) for each in self.paths}
        has_suffix = re.search(r"\.[A-Za-z]\w*$", HOLE.sub("-", name))
        among_files = _HOLDS_ONLY_FILES.fullmatch(posixpath.dirname(path))
        return not (has_suffix or name in own_names or among_files)

    def _reaches_it_otherwise(self, step: Step) -> bool:
        """By a pattern, through its folder, under a derived name, or from a deployed file."""
        outcome, text = step.outcome, self._text(step)
        touched = {each.path for each in outcome.effects if isinstance(each, Read | Write)}
        if touched & self.paths and not self._named(text):
            return True
        # Such as the result's path through `basename`.
        if self.returned and self.returned.search(text):
            return True
        for path in self.paths:
            folder, name = posixpath.split(path)
            if _count(outcome.arguments.content or "", path):
                return True
            if folder not in text and name not in text:
                continue
            words = {word.removeprefix("./").rstrip("/") for word in _WORD.findall(text)}
            for word in words - self.paths:
                is_pattern = word.startswith(folder) and fnmatchcase(path, word)
                if is_pattern or word.startswith((f"{path}.", f"{path}/", f"{path}~", f"{path}{{")):
                    return True
            if name in words and (folder in words or self._is_found_from_playbook(step, path)):
                return True
            is_own_folder = not is_stock_folder(folder)
            lists = step.task.module == "find" or (is_own_folder and not _only_keeps_house(step))
            if folder in words and lists:
                return True
        return False

    def _is_found_from_playbook(self, step: Step, path: str) -> bool:
        name = posixpath.basename(path)
        is_read = any(
            isinstance(e, Read) and e.local and e.path == name for e in step.outcome.effects
        )
        return is_read and self.trace.project.holds(path)

    def _is_named_beyond(self, tasks: list[Task]) -> bool:
        """By a script, another playbook, or a task that this run does not reach."""
        spans = [(task.at.path, range(task.at.line, task.last_line + 1)) for task in tasks]
        variable = _ONE_VARIABLE.fullmatch(self.written)
        sought = [(re.escape(old) + r"(?![\w-]|\.\{\{ inv)", old) for old in self.spellings]
        if variable and not variable[1].startswith(self.stager.task.loop_variable):
            sought.append((rf"\b{re.escape(variable[1])}\b(?!\s*:|=)", variable[1]))
        for pattern, hint in sought:
            for path, number, line in lines_with(self.trace, hint):
                is_edited = any(path == file and number in lines for file, lines in spans)
                if is_edited or not re.search(pattern, line):
                    continue
                defines_it = not self.stager.outcome.reads.isdisjoint(_KEY.findall(line))
                if not (defines_it or _TITLE.match(line)):
                    return True
        return False


def _only_passes_it_on(step: Step) -> bool:
    if step.task.module in COMMAND_MODULES:
        return not any(isinstance(effect, Opaque) for effect in step.outcome.effects)
    return step.task.module in (*_COPIERS, "file", "stat", "slurp", "debug", "get_url")


def _only_keeps_house(step: Step) -> bool:
    """It makes, removes or looks at a folder, whatever is in it."""
    effects = step.outcome.effects
    kinds = ("folder", "remove", "own")
    if step.task.module in ("stat", "debug"):
        return True
    return bool(effects) and all(isinstance(e, Write) and e.kind in kinds for e in effects)
