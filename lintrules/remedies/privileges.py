"""The fix for a refused write: give the folder to the user, or run the task as root."""

import posixpath
import re
from collections.abc import Callable
from functools import cache, cached_property, partial

from lintrules.effects.kinds import Account, Write
from lintrules.findings.edits import Edit, Fix, SetArgument, SetKeyword
from lintrules.findings.visits import Visits
from lintrules.lazy_regex import regex
from lintrules.models import modes
from lintrules.models.files import SYSTEM_FOLDERS, Files, is_within, parents
from lintrules.models.permissions import Permissions, Refusal
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.remedies.mentions import argument_text, has_word
from lintrules.syntax.shell import parse_script, split_words
from lintrules.trace.steps import Outcome, Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import show

# These do the same for any user who may. Others act with the user's keys, settings or rights.
_MAKERS = frozenset("assemble copy file get_url template unarchive".split())
_EDITORS = frozenset("blockinfile htpasswd ini_file lineinfile replace xml".split())
_PROGRAMS = frozenset(
    """: [ cat cd chmod cp cut date echo grep head hostname install ln mkdir mv printf rm set sed
    sort tail tar tee test touch tr true uname""".split()
)
# The system refuses a file here that is not root's, or runs it as root.
_ONLY_ROOTS = regex(r"/(?:etc|lib|usr/lib)/(?:cron|sudoers|logrotate|pam|profile|systemd|init)")
_PERSONAL = regex(r"(?<![^\s='\":])~|\$\{?(?:HOME|USER|LOGNAME|UID)\b", re.MULTILINE)
# Each step of a refused task is weighed against the rest of the run.
_MOST_STEPS = 300


class _NotAsRoot:
    """What holds for all the runs of one task without root."""

    def __init__(self, trace: Trace, task: Task) -> None:
        self.trace = trace
        self.steps = [each for each in trace.steps_by_task[task] if not _is_root(each.outcome)]
        self._writes = [(each, write) for each in self.steps for write in _own_writes(each.outcome)]
        # The writes whose result would be root's.
        self.made = [
            (each, write)
            for each, write in self._writes
            if write.kind != "remove" and not write.owner and (write.kind != "edit" or write.mode)
            if not _ONLY_ROOTS.match(write.path)
        ]

    @cached_property
    def refused(self) -> set[tuple[str | None, str]]:
        permissions = self.trace.model(Permissions)
        return {
            (each.outcome.user.name, write.path)
            for each, write in self._writes
            if permissions.refusal(each, write)
        }

    @cached_property
    def needs_what_it_makes(self) -> bool:
        return any(_is_needed(self.trace, each, write) for each, write in self.made)


def _not_as_root(trace: Trace) -> Callable[[Task], _NotAsRoot]:
    """Each refused run of a task asks, so the answer is kept."""
    return cache(partial(_NotAsRoot, trace))


def allow_write(trace: Trace, step: Step, write: Write, refusal: Refusal) -> Fix | None:
    if write.sudo or write.local or len(trace.steps_by_task[step.task]) > _MOST_STEPS:
        return None
    return _give_folder(trace, step, refusal) or _run_as_root(trace, step, refusal)


def _give_folder(trace: Trace, step: Step, refusal: Refusal) -> Fix | None:
    maker, folder, user = refusal.maker, refusal.folder, step.outcome.user.name
    if not (maker and user) or maker.task.module != "file" or folder in SYSTEM_FOLDERS:
        return None
    owner = _owner(step, maker)
    makings = [each for each in trace.steps_by_task[maker.task] if not each.outcome.skipped]
    if owner is None or not all(_can_give(each.outcome, folder) for each in makings):
        return None
    if _is_shut_in(trace, step, folder) or _has_other_writers(trace, step, folder):
        return None
    # The user need not exist on a host that only makes the folder.
    if not {each.host for each in makings} <= {s.host for s in trace.steps_by_task[step.task]}:
        return None
    task, making = step.task, maker.task

    def gives_nothing_else(visits: Visits) -> bool:
        users = {outcome.user.name for outcome in visits.running(task)} - {"root"}
        is_same = all(_can_give(outcome, folder) for outcome in visits.running(making))
        return is_same and (users == {user} or owner != user)

    edit = SetArgument(making.at, making.module_key, "owner", owner)
    title = f"give {posixpath.basename(show(folder))} to {user}"
    return Fix(title, (edit,), safe=False, provided=(gives_nothing_else,))


def _can_give(making: Outcome, folder: str) -> bool:
    """Only root gives files away, and a loop or `recurse` would give more than the folder."""
    writes = [each for each in making.effects if isinstance(each, Write)]
    is_root = making.user.name == "root" or not (making.user.name or making.user.escalated)
    return is_root and all(
        each.path == folder
        and not (each.owner or each.recursive)
        and _grants(each.mode, "u", modes.WRITE | modes.ENTER)
        for each in writes
    )


def _grants(mode: str | None, who: str, bits: int) -> bool:
    """On a new file or folder. An unknown mode may not."""
    result = modes.changed(0o755, mode)
    return result is not None and modes.allows(result, who, bits)


def _is_shut_in(trace: Trace, step: Step, folder: str) -> bool:
    """Whether a folder above keeps the user out, so that owning this one would not help."""
    user, files = step.outcome.user.name, trace.model(Files)
    return is_within(folder, "/root") or any(
        user not in (write.owner, write.group) and not _grants(write.mode, "o", modes.ENTER)
        for parent in parents(folder)
        for other, write in files.at.get(parent, ())
        if other.index < step.index
    )


