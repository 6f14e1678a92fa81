"""Who, outside the files, may make good what a run lacks."""

from types import SimpleNamespace

import pytest
from rules.tables import table

from lintrules.models.outside import Outside
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, NEVER, stated

AT_TIMES = stated("the probe has failed", Owner.RUN_TIME)
# A plain task, and one that only a side walk reaches.
TASKS = """
    - ping:
    - {ping: , when: extras | default(false) | bool}
"""


def verdict(cure):
    """A plausible cure leaves no finding, and a possible one becomes an assumption."""
    return "no" if cure is NEVER else "plausible" if cure.as_expected is ALWAYS else "possible"


@pytest.fixture
def run(walk):
    trace = walk(TASKS)
    plain, aside = trace.steps
    return SimpleNamespace(trace=trace, outside=Outside(trace), plain=plain, aside=aside)


def test_a_switch_may_turn_on_only_an_earlier_gathering(run):
    assert verdict(run.outside.gathers_facts(run.aside)) == "no"
    run.trace.gathered_aside = run.aside.index + 1
    assert verdict(run.outside.gathers_facts(run.aside)) == "no"
    run.trace.gathered_aside = 0
    assert verdict(run.outside.gathers_facts(run.aside)) == "plausible"
    assert verdict(run.outside.gathers_facts(run.plain)) == "no"


def test_a_caller_or_an_absent_role_may_bring_a_plugin(run, walk):
    assert not run.outside.may_bring_a_plugin()
    run.trace.lone_role = True
    assert run.outside.may_bring_a_plugin()
    assert Outside(walk("- include_role: name=a.b.absent")).may_bring_a_plugin()


@pytest.mark.parametrize(
    ("is_lone", "step", "kind", "is_optional", "expected"),
    [
        (False, "plain", "files", False, "no"),
        (False, "plain", "files", True, "plausible"),
        (False, "aside", "vars", False, "plausible"),
        (False, "aside", "templates", True, "no"),
        (True, "plain", "templates", False, "plausible"),
        (True, "plain", "tasks", False, "no"),
    ],
)
def test_who_supplies_a_file(run, is_lone, step, kind, is_optional, expected):
    run.trace.lone_role = is_lone
    assert verdict(run.outside.supplies_file(getattr(run, step), kind, is_optional)) == expected


def test_a_switch_or_an_unknown_inventory_may_override_a_default(run):
    assert verdict(run.outside.overrides_a_default(run.plain)) == "no"
    assert verdict(run.outside.overrides_a_default(run.aside)) == "possible"
    run.plain.host = run.trace.fleet.invented
    assert verdict(run.outside.overrides_a_default(run.plain)) == "possible"


@pytest.mark.parametrize(
    ("is_lone", "step", "by_switch", "bad", "expected"),
    [
        (False, "aside", True, ALWAYS, "plausible"),
        (False, "aside", False, AT_TIMES, "plausible"),
        (False, "aside", False, ALWAYS, "no"),
        (False, "plain", True, ALWAYS, "no"),
        (True, "plain", True, ALWAYS, "possible"),
        (True, "plain", True, AT_TIMES, "no"),
    ],
)
def test_who_runs_a_skipped_task(run, is_lone, step, by_switch, bad, expected):
    run.trace.lone_role, step = is_lone, getattr(run, step)
    fault = Fault(Kind.SKIPPED, "probe", step.task.at, bad=bad, by_switch=by_switch)
    assert verdict(run.outside.runs_the_skipped_task(step, fault)) == expected


def test_only_a_lone_file_has_its_handlers_notified_at_once(run):
    one, other = run.plain, run.aside
    run.trace.lone_role = True
    assert verdict(run.outside.notifies_apart(one, other)) == "no"
    one.notified_by = (one,)
    assert verdict(run.outside.notifies_apart(one, other)) == "no"
    other.notified_by = (one,)
    assert verdict(run.outside.notifies_apart(one, other)) == "possible"
    run.trace.lone_role = False
    assert verdict(run.outside.notifies_apart(one, other)) == "no"


@table(
    "before is_lone expected",
    nothing=("ping:", False, "no"),
    caller=("ping:", True, "possible"),
    package=("package: name=shop", False, "possible"),
    program=("command: setup", False, "possible"),
)
def test_what_may_have_prepared_the_host(check, walk):
    trace = walk("- $before\n- copy: content=a dest=/etc/a")
    trace.lone_role = check.row["is_lone"]
    assert verdict(Outside(trace).prepares_the_host(trace.steps[-1])) == check.row["expected"]


def test_an_unknown_host_that_writes_in_the_project_may_be_the_controller(check, run):
    inside = str(check.folder / "staged")
    assert verdict(run.outside.runs_on_the_controller(run.plain, inside)) == "no"
    run.plain.host = run.trace.fleet.invented
    assert verdict(run.outside.runs_on_the_controller(run.plain, inside)) == "possible"
    assert verdict(run.outside.runs_on_the_controller(run.plain, "/srv/staged")) == "no"
    run.trace.lone_role = True
    assert verdict(run.outside.runs_on_the_controller(run.plain, "/srv/staged")) == "possible"
