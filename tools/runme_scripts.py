"""Find the `ansible-playbook` commands of a target's script, by reading it.

Statements are taken in order, with every branch, and with each loop, function and script that the
text spells out. A command may fail only where the script provides for that: merely losing its
status, as `| tee` does, shows nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from glob import glob
from pathlib import Path

import tree_sitter_bash
from shell_words import UNKNOWN, Variables, text_of, words
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_bash.language()))
DEEPEST_CALL = 5
LOOKS_FOR_FAILURE = re.compile(r"\bgrep\b.*(failed=[1-9]|FAILED|ERROR|fatal:)", re.DOTALL)


@dataclass(frozen=True)
class Invocation:
    arguments: list[str]
    folder: Path
    environment: dict[str, str]
    may_fail: bool


@dataclass
class Shell:
    folder: Path
    variables: Variables
    functions: dict[str, Node] = field(default_factory=dict)
    earlier_folders: list[Path] = field(default_factory=list)
    # After `set +e`.
    goes_on: bool = False
    depth: int = 0

    def read(self, script: Path, may_fail: bool = False) -> Iterator[Invocation]:
        yield from self._visit(PARSER.parse(script.read_bytes()).root_node, may_fail)

    def _visit(self, node: Node, may_fail: bool) -> Iterator[Invocation]:
        body = node.child_by_field_name("body")
        if node.type == "function_definition":
            self.functions[text_of(node.child_by_field_name("name"))] = body
        elif node.type == "for_statement":
            for value in self._globbed(node.children_by_field_name("value")):
                self.variables[text_of(node.child_by_field_name("variable"))] = [value]
                yield from self._visit(body, may_fail)
        elif node.type == "command":
            yield from self._command(node, may_fail)
        elif node.type == "unset_command":
            for name in node.named_children:
                self.variables.pop(text_of(name), None)
        else:
            shell = self._child() if node.type == "subshell" else self
            for child in node.named_children:
                yield from shell._visit(child, may_fail or _provides_for_failure(node, child))
            if node.type == "variable_assignment":
                self._assign(node)

    def _command(self, node: Node, may_fail: bool) -> Iterator[Invocation]:
        given = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        for each in given:
            yield from self._visit(each, may_fail)
        line = words(given, self.variables)
        name, *arguments = line or [""]
        child = self._child()
        for each in node.named_children:
            if each.type == "variable_assignment":
                child._assign(each)
        if "ansible-playbook" in line and name not in ("echo", "which", "command"):
            arguments = line[line.index("ansible-playbook") + 1 :]
            environment = {key: " ".join(value) for key, value in child.variables.items()}
            yield Invocation(arguments, self.folder, environment, may_fail or self.goes_on)
        elif name == "set" and arguments and re.fullmatch(r"[-+]\w*e\w*", arguments[0]):
            self.goes_on = arguments[0].startswith("+")
        elif name in ("cd", "pushd", "popd"):
            self._move(name, arguments)
        elif self.depth < DEEPEST_CALL:
            child.variables["@"] = arguments
            if name in self.functions:
                yield from child._visit(self.functions[name], may_fail)
            elif name.endswith(".sh") and os.path.isfile(self.folder / name):
                yield from child.read(self.folder / name, may_fail)

    def _child(self) -> Shell:
        return replace(self, variables=dict(self.variables), depth=self.depth + 1)

    def _assign(self, node: Node) -> None:
        value = words(node.children_by_field_name("value"), self.variables)
        self.variables[text_of(node.child_by_field_name("name"))] = value

    def _move(self, command: str, arguments: list[str]) -> None:
        if command == "popd" or arguments == ["-"]:
            self.folder = self.earlier_folders.pop() if self.earlier_folders else Path(UNKNOWN)
        else:
            self.earlier_folders.append(self.folder)
            self.folder = self.folder / (arguments[0] if arguments else UNKNOWN)
        self.variables["PWD"] = [str(self.folder)]

    def _globbed(self, nodes: list[Node]) -> Iterator[str]:
        for word in words(nodes, self.variables):
            is_pattern = "*" in word and UNKNOWN not in f"{self.folder}{word}"
            yield from sorted(glob(word, root_dir=self.folder)) if is_pattern else [word]


def _provides_for_failure(parent: Node, child: Node) -> bool:
    if parent.type in ("pipeline", "redirected_statement"):
        return bool(LOOKS_FOR_FAILURE.search(text_of(parent)))
    # The status of a pipeline or a test is not that of the playbook inside it.
    if not _gives_own_status(child):
        return False
    if parent.type == "list":
        return child == parent.named_children[0]
    return parent.type == "negated_command" or child in parent.children_by_field_name("condition")


def _gives_own_status(node: Node) -> bool:
    if node.type == "redirected_statement":
        return _gives_own_status(node.named_children[0])
    return node.type not in ("pipeline", "test_command")
