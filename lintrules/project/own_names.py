"""Which of Ansible's own variables, facts and fields a word is a slip for."""

from functools import lru_cache

from lintrules.knowledge.core import table
from lintrules.knowledge.facts import ALWAYS_DEFINED, CONNECTION_NAMES, OF_OTHER_SYSTEMS, is_fact
from lintrules.knowledge.releases import NEWEST
from lintrules.project.near_miss import slips_for

# Whatever has a field that is nearly one of these is most likely a result.
_OF_OUTPUT = ("stdout", "stdout_lines", "stderr", "stderr_lines")
_SHORTEST_SLIP = 5


@lru_cache(maxsize=1 << 12)
def meant_output_fields(key: str, is_a_stat: bool, known: tuple[str, ...] = ()) -> tuple[str, ...]:
    fields = (*known, *_OF_OUTPUT, *["exists"] * is_a_stat)
    return () if key in fields or len(key) < _SHORTEST_SLIP else tuple(slips_for(key, fields))


@lru_cache(maxsize=1 << 10)
def meant_facts(name: str) -> tuple[str, ...]:
    """For a key of `ansible_facts`. Modules may add any other."""
    if name.startswith("ansible_") and is_fact(bare := name.removeprefix("ansible_")):
        return (bare,)
    keys = table("facts", NEWEST)["keys"]
    if name in keys or name in OF_OTHER_SYSTEMS or len(name) < _SHORTEST_SLIP:
        return ()
    return tuple(filter(is_fact, slips_for(name, keys)))


@lru_cache(maxsize=1 << 10)
def meant_by_ansibles(name: str) -> tuple[str, ...]:
    rest = name.removeprefix("ansible_")
    if rest == name or rest in table("facts", NEWEST)["keys"]:
        return ()
    own = {*table("facts", NEWEST)["variables"], *ALWAYS_DEFINED, *CONNECTION_NAMES}
    if name in own:
        return ()
    return (*(f"ansible_{each}" for each in meant_facts(rest)),) or (*slips_for(name, own),)
