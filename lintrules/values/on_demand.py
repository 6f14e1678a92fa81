"""`cached_property` without the lock that makes it three times slower before Python 3.12."""

from collections.abc import Callable
from typing import Generic, TypeVar

S = TypeVar("S")
T = TypeVar("T")


class on_demand(Generic[S, T]):
    def __init__(self, compute: Callable[[S], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, instance: S, owner: type) -> T:
        value = self._compute(instance)
        setattr(instance, self._name, value)
        return value
