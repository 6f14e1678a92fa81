"""Guarded values: one of a few values, each for its own runs.

Invariants: the guards of the arms exclude each other and cover every run, no arm is itself
guarded, and equal arms are one. A guarded value is a term too, so code that knows nothing of arms
sees an unknown. Past `limits.VALUE_ARMS` it is only that. Booleans join to a `Test`.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property

from lintrules import limits
from lintrules.knowledge.shapes import ANYTHING, Shape
from lintrules.values.choices import Owner
from lintrules.values.conditions import Test, Truth, guard_of, where
from lintrules.values.guards import ALWAYS, NEVER, Guard, any_of
from lintrules.values.terms import HOLE, OMIT, Unknown, Value, derive, named, printed, to_text

Arm = tuple[Guard, Value]


class Guarded(Unknown):
    def __init__(self, term: Unknown, arms: Sequence[Arm]) -> None:
        self.stand_for(term)
        self.arms = arms
        self.heaviest = max([guard.weight for guard, _ in arms])
        # The outcome of each test that has met no fault. A platform's many arms are tested often.
        self.tested: dict[Hashable, Truth] = {}


class Spliced(str):
    """A string with holes, of which some are guarded values."""

    holes: dict[str, Guarded]

    @cached_property
    def arms(self) -> Sequence[Arm]:
        ways = combinations(list(self.holes.values()))
        if ways is None:
            return [(ALWAYS, str.__str__(self))]
        return [
            (guard, _filled(self, dict(zip(self.holes, parts, strict=True))))
            for guard, parts in ways
        ]


WITH_ARMS = frozenset({Guarded, Spliced})


def spliced(text: str, parts: Sequence[Value]) -> str:
    """The text that was joined from these parts."""
    if WITH_ARMS.isdisjoint(map(type, parts)):
        return text
    holes: dict[str, Guarded] = {}
    for part in parts:
        if type(part) is Guarded:
            holes[part.key] = part
        elif type(part) is Spliced:
            holes |= part.holes
    made = Spliced(text)
    made.holes = holes
    return made


def has_arms(value: Value) -> bool:
    return type(value) in WITH_ARMS


def arms_of(value: Value) -> Sequence[Arm]:
    return value.arms if isinstance(value, (Guarded, Spliced)) else [(ALWAYS, value)]


def _filled(text: str, parts: dict[str, Value]) -> str:
    return HOLE.sub(lambda hole: to_text(parts.get(hole[1], hole[0])), text)


def combinations(values: Sequence[Value]) -> list[tuple[Guard, tuple[Value, ...]]] | None:
    """The arms that can go together, one of each value; None if they are too many."""
    ways: list[tuple[Guard, tuple[Value, ...]]] = [(ALWAYS, ())]
    for value in values:
        if type(value) not in WITH_ARMS:
            ways = [(way, (*parts, value)) for way, parts in ways]
            continue
        arms = arms_of(value)
        ways = [
            (both, (*parts, part))
            for way, parts in ways
            for guard, part in arms
            if (both := guard if way is ALWAYS else way & guard) is not NEVER
        ]
        if len(ways) > limits.PLATFORM_ARMS:
            return None
    return ways


def joined(arms: Sequence[Arm], name: str = "") -> Value:
    """From arms that exclude each other. What it is in the runs that none has is of no account."""
    arms = [arm for arm in arms if arm[0] is not NEVER]
    if len(arms) == 1 or (arms and all(value is arms[0][1] for _, value in arms)):
        return arms[0][1]
    flat: list[Arm] = []
    for guard, value in arms:
        if isinstance(value, Guarded):
            if guard.weight + value.heaviest > limits.ARM_NODES:
                return _term_of(arms, name)
            flat += [(both, part) for g, part in value.arms if (both := guard & g) is not NEVER]
        elif guard.weight > limits.ARM_NODES and not isinstance(value, (bool, Test)):
            return _term_of(arms, name)
        else:
            flat.append((guard, value))
    if len(flat) < 2:
        return flat[0][1] if flat else named(name or "nothing")
    truths = [(guard, value) for guard, value in flat if isinstance(value, (bool, Test))]
    if len(truths) == len(flat):
        return where(
            any_of([guard & guard_of(each) for guard, each in truths if each is not False])
        )
    merged = _covering(_merged(flat))
    if len(merged) == 1:
        return merged[0][1]
    term = _term_of(merged, name)
    return Guarded(term, merged) if _are_few_enough(merged) else term


def one_of_words(arms: Sequence[tuple[Guard, Value]]) -> Value:
    """As `joined`, for a few names whose arms must be kept, such as those of files to follow."""
    merged = _merged([arm for arm in arms if arm[0] is not NEVER])
    return Guarded(_term_of(merged, ""), _covering(merged)) if merged[1:] else merged[0][1]


def _covering(arms: list[Arm]) -> list[Arm]:
    return [*arms[:-1], (~any_of(guard for guard, _ in arms[:-1]), arms[-1][1])]


def _are_few_enough(arms: Sequence[Arm]) -> bool:
    """Only the platform has many options. Other arms multiply with each condition."""
    return len(arms) <= limits.VALUE_ARMS or (
        len(arms) <= limits.PLATFORM_ARMS
        and not any(isinstance(value, (list, dict)) for _, value in arms)
        and all(each.owner is Owner.PLATFORM for guard, _ in arms for each in guard.choices)
    )


def _merged(arms: Sequence[Arm]) -> list[Arm]:
    alike: dict[object, Arm] = {}
    for guard, value in arms:
        key: object
        if isinstance(value, Unknown):
            key = (type(value), value.key) if type(value) in (Unknown, Test) else id(value)
        else:
            key = (type(value), printed(value) if isinstance(value, (list, dict, tuple)) else value)
        alike[key] = (alike[key][0] | guard if key in alike else guard), value
    return list(alike.values())


def _term_of(arms: Sequence[Arm], name: str) -> Unknown:
    tests = [where(guard) for guard, _ in arms[:-1]]
    values = [value for _, value in arms]
    terms = (value for value in values if isinstance(value, Unknown) and value is not OMIT)
    root = named(name) if name else next(terms, tests[0])
    types = {v.shape.of_type if isinstance(v, Unknown) else _type_of(v) for v in values}
    shape = Shape(types.pop()) if len(types) == 1 else ANYTHING
    return derive("arms", root, *tests, *values, shape=shape)


def _type_of(value: Value) -> type | None:
    return next((each for each in (bool, int, str, list, dict) if isinstance(value, each)), None)
