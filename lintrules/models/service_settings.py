"""Finds the writes that configure a service, without going through them all at each restart."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable

from lintrules.models.files import Event
from lintrules.trace.steps import Step

# What a write says about one matter, given a name or port. None if it says nothing.
Gist = Callable[[Event, str], Hashable]


class NamedWrites:
    """Those of one host that are named after one service."""

    def __init__(self, events: list[Event]) -> None:
        self._events = events
        self._alike: dict[tuple[Gist, str], list[list[tuple[int, int]]]] = {}

    def seen_by(self, step: Step, gist: Gist, subject: str) -> list[Event]:
        """Of the earlier ones that have the same gist, only the last."""
        if (gist, subject) not in self._alike:
            by_gist = defaultdict(list)
            for place, event in enumerate(self._events):
                if (said := gist(event, subject)) is not None:
                    by_gist[said].append((event[0].index, place))
            self._alike[gist, subject] = list(map(sorted, by_gist.values()))
        places = []
        for alike in self._alike[gist, subject]:
            for index in reversed(range(bisect_left(alike, (step.index,)))):
                if step.sees(self._events[place := alike[index][1]][0]):
                    places.append(place)
                    break
        return [self._events[place] for place in sorted(places)]
