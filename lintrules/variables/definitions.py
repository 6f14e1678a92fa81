"""Definitions of variables. Equal ones are one object, so that memoising can compare identity."""

from enum import Enum
from typing import Any

from lintrules.secrecy.names import is_secret_file, is_secret_name
from lintrules.syntax.jinja import is_template
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Text, position_of
from lintrules.values.terms import NO_CLAIMS, Claims, Unknown

NOWHERE = Position("")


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
    __slots__ = ("at", "final", "hides", "is_secret", "name", "needs", "source", "under", "value")

    def __init__(self, name: str, value: Any, at: Position, source: Source, final: bool) -> None:
        self.name = name
        self.value = value
        self.at = at
        self.source = source
        # The value needs no more templating.
        self.final = final
        self.is_secret = False
        # It exists only where these hold.
        self.needs: Claims = NO_CLAIMS
        # The weaker definition that it merges with, under `hash_behaviour = merge`.
        self.under: Definition | None = None
        # For a loop variable, the outer loop's.
        self.hides: Definition | None = None


Layer = dict[str, Definition]


class Definitions:
    """Makes the definitions of one project."""

    def __init__(self, merges_hashes: bool) -> None:
        self.merges_hashes = merges_hashes
        self._layers: dict[tuple[int, Source, bool], tuple[Any, Layer]] = {}
        self._made: dict[Any, Definition] = {}

    def layer(self, mapping: Any, source: Source, secret: bool = False) -> Layer:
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
                    made = Definition(str(name), value, at, source, final and not is_secret)
                    made.is_secret, layer[made.name] = is_secret, made
            self._layers[key] = (mapping, layer)
        return self._layers[key][1]

    def fixed(
        self,
        name: str,
        value: Any,
        source: Source = Source.MAGIC,
        at: Position = NOWHERE,
        needs: Claims = NO_CLAIMS,
        hides: Definition | None = None,
    ) -> Definition:
        """A definition whose value is already evaluated."""
        plain = value is None or isinstance(value, (str, int, tuple)) or type(value) is Unknown
        try:
            key = (name, type(value), value if plain else id(value), source, at, needs, hides)
            definition = self._made.get(key)
        except TypeError:
            return self.fixed(name, list(value), source, at, needs, hides)
        if definition is None:
            definition = self._made[key] = Definition(name, value, at, source, final=True)
            definition.needs, definition.hides = needs, hides
        return definition

    def shared(self, key: Any, name: str, value: Any) -> Definition:
        """One of Ansible's own, for a value that `key` identifies."""
        if (name, key) not in self._made:
            self._made[name, key] = Definition(name, value, NOWHERE, Source.MAGIC, final=True)
        return self._made[name, key]

    def over(self, stronger: Definition, weaker: Definition | None) -> Definition:
        if weaker is None or weaker is stronger or not self.merges_hashes:
            return stronger
        if not isinstance(stronger.value, (dict, str)):
            return stronger
        if (stronger, weaker) not in self._made:
            merged = Definition(stronger.name, stronger, stronger.at, stronger.source, final=False)
            merged.under = weaker
            self._made[stronger, weaker] = merged
        return self._made[stronger, weaker]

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
        return result