def _has_other_writers(trace: Trace, step: Step, folder: str) -> bool:
    """A folder has one owner."""
    return any(
        posixpath.dirname(write.path) == folder
        and other.machine.may_be(step.machine)
        and (write.sudo or other.outcome.user.name) not in (None, "root", step.outcome.user.name)
        for other, write in trace.effects(Write)
    )


def _owner(step: Step, at: Step) -> str | None:
    """The step's user, as the task of `at` can name it."""
    user, keywords = step.outcome.user, step.context.keywords
    written = keywords.values.get("become_user")
    if isinstance(written, str) and user.escalated and user.at == keywords.places["become_user"]:
        own = [*step.context.frame.task_vars, step.task.loop_variable]
        same_scope = at.context.role is step.context.role and at.play is step.play
        same_scope = same_scope and at.context.frame.parameters is step.context.frame.parameters
        if at is step or (same_scope and not any(has_word(written, name) for name in own)):
            return str(written)
    return user.name if user.name and re.fullmatch(r"[\w.-]+", user.name) else None


def _run_as_root(trace: Trace, step: Step, refusal: Refusal) -> Fix | None:
    task, user, keywords = step.task, step.outcome.user, step.context.keywords
    if user.escalated and user.at != keywords.places.get("become_user", user.at):
        # A variable chose the user, and outranks any keyword.
        return None
    runs = trace.model(_not_as_root)(task)
    ownership = _keep_owner(trace, step, runs, refusal)
    if ownership is None:
        return None
    refused = runs.refused

    def changes_only_what_is_refused(visits: Visits) -> bool:
        outcomes = visits.running(task)
        # A new owner would also reach the runs that are root's already.
        changed = outcomes if ownership else [each for each in outcomes if not _is_root(each)]
        return all(
            _only_handles_files(task.module, outcome)
            and {(outcome.user.name, write.path) for write in _own_writes(outcome)} <= refused
            for outcome in changed
        )

    edits: list[Edit] = [] if user.escalated else [SetKeyword(task.at, "become", True)]
    if user.escalated or keywords.values.get("become_user") not in (None, "root"):
        edits.append(SetKeyword(task.at, "become_user", "root"))
    provided = (changes_only_what_is_refused,)
    return Fix("run this task as root", (*edits, *ownership), safe=False, provided=provided)


def _is_root(outcome: Outcome) -> bool:
    return outcome.user.name == "root"


def _own_writes(outcome: Outcome) -> list[Write]:
    writes = (each for each in outcome.effects if isinstance(each, Write))
    return [each for each in writes if not (each.sudo or each.kind == "own")]


def _only_handles_files(module: str, outcome: Outcome) -> bool:
    arguments = outcome.arguments
    places = " ".join(arguments.text(name) or "" for name in ("src", "dest", "path", "chdir"))
    if _PERSONAL.search(places) or not _own_writes(outcome):
        return False
    if module not in ("command", "shell"):
        # The login user's checkout from a public address is the same one for root.
        is_public = module == "git" and (arguments.text("repo") or "").startswith("http")
        return module in _MAKERS | _EDITORS or (is_public and not outcome.user.escalated)
    text = arguments.text(FREE_FORM, "cmd") or ""
    if module == "command":
        argv = arguments.get("argv")
        lines = [[str(word) for word in argv] if isinstance(argv, list) else split_words(text)]
    else:
        lines = [command.words for command in parse_script(text) or ()]
    is_plain = (
        posixpath.basename(words[0]) in _PROGRAMS or (words[0] == "sudo" and "-u" not in words)
        for words in lines
        if words
    )
    return bool(lines) and all(is_plain) and not _PERSONAL.search(argument_text(outcome))


def _keep_owner(trace: Trace, step: Step, runs: _NotAsRoot, refusal: Refusal) -> list[Edit] | None:
    """What root makes is root's. None when the user needs it, and the task cannot say so."""
    task, user = step.task, step.outcome.user
    # With an assumption, the task may work today, and its files be the user's.
    may_work = user.escalated and bool(refusal.assumptions) and task.module in _MAKERS
    if not runs.made or not (may_work or runs.needs_what_it_makes):
        return []
    owner = _owner(step, step)
    users = {each.outcome.user.name for each in runs.steps}
    if task.module not in _MAKERS or owner is None or (owner == user.name and len(users) > 1):
        return None
    if "owner" in task.arguments:
        return None
    accounts = (account for _, account in trace.effects(Account) if account.name == user.name)
    has_group = any(each.kind == "user" and each.has_own_group for each in accounts)
    names = ("owner", "group") if has_group and "group" not in task.arguments else ("owner",)
    return [SetArgument(task.at, task.module_key, name, owner) for name in names]


def _is_needed(trace: Trace, step: Step, write: Write) -> bool:
    """Whether the user could no longer do what the run, or its service, expects of it."""
    user = step.outcome.user
    is_private = not _grants(write.mode, "o", modes.READ)
    if user.escalated and (is_private or write.kind in ("folder", "into")):
        # A command's folder shows its need by the writes that follow.
        if is_private or not write.by_shell:
            return True
    files = trace.model(Files)
    inside = (*files.at.get(write.path, ()), *files.below.get(write.path.rstrip("/") or "/", ()))
    changing = (other for other, _ in inside if other.index > step.index)
    for other in trace.steps[step.index + 1 :] if is_private else changing:
        outcome = other.outcome
        if other.host is step.host and other.task is not step.task and outcome.effects:
            writes = (each for each in outcome.effects if isinstance(each, Write) and not each.sudo)
            changes = any(is_within(each.path, write.path) for each in writes)
            if outcome.user.name == user.name and (
                changes or (is_private and write.path in argument_text(outcome))
            ):
                return True
    return False
