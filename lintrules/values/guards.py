"""Guards: formulas over choices, which say for which runs something holds.

A guard is a reduced, ordered decision diagram. A node asks one choice, and has an edge for each
option that matters and one for all the rest, so two options of a choice exclude each other.

Invariants: no edge leads where the rest does, choices come in the order of their keys, and equal
guards are one object. So `is` compares formulas, only `NEVER` is unsatisfiable, and nothing depends
on the order in which guards were made. Past `limits.GUARD_NODES`, a guard widens to one choice of
the analyser's.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce
from hashlib import blake2b
from itertools import chain
from operator import attrgetter
from weakref import ref

from lintrules import limits
from lintrules.values.choices import Choice, Option, Owner, Taken, is_expected
from lintrules.values.on_demand import on_demand

_WIDE = "wide "
_CHOICES, _WEIGHT = attrgetter("choices"), attrgetter("weight")
Path = tuple[tuple[Choice, Taken], ...]


class Guard:
    # Most guards never need the dictionary, which holds what is worked out on demand.
    __slots__ = ("__dict__", "__weakref__", "_opposite", "choice", "edges", "rest", "weight")
    choice: Choice
    rest: "Guard"
    edges: dict[Option, "Guard"]
    # The nodes that it would have as a tree, which is cheap to keep and never too few.
    weight: int
    _opposite: "Guard | None"

    def __and__(self, other: "Guard") -> "Guard":
        if other is ALWAYS or self is other:
            return self
        if self is ALWAYS:
            return other
        both = _combined(self, other, NEVER)
        return both if both.weight <= limits.GUARD_NODES else _widened(both)

    def __or__(self, other: "Guard") -> "Guard":
        if other is NEVER or self is other:
            return self
        if self is NEVER:
            return other
        either = _combined(self, other, ALWAYS)
        return either if either.weight <= limits.GUARD_NODES else _widened(either)

    def __invert__(self) -> "Guard":
        if self._opposite is None:
            self._opposite = self._with_children(Guard.__invert__)
            self._opposite._opposite = self
        return self._opposite

    def implies(self, other: "Guard") -> bool:
        return _combined(self, other, NEVER) is self

    @on_demand
    def choices(self) -> frozenset[Choice]:
        if not self.weight:
            return frozenset()
        return self.rest.choices.union([self.choice], *map(_CHOICES, self.edges.values()))

    def allows(self, other: "Guard") -> bool:
        if self is ALWAYS:
            return other is not NEVER
        return _meet(self, other)

    def _with_children(self, change: Callable[["Guard"], "Guard"]) -> "Guard":
        if len(self.edges) == 1:
            ((option, child),) = self.edges.items()
            return _fork(self.choice, option, change(child), change(self.rest))
        edges = {option: change(child) for option, child in self.edges.items()}
        return _node(self.choice, edges, change(self.rest))

    def _rebuilt(
        self, affects: Callable[[Choice], bool], join: Callable[["Guard"], "Guard"]
    ) -> "Guard":
        """Bottom up, with `join` for each node whose choice is affected."""
        affected = frozenset(filter(affects, self.choices))
        return _rebuilt(self, affected, join, {}) if affected else self

    def taking(self, holds: Callable[[Choice], bool]) -> "Guard":
        """With each of these choices answered yes."""
        return self._rebuilt(holds, lambda node: node.edges.get(True, node.rest))

    def for_all(self, among: Callable[[Choice], bool]) -> "Guard":
        """Where it holds however these choices are made."""
        return self._rebuilt(among, lambda node: reduce(_both, node.edges.values(), node.rest))

    def for_some(self, among: Callable[[Choice], bool]) -> "Guard":
        return ~(~self).for_all(among)

    @on_demand
    def usually(self) -> "Guard":
        """In a first run on a new host."""
        return self.taking(lambda choice: choice.usually)

    @on_demand
    def as_expected(self) -> "Guard":
        return self.taking(is_expected)

    @on_demand
    def on_some_host(self) -> "Guard":
        return self.for_some(lambda choice: choice.per_host)

    def on_host(self, host: str) -> "Guard":
        """With each choice that a host makes for itself made by this other one."""
        return _on_host(self, host) if any(each.per_host for each in self.choices) else self

    @on_demand
    def needs(self) -> frozenset[tuple[Choice, Option]]:
        """The options that are taken in every run in which it holds."""
        if not self.weight:
            return frozenset()
        ways = [
            child.needs | {(self.choice, o)}
            for o, child in self.edges.items()
            if child is not NEVER
        ]
        ways += [self.rest.needs] * (self.rest is not NEVER)
        return frozenset.intersection(*ways)

    @on_demand
    def shortest_way(self) -> Path:
        """Choices that make it hold, none of them needless. It must be satisfiable."""
        way = list(self._shortest_path)
        for each in way[::-1] if len(way) > 1 else ():
            others = [other for other in way if other != each]
            if self._follows_from(others):
                way = others
        # Where one choice is enough by itself, the diagram may still ask others before it.
        alone = (
            ((choice, True),)
            for choice in sorted(self.choices, key=attrgetter("key"))
            if self._follows_from([(choice, True)])
        )
        return min([tuple(way), *alone], key=_surprise) if len(way) > 1 else tuple(way)

    def _follows_from(self, path: Iterable[tuple[Choice, Taken]]) -> bool:
        """Whether it holds however the other choices are made. It makes no guard to find out."""
        ways, seen, pending = {choice.key: way for choice, way in path}, {ALWAYS}, [self]
        while pending:
            if (node := pending.pop()) is NEVER:
                return False
            if node not in seen:
                seen.add(node)
                if isinstance(way := ways.get(node.choice.key, ()), tuple):
                    pending += [child for option, child in node.edges.items() if option not in way]
                    pending.append(node.rest)
                else:
                    pending.append(node.edges.get(way, node.rest))
        return True

    @on_demand
    def _shortest_path(self) -> Path:
        return min(self._ways(), key=_surprise) if self.weight else ()

    def _ways(self) -> Iterator[Path]:
        for option, child in self.edges.items():
            if child is not NEVER:
                yield ((self.choice, option), *child._shortest_path)
        if self.rest is not NEVER:
            yield ((self.choice, tuple(self.edges)), *self.rest._shortest_path)

    @on_demand
    def digest(self) -> str:
        if not self.weight:
            return str(int(self is ALWAYS))
        edges = [(option, child.digest) for option, child in self.edges.items()]
        return digest_of(repr([self.choice.key, edges, self.rest.digest]))


def _surprise(path: Path) -> int:
    return sum(not (choice.usually and taken is True) for choice, taken in path)


@lru_cache(maxsize=1 << 15)
def digest_of(text: str) -> str:
    """In decimal, since letters could by chance spell a word that a rule looks for."""
    digest = blake2b(text.encode("utf-8", "surrogatepass"), digest_size=10).digest()
    return str(int.from_bytes(digest, "big"))


ALWAYS, NEVER = Guard(), Guard()
ALWAYS._opposite, NEVER._opposite = NEVER, ALWAYS
ALWAYS.weight = NEVER.weight = 0


class _Made(ref[Guard]):
    __slots__ = ("key",)
    key: tuple[object, ...]

    def forget(self) -> None:
        _made.pop(self.key, None)


_made: dict[tuple[object, ...], _Made] = {}


def _node(choice: Choice, edges: dict[Option, Guard], rest: Guard) -> Guard:
    kept = [pair for pair in edges.items() if pair[1] is not rest]
    if len(kept) < 2:
        return _fork(choice, *kept[0], rest) if kept else rest
    # A choice with several options names them by text, so no two guards are compared.
    kept.sort()
    key = (choice.key, rest, *chain.from_iterable(kept))
    if (known := _made.get(key)) and (guard := known()):
        return guard
    return _new(key, choice, dict(kept), rest, 1 + sum(map(_WEIGHT, {rest, *edges.values()})))


def _fork(choice: Choice, option: Option, child: Guard, rest: Guard) -> Guard:
    """A node with one edge, as nearly all are."""
    if child is rest:
        return rest
    key = (choice.key, rest, option, child)
    known = _made.get(key)
    return (known and known()) or _new(
        key, choice, {option: child}, rest, 1 + child.weight + rest.weight
    )


def _new(
    key: tuple[object, ...], choice: Choice, edges: dict[Option, Guard], rest: Guard, weight: int
) -> Guard:
    guard = Guard()
    guard.choice, guard.edges, guard.rest, guard.weight = choice, edges, rest, weight
    guard._opposite = None
    made = _made[key] = _Made(guard, _Made.forget)
    made.key = key
    return guard


def _rebuilt(
    guard: Guard,
    affected: frozenset[Choice],
    join: Callable[[Guard], Guard],
    done: dict[Guard, Guard],
) -> Guard:
    if affected.isdisjoint(guard.choices):
        return guard
    if guard not in done:
        made = guard._with_children(lambda child: _rebuilt(child, affected, join, done))
        done[guard] = join(made) if made.weight and made.choice in affected else made
    return done[guard]


def _both(one: Guard, other: Guard) -> Guard:
    return _combined(one, other, NEVER)


@lru_cache(maxsize=1 << 16)
def _combined(one: Guard, other: Guard, decisive: Guard) -> Guard:
    """With `NEVER` as the operand that decides, this is `and`; with `ALWAYS` it is `or`."""
    if one is decisive or other is decisive:
        return decisive
    if one is other or not (one.weight and other.weight):
        return one if one.weight else other
    if other.choice.key < one.choice.key:
        one, other = other, one
    if one.choice.key != other.choice.key:
        if len(one.edges) == 1:
            ((option, child),) = one.edges.items()
            # Half of all children are leaves, which would only crowd the cache.
            if child is not decisive:
                child = _combined(child, other, decisive) if child.weight else other
            if (rest := one.rest) is not decisive:
                rest = _combined(rest, other, decisive) if rest.weight else other
            return _fork(one.choice, option, child, rest)
        edges = {option: _combined(child, other, decisive) for option, child in one.edges.items()}
        return _node(one.choice, edges, _combined(one.rest, other, decisive))
    edges = {
        option: _combined(
            one.edges.get(option, one.rest), other.edges.get(option, other.rest), decisive
        )
        for option in one.edges | other.edges
    }
    return _node(one.choice, edges, _combined(one.rest, other.rest, decisive))


@lru_cache(maxsize=1 << 15)
def _meet(one: Guard, other: Guard) -> bool:
    """Whether some run has both. It makes no guard, and stops at the first such run."""
    if one is other or not (one.weight and other.weight):
        return one is not NEVER and other is not NEVER
    if other.choice.key < one.choice.key:
        one, other = other, one
    if one.choice.key != other.choice.key:
        return _meet(one.rest, other) or any(_meet(each, other) for each in one.edges.values())
    return _meet(one.rest, other.rest) or any(
        _meet(one.edges.get(option, one.rest), other.edges.get(option, other.rest))
        for option in one.edges | other.edges
    )


@lru_cache(maxsize=1 << 12)
def _on_host(guard: Guard, host: str) -> Guard:
    if not guard.weight:
        return guard
    choice = guard.choice.on_host(host) if guard.choice.per_host else guard.choice
    named = [(taken(choice, option), child) for option, child in guard.edges.items()]
    ways = [*named, (~any_of(way for way, _ in named), guard.rest)]
    return any_of(way & _on_host(child, host) for way, child in ways)


@lru_cache(maxsize=1 << 10)
def _widened(guard: Guard) -> Guard:
    nodes, pending = {guard}, [guard]
    for node in pending:
        fresh = {child for child in (node.rest, *node.edges.values()) if child.weight} - nodes
        nodes |= fresh
        pending += fresh
    if len(nodes) <= limits.GUARD_NODES:
        return guard
    words = "conditions that are too many to follow hold"
    return taken(Choice(_WIDE + guard.digest, Owner.ANALYSER, lambda _: words, per_host=True))


def is_widened(choice: Choice) -> bool:
    return choice.key.startswith(_WIDE, 1)


def taken(choice: Choice, option: Option = True) -> Guard:
    return _fork(choice, option, ALWAYS, NEVER)


def all_of(guards: Iterable[Guard]) -> Guard:
    return reduce(Guard.__and__, guards, ALWAYS)


def any_of(guards: Iterable[Guard]) -> Guard:
    return reduce(Guard.__or__, guards, NEVER)


@lru_cache(maxsize=1 << 12)
def stated(words: str, owner: Owner, *, otherwise: str = "", usually: bool = False) -> Guard:
    """A choice that no term stands for, known by its words."""
    choice = Choice(
        f"{words} {usually}",
        owner,
        lambda way: words if way is True else otherwise,
        usually=usually,
    )
    return taken(choice)


def one_each(choice: Choice, options: Iterable[Option]) -> list[Guard]:
    """Guards for options of which one is certainly taken."""
    named = [taken(choice, option) for option in options][:-1]
    return [*named, ~any_of(named)]


def clause(choice: Choice, way: Taken) -> Guard:
    """One entry of a path."""
    return (
        ~any_of(taken(choice, each) for each in way)
        if isinstance(way, tuple)
        else taken(choice, way)
    )
