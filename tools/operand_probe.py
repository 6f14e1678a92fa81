"""What the files that `operands.switchable` has rewritten consult as they run."""

import os

VARIABLE = "LINTRULES_DELETED_OPERAND"

deleted = int(os.environ.get(VARIABLE, "-1"))
# Each operand that has been evaluated, and whether it has ever settled its expression.
evaluated: dict[int, bool] = {}


def seen(number: int, settles_when: bool, value: object) -> object:
    evaluated[number] = evaluated.get(number) or bool(value) is settles_when
    return value
