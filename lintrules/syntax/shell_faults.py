"""What is wrong with a script, or with a command that is run without a shell."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from lintrules import limits
from lintrules.lazy_regex import regex
from lintrules.syntax.shell import source_of, syntax_tree

if TYPE_CHECKING:
    from tree_sitter import Node

_NO_CODE = regex(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<![^\s;])#[^\n]*|\$\{[^{}]*\}""", re.DOTALL)
_HERE_DOCUMENT = regex(r"<<(?!<)")
_FIRST_WORDS = regex(r"(?:^|[;&|\n(){}])[ \t]*((?:(?:if|then|elif|else|do|while|until|!)\s+)*\w*)")
_CLOSERS = {"fi": ("if",), "then": ("if", "elif"), "done": ("do",), "esac": ("case",)}
_CLOSERS["do"] = ("for", "while", "until", "select")
_MAY_BE_BASH = regex(
    r"\[\[|<<<|[<>=]\(|&>|\|&|\$\{|\{\S*[,.]|pipefail|==|source|pushd|shopt|function|declare"
)
_ASKS_FOR_BASH = regex(r"\$\{?BASH_VERSION|ps -p \$\$")
_BASH_COMMANDS = frozenset("declare popd pushd shopt source".split())
_BASH_TOKENS = {"[[": "`[[`", "<<<": "`<<<`", "<(": "`<(`", ">(": "`>(`", "|&": "`|&`"}
_BASH_TOKENS |= {"function": "`function`", "declare": "`declare`"}
_BRACES = regex(r"(?<!\$)\{[^{}\s]{0,200}(?:,|\d\.\.\d)[^{}\s]{0,200}\}")
_OPERATOR = regex(r"(?<!\S)(?:\|\|?|&&|[12]?>>?|<|2>&1|2?>/dev/null)(?!\S)")


def code_of(text: str) -> str:
    """Without quoted text and comments."""
    return _NO_CODE.sub(lambda found: " " if found[0][0] == "#" else "_", text.replace("\\\n", " "))


@lru_cache(maxsize=1 << 12)
def unclosed(script: str) -> str | None:
    """Our parser refuses some sound scripts, so a count of the words must agree with it."""
    if len(script) > limits.LINE_CHARACTERS or _HERE_DOCUMENT.search(script):
        return None
    code = code_of(script)
    count = Counter(word for words in _FIRST_WORDS.findall(code) for word in words.split())
    reasons = [
        f"`{opening[0]}` and `{closing}` do not pair up"
        for closing, opening in _CLOSERS.items()
        if count[closing] != sum(count[each] for each in opening)
    ]
    if "'" in code or '"' in code:
        reasons = ["a quote is never closed"]
    elif code.rstrip().endswith(("|", "&&")):
        reasons.append("it ends in an operator")
    elif code.count("(") != code.count(")") and not count["case"]:
        reasons.append("`(` and `)` do not pair up")
    return reasons[0] if reasons and syntax_tree(script).has_error else None


@lru_cache(maxsize=1 << 12)
def bash_syntax(script: str) -> str | None:
    """The first thing that bash has and a POSIX shell lacks."""
    if len(script) > limits.LINE_CHARACTERS or not _MAY_BE_BASH.search(script):
        return None
    if _ASKS_FOR_BASH.search(script):
        return None
    root = syntax_tree(script)
    return None if root.has_error else next(filter(None, map(_of_bash, _nodes(root))), None)


def _nodes(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)


def _of_bash(node: "Node") -> str | None:
    if node.type == "array":
        return "an array"
    if node.type == "expansion" and any(c.type in ("/", "//", "^^", ",,") for c in node.children):
        return "this `${...}`"
    if node.type == "test_command" and any(each.type == "==" for each in _nodes(node)):
        return "`[[`" if node.children[0].type == "[[" else "`==` in a test"
    if node.type == "command":
        code = code_of(source_of(node))
        name, *words = code.split() or [""]
        if name == "set" and "pipefail" in words:
            # As a stage of a pipeline it fails in a shell of its own, and sets nothing in any.
            return None if node.parent and node.parent.type == "pipeline" else "`pipefail`"
        if name in _BASH_COMMANDS:
            return f"`{name}`"
        return "a brace expansion" if _BRACES.search(code) and name != "ssh" else None
    return None if node.is_named else _BASH_TOKENS.get(node.type)


def operator_in(command: str) -> str | None:
    """One that only a shell would act on."""
    found = _OPERATOR.search(code_of(command)) if len(command) <= limits.LINE_CHARACTERS else None
    return found[0] if found else None
