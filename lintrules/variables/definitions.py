"""Definitions of variables.

A definition that a task makes under a condition has arms: each is another definition, with the
runs in which it is the last one made. Together they cover some runs, and in the rest a weaker
definition wins, or none. Equal definitions are one object, so that the memo can compare identity.
"""

from collections.abc import Hashable, Iterator
from enum import Enum
from operator import itemgetter
from sys import intern

from lintrules import limits
from lintrules.knowledge.facts import is_fact_variable
from lintrules.lazy_regex import regex
from lintrules.secrecy.names import is_secret_file, is_secret_name
from lintrules.syntax.jinja import is_template
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Text, Yaml, position_of
from lintrules.values.conditions import Test, where
from lintrules.values.guards import ALWAYS, NEVER, Guard
from lintrules.values.terms import Unknown, Value, named, placeholder

NOWHERE = Position("")
_TO_BE_FILLED_IN = regex(r"(?i)undef|<(?:replace|change|fill|insert|enter|your|todo)[^<>]{0,60}>")


class Source(Enum):
    DEFAULTS = "a role's defaults"
    INVENTORY = "the inventory"
    PLAY = "a play"
    ROLE_VARS = "a role's vars"
    TASK = "a task's vars"
    INCLUDED = "include_vars"
    FACT = "set_fact"
    REGISTERED = "register"
    PARAMETER = "a parameter"
    LOOP = "a loop"
    EXTRA = "the extra variables"
    MAGIC = "Ansible"

    __hash__ = object.__hash__


class Definition:
    __slots__ = (
        "arms",
        "at",
        "covers",
        "entries",
        "final",
        "hides",
        "is_secret",
        "merges",
        "name",
        "source",
        "value",
        "yields_to_the_fact",
    )

    def __init__(self, name: str, value: Yaml, at: Position, source: Source, final: bool) -> None:
        self.name = name
        self.value = value
        self.at = at
        self.source = source
        # The value is evaluated. Otherwise it is YAML as it is written.
        self.final = final
        self.is_secret = False
        self.arms: tuple[tuple[Guard, Definition], ...] = ()
        self.covers = ALWAYS
        # The stronger and the weaker that it stands for, under `hash_behaviour = merge`.
        self.merges: tuple[Definition, Definition] | None = None
        # For the variables that `include_vars` puts under one name.
        self.entries: Layer | None = None
        # It is named as a fact is, and is weaker than one that has been gathered.
        self.yields_to_the_fact = False
        # For a loop variable, the outer loop's.
        self.hides: Definition | None = None


Layer = dict[str, Definition]


def _arms_within(guard: Guard, definition: Definition) -> Iterator[tuple[Guard, Definition]]:
    for own, arm in definition.arms or [(ALWAYS, definition)]:
        if (both := guard & own) is not NEVER:
            yield both, arm


def _identity(value: Value) -> Hashable:
    """A loop makes its pairs anew each time, though of the very same parts."""
    if type(value) is dict and len(value) == 2:
        return *map(id, value), *map(id, value.values())
    return id(value)


