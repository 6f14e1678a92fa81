"""Names that have a meaning only while one task is evaluated, such as its loop variable."""

from lintrules.jinja.evaluation import Evaluation
from lintrules.variables.definitions import Definition
from lintrules.variables.questions import Key


class Bound:
    """Gives names a meaning in one view, for the length of a `with` block."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.view = evaluation.view
        self.names: set[Key] = set()

    def bind(self, definition: Definition, key: Key = "") -> None:
        self.names.add(key or definition.name)
        self.view[key or definition.name] = definition

    def __enter__(self) -> "Bound":
        return self

    def __exit__(self, *error: object) -> None:
        for name in self.names:
            self.view.pop(name, None)
