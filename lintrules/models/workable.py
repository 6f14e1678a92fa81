"""The platforms on which a run can get to its end, as far as its modules show."""

from lintrules.knowledge.platforms import FAMILY_OF_MODULE
from lintrules.trace.trace import Trace
from lintrules.values.guards import ALWAYS, NEVER, Guard
from lintrules.values.platforms import FAMILIES, is_platform
from lintrules.variables.hosts import Host


def workable_platforms(trace: Trace) -> dict[Host, Guard]:
    """An `apt` task that is not kept to some platforms shows hosts of Debian's family."""
    found: dict[Host, Guard] = {}
    for step in trace.steps:
        if family := FAMILY_OF_MODULE.get(step.task.module):
            outcome = step.outcome
            if not (step.side or outcome.skipped or outcome.ignores or outcome.delegate):
                runs = step.guard.usually.for_all(lambda choice: not is_platform(choice))
                found[step.host] = found.get(step.host, ALWAYS) & (~runs | FAMILIES[family])
    return {host: guard for host, guard in found.items() if guard is not NEVER}
