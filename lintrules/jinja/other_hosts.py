"""What is read through `hostvars`: the other host has its own choices and results."""

from lintrules.jinja.evaluation import Evaluation
from lintrules.values.conditions import Test, is_supplied, where
from lintrules.values.faults import Fault, Kind
from lintrules.values.guarded import Guarded, joined
from lintrules.values.guards import Guard
from lintrules.values.terms import Unknown, Value, named
from lintrules.variables.hosts import Host
from lintrules.variables.objects import Facts
from lintrules.variables.results import Result


def _is_another(evaluation: Evaluation, host: Host) -> bool:
    """Asked only where it matters, since hosts then cease to share the evaluation."""
    return not host.invented and evaluation.value_of("inventory_hostname") != host.name


def _guard_of_host(evaluation: Evaluation, host: Host, guard: Guard) -> Guard:
    moved = guard.on_host(host.name)
    return moved if moved is not guard and _is_another(evaluation, host) else guard


def fault_of_host(evaluation: Evaluation, host: Host, fault: Fault) -> Fault:
    if fault.kind is Kind.NO_FACT and not fault.detail:
        fault = fault._replace(detail="" if host.invented else host.name)
    elif fault.kind is Kind.NO_HOST_VARIABLE and fault.via:
        # Whether such a value fails or stays untemplated depends on the release.
        fault = fault._replace(kind=Kind.NO_ELEMENT, bad=fault.bad & ~is_supplied(fault.subject))
    reached, bad = (_guard_of_host(evaluation, host, each) for each in (fault.reached, fault.bad))
    return fault._replace(reached=reached, bad=bad)


def value_of_host(evaluation: Evaluation, host: Host, name: str, value: Value) -> Value:
    if isinstance(value, Facts):
        return Facts(value.gathered, "" if host.invented else host.name)
    if host.invented or not (isinstance(value, Unknown) and value.per_host):
        return value
    if isinstance(value, Result):
        is_another = _is_another(evaluation, host)
        return value.executed(0, value.reached, host.name) if is_another else value
    if isinstance(value, Test):
        return where(_guard_of_host(evaluation, host, value.guard))
    if isinstance(value, Guarded) and not _is_another(evaluation, host):
        return value
    if isinstance(value, Guarded) and any(isinstance(arm, Result) for _, arm in value.arms):
        arms = value.arms
        return joined(
            [(g.on_host(host.name), value_of_host(evaluation, host, name, v)) for g, v in arms]
        )
    if type(value) in (Unknown, Guarded):
        return named(f"hostvars.{host.name}.{name}", False, value.owner, value.shape)
    return value
