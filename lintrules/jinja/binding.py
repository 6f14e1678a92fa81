"""Names that have a meaning only while one task is evaluated, such as its loop variable."""

from lintrules.jinja.evaluator import Evaluator
from lintrules.variables.definitions import Definition


class Bound:
    """Gives names a meaning in one view, for the length of a `with` block."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.view = evaluator.view
        self.names: set[str] = set()

    def bind(self, definition: Definition) -> None:
        self.names.add(definition.name)
        self.view[definition.name] = definition

    def __enter__(self) -> "Bound":
        return self

    def __exit__(self, *error: object) -> None:
        for name in self.names:
            self.view.pop(name, None)
