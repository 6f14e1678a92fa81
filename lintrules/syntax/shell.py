"""Shell scripts to a flat list of simple commands."""

import shlex
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from lintrules import limits
from lintrules.lazy_regex import regex

if TYPE_CHECKING:
    from tree_sitter import Node, Parser


@dataclass
class Command:
    # Quotes are removed; expansions such as $HOME stay as they were written.
    words: list[str]
    writes: list[str] = field(default_factory=list)
    appends: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    # The text of its here-document.
    given: str = ""
    # Inside a loop, which may be a poll.
    repeated: bool = False
    # In a branch, or beside `||`: it may not run, or may fail unnoticed.
    optional: bool = False
    # A later command of its pipeline decides the exit status.
    piped: bool = False
    # Followed by `&`, so it outlives the script.
    background: bool = False
    # Tells the subshell that it runs in, whose `cd` ends with it; 0 outside any.
    subshell: int = 0


_PLAIN_WORDS = regex(r"[^|&;<>()`$'\"\\\n#{}]*")
_QUOTING = regex(r"""['"\\]""")
_LOOPS = {"while_statement", "for_statement", "c_style_for_statement"}
_BRANCHES = {"if_statement", "case_statement", "function_definition", *_LOOPS}


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def syntax_tree(script: str) -> "Node":
    return _parser().parse(script.encode(errors="replace")).root_node


def split_words(text: str) -> list[str]:
    """Split as the `command` module does, without a shell."""
    is_plain = len(text) > limits.LINE_CHARACTERS or not _QUOTING.search(text)
    return text.split() if is_plain else list(_unquoted_words(text))


@lru_cache(maxsize=1 << 12)
def _unquoted_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


@cache
def parse_script(text: str) -> tuple[Command, ...] | None:
    """None when the script cannot be understood."""
    if len(text) > limits.LINE_CHARACTERS:
        return None
    if _PLAIN_WORDS.fullmatch(text):
        return (Command(text.split()),)
    root = syntax_tree(text)
    commands: list[Command] = []
    try:
        _collect(root, commands, repeated=False, optional=root.has_error)
    except RecursionError:
        return None
    return tuple(commands)


def source_of(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: "Node") -> str:
    return " ".join(split_words(source_of(node)))


def _collect(node: "Node", commands: list[Command], repeated: bool, optional: bool) -> None:
    kind = node.type
    repeated = repeated or kind in _LOOPS
    optional = optional or kind in _BRANCHES
    optional = optional or (kind == "list" and any(c.type == "||" for c in node.children))
    first = len(commands)
    for child in node.named_children:
        if kind == "pipeline":
            for earlier in commands[first:]:
                earlier.piped = True
        if child.named_child_count:
            _collect(child, commands, repeated, optional)
    if kind == "command":
        parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        commands.append(Command([_word(p) for p in parts], repeated=repeated, optional=optional))
    if kind in ("command", "redirected_statement"):
        if len(commands) == first:
            commands.append(Command([], repeated=repeated, optional=optional))
        _redirect(node, commands[-1])
    if kind == "variable_assignment" and node.parent and node.parent.type != "command":
        commands.append(Command([_word(node)], repeated=repeated, optional=optional))
    if kind in ("subshell", "command_substitution"):
        for command in commands[first:]:
            command.subshell = command.subshell or node.end_byte
    if node.next_sibling and node.next_sibling.type == "&" and len(commands) > first:
        commands[-1].background = True


def _redirect(node: "Node", command: Command) -> None:
    for redirect in node.named_children:
        if redirect.type == "heredoc_redirect":
            _redirect(redirect, command)
        elif redirect.type == "heredoc_body":
            command.given = source_of(redirect)
        elif redirect.type == "file_redirect":
            targets = [_word(part) for part in redirect.children_by_field_name("destination")]
            operators = {child.type for child in redirect.children}
            if operators & {">", "&>", ">|"}:
                command.writes += targets[:1]
            elif operators & {">>", "&>>"}:
                command.appends += targets[:1]
            elif "<" in operators:
                command.reads += targets[:1]
            command.words += targets[1:]
