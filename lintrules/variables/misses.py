"""A host that an expression looks for among other hosts, and does not find."""

from typing import NamedTuple

from lintrules.values.faults import Fault, Kind
from lintrules.values.guarded import joined
from lintrules.values.guards import ALWAYS, Guard
from lintrules.values.terms import Unknown, Value, placeholder
from lintrules.variables.structures import Reader


class Miss(NamedTuple):
    # Empty for a list that is no group.
    group: str
    # The host that is sought, where its name is known.
    host: str = ""
    # What is sought, when the entries are of another form.
    form: str = ""
    when: Guard = ALWAYS

    def record(self, reader: Reader, kind: Kind) -> Unknown:
        options = (self.form,) if self.form else ()
        reader.record(
            Fault(kind, self.group, reader.here, self.host, bad=self.when, options=options)
        )
        return placeholder(self.group, self.host, str(reader.here))


class NothingSelected(list[Value]):
    """What is left of a list when a host that it lacks is selected."""

    miss: Miss


def selection(miss: Miss, otherwise: Unknown) -> Value:
    nothing = NothingSelected()
    nothing.miss = miss
    return joined([(miss.when, nothing), (~miss.when, otherwise)])
