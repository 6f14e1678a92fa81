"""The fields that a result or a fact lacks, and the facts that no host has."""

from functools import lru_cache

from lintrules.knowledge.core import table
from lintrules.knowledge.facts import ALWAYS_DEFINED, CONNECTION_NAMES, OF_OTHER_SYSTEMS, is_fact
from lintrules.knowledge.releases import NEWEST
from lintrules.knowledge.shapes import ANYTHING, OF_FACTS
from lintrules.project.near_miss import slips_for
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import stated
from lintrules.values.platforms import FACTS
from lintrules.values.terms import Unknown
from lintrules.variables.structures import Reader

# Whatever has a field that is nearly one of these is most likely a result.
_OF_OUTPUT = ("stdout", "stdout_lines", "stderr", "stderr_lines")
_SHORTEST_SLIP = 5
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
    if meant := _meant_fields(key, tuple(shape.fields), record.key.endswith(".stat")):
        missing(reader, key, meant)
    return False


def missing(reader: Reader, key: str, meant: tuple[str, ...]) -> None:
    """For a near miss in a record that may have more than we know."""
    at = reader.here
    reader.record(Fault(Kind.NO_KEY, key, at, bad=_NOT_DOCUMENTED, is_closed=True, options=meant))


@lru_cache(maxsize=1 << 12)
def _meant_fields(key: str, known: tuple[str, ...], is_a_stat: bool) -> tuple[str, ...]:
    fields = (*known, *_OF_OUTPUT, *["exists"] * is_a_stat)
    return () if key in fields or len(key) < _SHORTEST_SLIP else tuple(slips_for(key, fields))


@lru_cache(maxsize=1 << 10)
def meant_facts(name: str) -> tuple[str, ...]:
    """Those that a key of `ansible_facts` is a slip for. Modules may add any other."""
    if name in OF_FACTS or name in FACTS or len(name) < _SHORTEST_SLIP:
        return ()
    if name.startswith("ansible_") and is_fact(bare := name.removeprefix("ansible_")):
        return (bare,)
    keys = table("facts", NEWEST)["keys"]
    if name in keys or name in OF_OTHER_SYSTEMS:
        return ()
    return tuple(filter(is_fact, slips_for(name, keys)))


@lru_cache(maxsize=1 << 10)
def meant_by_ansibles(name: str) -> tuple[str, ...]:
    """Those of Ansible's own variables that a name is a slip for."""
    rest = name.removeprefix("ansible_")
    if rest == name or rest in OF_FACTS or rest in FACTS or name in CONNECTION_NAMES:
        return ()
    own = {*table("facts", NEWEST)["variables"], *ALWAYS_DEFINED, *CONNECTION_NAMES}
    if name in own or rest in table("facts", NEWEST)["keys"]:
        return ()
    return (*(f"ansible_{each}" for each in meant_facts(rest)),) or (*slips_for(name, own),)
