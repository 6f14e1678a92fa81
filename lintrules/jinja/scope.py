"""The template being evaluated, and the names that it has set."""

from collections.abc import Callable

from jinja2 import nodes

from lintrules.syntax import jinja
from lintrules.syntax.position import Position
from lintrules.values.terms import Unknown, Value, placeholder

# Each value is in a cell that inner scopes share, so a change there shows outside.
Cells = dict[str, list[Value]]


class Scope:
    __slots__ = (
        "at",
        "blocks",
        "in_file",
        "is_looked_up",
        "mutated",
        "names",
        "options",
        "outermost",
    )

    def __init__(self, at: Position, in_file: bool = False, options: jinja.Options = ()) -> None:
        self.at = at
        self.in_file = in_file
        self.options = options
        # The task's own template: every include, however deep, is looked for beside it.
        self.outermost = at.path
        self.is_looked_up = False
        self.names: Cells = {}
        self.mutated = False
        # Those of the templates that extend this one, each with its file.
        self.blocks: dict[str, tuple[nodes.Block, Position]] = {}

    def within(self, at: Position, in_file: bool) -> "Scope":
        """For a macro, a block or another file of the same template."""
        inner = Scope(at, in_file, self.options)
        inner.outermost, inner.is_looked_up = self.outermost, self.is_looked_up
        inner.names, inner.mutated = dict(self.names), self.mutated
        return inner

    def mutate(self, name: str, *change: Value) -> None:
        """Values are shared through the memo, so one that is changed in place becomes unknown."""
        self.mutated = True
        cell = self.names.setdefault(name, [None])
        cell[0] = placeholder("...", name, str(self.at), cell[0], *change)


class Macro(Unknown):
    def __init__(self, call: Callable[[list[Value], dict[str, Value]], Value]) -> None:
        super().__init__("macro")
        self.call = call
