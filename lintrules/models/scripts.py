"""Whether the text of a `shell` or `command` task suits what runs it."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from lintrules.effects.kinds import Write
from lintrules.lazy_regex import regex
from lintrules.project.names import Use
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.project.project import Project
from lintrules.syntax.shell_faults import bash_syntax, code_of, operator_in, unclosed
from lintrules.syntax.yaml_tree import has_yaml_suffix
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import HOLE, has_holes, known_parts

# They take each operand for a file, and fail on one that is not there.
_OPEN_FILES = frozenset("cat chmod chown cp cut grep head ls mv sort stat tail wc".split())
# They hand their operands to a shell, or have operators of their own.
_TAKE_OPERATORS = regex(
    r"\b(?:ssh\w*|su|runuser|sg|expr|test|watch|flock|tmux|screen|parallel|adb|ansible|vtysh|sqlite3"
    r"|vagrant|virsh|nmcli|tc|eval|awk|jq|tcpdump|wsl|cmd|powershell)\b|^\["
)
_ONLY_IN_A_SHELL = regex(r"\s*(source|export|\.|[A-Za-z_]\w*=)(?:(?<==)|\s)")
_FAR_MORE = 5
_OF_DEBIAN = regex(r"apt:|apt_repository:|['\"](?:Debian|Ubuntu)['\"]")
_WITH_BASH = regex(r"(?:dnf|yum|zypper|portage|pacman|homebrew):|['\"](?:RedHat|Suse)['\"]")
_NOT_EXECUTABLE = regex("0?[0246]{3}")
_WITH_A_SHELL = "use `shell`, or let the module or the program do that"


class ScriptFault(NamedTuple):
    message: str
    ansible_says: str
    help: str
    assuming: str = ""
    needs_bash: bool = False


@lru_cache(maxsize=1 << 12)
def fault_of_script(text: str, as_written: str) -> ScriptFault | None:
    script = known_parts(text, "x")
    # What a Jinja block puts out may be any part of a statement.
    if not (has_holes(text) and "{%" in as_written) and (reason := unclosed(script)):
        assuming = "no unknown value mends it" * _may_hold_code(text)
        return ScriptFault(f"this script does not parse: {reason}", "Syntax error", "", assuming)
    if what := bash_syntax(script):
        message = f"{what} needs bash, and `shell` runs /bin/sh, which may be dash"
        help = "give the task `executable: /bin/bash`"
        return ScriptFault(message, "non-zero return code", help, needs_bash=True)
    return None


def _may_hold_code(text: str) -> bool:
    """An unknown value that stands where a command starts, or last."""
    marked = HOLE.sub("\0", text)
    return bool(re.search(r"(?:^|[;&|\n])\s*\0", marked))


@lru_cache(maxsize=1 << 12)
def fault_of_command(text: str, as_written: str) -> ScriptFault | None:
    command = known_parts(text, "\0")
    code = code_of(command)
    first, *operands = code.split() or [""]
    program = posixpath.basename(first)
    if word := _ONLY_IN_A_SHELL.match(code):
        what = "sets a variable" if word[1].endswith("=") else f"has `{word[1]}`"
        message = f"only a shell {what}, and `command` starts none"
        return ScriptFault(message, "No such file or directory", "use `shell`, or `environment`")
    if "\0" in first or _TAKE_OPERATORS.search(code):
        return None
    if operator := operator_in(command):
        message = f"`command` starts no shell, so {program} is given `{operator}` as an argument"
        is_certain = program in _OPEN_FILES and not re.search(r" -\w*[qf]", code)
        assuming = "" if is_certain else "the program has no use for it"
        return ScriptFault(
            message, "No such file or directory" * is_certain, _WITH_A_SHELL, assuming
        )
    if program in ("chmod", "chown", "cp", "mv", "rm") and any("*" in each for each in operands):
        message = f"`command` starts no shell, so {program} is given `*` as part of a name"
        return ScriptFault(message, "", _WITH_A_SHELL, "no file is named so")
    return None


def may_be_run_by_dash(trace: Trace, step: Step) -> bool:
    given = step.outcome.arguments.text("executable")
    if given is None and trace.names.has("ansible_shell_executable", Use.DEFINED, Use.PASSED):
        return False
    program = given or trace.project.config.get("executable") or "sh"
    # The controller's own system is not known.
    is_local = step.outcome.delegate is not None or step.host.name in LOCAL_NAMES
    if posixpath.basename(program) not in ("sh", "dash") or is_local:
        return False
    return not trace.project.built(_has_bash_as_sh)


def _has_bash_as_sh(project: Project) -> bool:
    """Far more of its files speak of systems whose `sh` is bash than of Debian's."""
    texts = [project.disk.peek(path) for path in project.files if has_yaml_suffix(path)]
    debian, others = (sum(1 for t in texts if each.search(t)) for each in (_OF_DEBIAN, _WITH_BASH))
    return others > _FAR_MORE * debian


def is_a_program_that_cannot_run(write: Write) -> bool:
    is_a_script = (write.content or "").startswith("#!") and _NOT_EXECUTABLE.fullmatch(
        write.mode or ""
    )
    is_in_bin = is_a_script and posixpath.dirname(write.path).endswith(("/bin", "/sbin"))
    # One with a suffix may be sourced or imported.
    return bool(is_in_bin) and "." not in posixpath.basename(write.path)