class Definitions:
    """Makes the definitions of one project."""

    def __init__(self, merges_hashes: bool) -> None:
        self.merges_hashes = merges_hashes
        self._layers: dict[tuple[int, Source, bool], tuple[Yaml, Layer]] = {}
        self._changes: dict[tuple[int, int], tuple[frozenset[str], Layer, Layer]] = {}
        self._made: dict[object, Definition] = {}
        # Kept only on request. By the `id` of a stack: the stack itself, and its layers.
        self.stacks: dict[int, tuple[Layer, list[Layer]]] | None = None

    def layer(self, mapping: Yaml, source: Source, secret: bool = False) -> Layer:
        """The definitions of a mapping as written, to be templated when they are read."""
        key = (id(mapping), source, secret)
        if key not in self._layers:
            layer = {}
            for part in mapping if isinstance(mapping, list) else [mapping]:
                for name, value in part.items() if isinstance(part, dict) else ():
                    at = position_of(name, NOWHERE)
                    # The keys of a file of variables stand at its margin, or inside its braces.
                    in_vault = at.column < 4 and is_secret_file(at.path)
                    is_secret = secret or in_vault or is_secret_name(str(name))
                    final = not isinstance(value, (list, dict, str))
                    final = final or (
                        type(value) is Text and not (is_template(value) or "@" in value)
                    )
                    if type(value) is Text and _TO_BE_FILLED_IN.fullmatch(value):
                        value, final = named(str(name)), True
                    made = Definition(intern(str(name)), value, at, source, final and not is_secret)
                    made.is_secret, layer[made.name] = is_secret, made
                    if source in (Source.DEFAULTS, Source.INVENTORY) and is_fact_variable(
                        made.name
                    ):
                        made.yields_to_the_fact, made.final = True, False
            self._layers[key] = (mapping, layer)
        return self._layers[key][1]

    def fixed(
        self,
        name: str,
        value: Value,
        source: Source = Source.MAGIC,
        at: Position = NOWHERE,
        hides: Definition | None = None,
    ) -> Definition:
        """A definition whose value is already evaluated."""
        kind = type(value)
        plain = value is None or isinstance(value, (str, int, tuple)) or kind in (Unknown, Test)
        key = (name, kind, value if plain else _identity(value), source, at, hides)
        try:
            definition = self._made.get(key)
        except TypeError:
            assert isinstance(value, tuple)
            return self.fixed(name, list(value), source, at, hides)
        if definition is None:
            definition = self._made[key] = Definition(name, value, at, source, final=True)
            definition.hides = hides
        return definition

    def shared(self, key: Hashable, name: str, value: object) -> Definition:
        """One of Ansible's own, or the answer to a question, for a value that `key` identifies."""
        if (name, key) not in self._made:
            self._made[name, key] = Definition(name, value, NOWHERE, Source.MAGIC, final=True)
        return self._made[name, key]

    def where(self, guard: Guard, new: Definition, old: Definition | None) -> Definition:
        """The new one in the runs of the guard, and the old one in the others."""
        if guard is ALWAYS and new.covers is ALWAYS:
            return new
        if (guard, new, old) not in self._made:
            covered = guard & new.covers
            arms = (*_arms_within(guard, new), *(_arms_within(~covered, old) if old else ()))
            covers = covered | old.covers if old else covered
            self._made[guard, new, old] = self._of_arms(new, arms, covers)
        return self._made[guard, new, old]

    def within(self, reached: Guard, definition: Definition) -> Definition:
        """As it is for a reader in these runs."""
        if reached is ALWAYS:
            return definition
        if (reached, definition) not in self._made:
            arms = tuple(arm for arm in definition.arms if reached.allows(arm[0]))
            covers = ALWAYS if reached.implies(definition.covers) else definition.covers
            is_the_same = not arms or (arms, covers) == (definition.arms, definition.covers)
            self._made[reached, definition] = (
                definition if is_the_same else self._of_arms(arms[0][1], arms, covers)
            )
        return self._made[reached, definition]

    def _of_arms(
        self, new: Definition, arms: tuple[tuple[Guard, Definition], ...], covers: Guard
    ) -> Definition:
        if len(arms) > 2 * limits.VALUE_ARMS:
            value = placeholder(new.name, str(new.at), *(where(g) for g, _ in arms), per_host=True)
            arms = ((covers, self.fixed(new.name, value, new.source, new.at)),)
        if len({each for _, each in arms}) == 1 and covers is ALWAYS:
            return arms[0][1]
        made = Definition(new.name, new.value, new.at, new.source, final=False)
        made.arms, made.covers = arms, covers
        return made

    def over(self, stronger: Definition, weaker: Definition | None) -> Definition:
        if weaker is None or weaker is stronger:
            return stronger
        if not (self.merges_hashes and isinstance(stronger.value, (dict, str))):
            return self.where(ALWAYS, stronger, weaker)
        return self.merged(stronger, weaker)

    def nested(self, name: str, entries: Layer, at: Position) -> Definition:
        key = (name, at, *entries.values())
        if key not in self._made:
            self._made[key] = Definition(name, {}, at, Source.INCLUDED, final=False)
            self._made[key].entries = entries
        return self._made[key]

    def merged(self, stronger: Definition, weaker: Definition) -> Definition:
        if (stronger, weaker) not in self._made:
            merged = Definition(
                stronger.name, stronger.value, stronger.at, stronger.source, final=False
            )
            merged.merges = stronger, weaker
            self._made[stronger, weaker] = merged
        return self._made[stronger, weaker]

    def changed(self, before: Layer, after: Layer) -> frozenset[str]:
        """The names that two layers do not define alike. Neither may ever change."""
        key = id(before), id(after)
        if key not in self._changes:
            names = frozenset(map(itemgetter(0), before.items() ^ after.items()))
            self._changes[key] = names, before, after
        return self._changes[key][0]

    def stack(self, *layers: Layer, may_merge: bool = True) -> Layer:
        """Layers, weakest first, as one. The result may be one of them, and must not be changed."""
        filled = [layer for layer in layers if layer]
        if len(filled) == 1:
            return filled[0]
        result: Layer = {}
        for layer in filled:
            if self.merges_hashes and may_merge:
                layer = {name: self.over(new, result.get(name)) for name, new in layer.items()}
            result.update(layer)
        if self.stacks is not None:
            self.stacks[id(result)] = result, filled
        return result
