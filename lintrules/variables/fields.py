"""The fields that a result or a fact lacks."""

from lintrules.knowledge.shapes import ANYTHING
from lintrules.project.own_names import meant_output_fields
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import stated
from lintrules.values.terms import Unknown
from lintrules.variables.structures import Reader

_NOT_DOCUMENTED = stated("it has no undocumented field of this name", Owner.ANALYSER)


def check_field(reader: Reader, record: Unknown, key: str) -> bool:
    """Gives whether the record certainly lacks it."""
    shape = record.shape
    if key in shape.fields:
        return False
    if shape.lacks(key):
        usual = tuple(sorted(shape.fields, key=lambda name: shape.fields[name] is ANYTHING))
        reader.record(Fault(Kind.NO_KEY, key, reader.here, is_closed=True, options=usual))
        return True
    if meant := meant_output_fields(key, record.key.endswith(".stat"), tuple(shape.fields)):
        missing(reader, key, meant)
    return False


def missing(reader: Reader, key: str, meant: tuple[str, ...]) -> None:
    """For a near miss in a record that may have more than we know."""
    at = reader.here
    reader.record(Fault(Kind.NO_KEY, key, at, bad=_NOT_DOCUMENTED, is_closed=True, options=meant))
