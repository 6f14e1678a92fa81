"""What lies outside the files, and may supply what they lack.

Three parties may: the caller of a role that was walked on its own, the inventory of a run that has
none, and whoever turns on the switch of a side walk. Each answer is the guard under which the lack
is made good. If that is plausible, no finding rests on its not being so. If it is only possible, a
finding assumes that it is not.
"""

import re
from itertools import islice

from lintrules.models.files import Files
from lintrules.models.unlisted_hosts import may_follow_another_playbook
from lintrules.project.names import Use
from lintrules.project.set_aside import is_an_example
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault
from lintrules.values.gaps import Unseen
from lintrules.values.guards import ALWAYS, NEVER, Guard, stated

NOT_PREPARED = "no package or script has made it"


def plausibly(what: str) -> Guard:
    return stated(what, Owner.ANALYSER, usually=True)


def possibly(unless: str) -> Guard:
    """`unless` is the assumption of a finding."""
    return ~stated(unless, Owner.ANALYSER)


BY_THE_CALLER = plausibly("the role's caller supplies it")
BY_THE_INVENTORY = plausibly("the inventory supplies it")
WITH_THE_SWITCH = plausibly("whoever turns the switch on supplies it")


def is_walked_apart(step: Step) -> bool:
    """What came before it was walked with its switch off."""
    return step.side is not None and not step.side.is_whole


def is_assumed_to_be_set(step: Step, name: str) -> bool:
    """Its side walk takes a condition to hold which tests that this, or a part of it, is there."""
    tested = rf"(?:(?<![\w.]){re.escape(name)}[.\[]\S*|\.{re.escape(name)}) is defined"
    return step.side is not None and any(re.search(tested, each) for each in step.side.assumed)


def is_switched_off(step: Step, runs: Guard) -> bool:
    """The project's own values do not run it."""
    return step.side is not None or any(each.owner is Owner.OPERATOR for each in runs.choices)


class Outside:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    def gathers_facts(self, step: Step) -> Guard:
        """The switch of a side walk may also turn on an earlier step that does."""
        if self.trace.lone_role:
            return BY_THE_CALLER
        if may_follow_another_playbook(self.trace, step):
            return plausibly("an earlier playbook of the same command does")
        aside = self.trace.gathered_aside
        return WITH_THE_SWITCH if step.side and aside is not None and aside <= step.index else NEVER

    def installs_the_role(self, step: Step) -> Guard:
        """An example is run once the project is installed, under whichever name."""
        is_open = is_an_example(self.trace.project, step.task.at.path)
        return plausibly("the example's reader installs it") if is_open else NEVER

    def brings_handler(self, is_mistyped: bool) -> Guard:
        if not self.trace.lone_role:
            return NEVER
        return (
            possibly("the role's caller brings no such handler") if is_mistyped else BY_THE_CALLER
        )

    def may_bring_a_plugin(self) -> bool:
        return self.trace.lone_role or bool(self.trace.unfollowed)

    def loops(self, has_own_loop: bool) -> Guard:
        """A caller may include a role in a loop."""
        if not self.trace.lone_role:
            return NEVER
        return possibly("the role's caller has no loop") if has_own_loop else BY_THE_CALLER

    def supplies_file(self, step: Step, kind: str, is_optional: bool) -> Guard:
        """For a file whose name is like no other. `is_optional` is for one under a condition."""
        if is_an_example(self.trace.project, step.task.at.path):
            return plausibly("the example's reader supplies it")
        if kind in ("files", "vars") and (step.side or is_optional):
            return WITH_THE_SWITCH
        return BY_THE_CALLER if self.trace.lone_role and kind != "tasks" else NEVER

    def sets_more_with_the_switch(self, step: Step) -> bool:
        """A role's caller who turns a switch on most often changes what goes with it."""
        return self.trace.lone_role and step.side is not None

    def supplies_any_name(self, step: Step) -> bool:
        """So one that only another run defines need not have been lost from this one."""
        return step.host.invented or step.side is not None

    def supplies_what_goes_with_the_switch(self, step: Step) -> bool:
        return self.trace.lone_role and is_walked_apart(step)

    def allows_for_the_miss(self, step: Step, fault: Fault) -> bool:
        """Whether a name is missed only in some runs, after tasks that we could not see."""
        kinds = (Unseen.ROLE, Unseen.TASKS, Unseen.SUPPLIER)
        is_partly_seen = any(gap.what in kinds for gap in fault.gaps)
        return is_partly_seen and self.trace.gap_before(step) and bool(fault.cause or step.side)

    def calls_it_as_a_role(self) -> Guard:
        return BY_THE_CALLER if self.trace.lone_role else NEVER

    def passes_to_the_include(self, fault: Fault) -> Guard:
        """The variables of an include outrank those of the tasks in it."""
        places = self.trace.names.places(fault.subject, Use.DEFINED) if self.trace.lone_role else ()
        is_passed = any("/tasks/" in at.path and at.path != fault.at.path for at in places)
        return BY_THE_CALLER if is_passed else NEVER

    def may_add_a_key(self, step: Step) -> bool:
        return self.trace.lone_role or step.side is not None

    def decides_the_content(self) -> bool:
        """A role's unknown values are its caller's, who seldom gives each host its own."""
        return self.trace.lone_role

    def supplies_group(self, step: Step) -> Guard:
        if step.side:
            return WITH_THE_SWITCH
        return BY_THE_INVENTORY if step.host.invented else NEVER

    def supplies_key(self, step: Step) -> Guard:
        """A mapping in the defaults is often a sample, for its user to replace."""
        if self.trace.lone_role:
            return BY_THE_CALLER
        return WITH_THE_SWITCH if step.side else NEVER

    def may_replace_a_variable(self, step: Step) -> bool:
        """An action of the project may set any fact, and so outrank the inventory."""
        actions = self.trace.project.plugins.fact_actions
        earlier = islice(self.trace.steps, step.index if actions else 0)
        return any(each.task.module in actions for each in earlier)

    def fills_a_placeholder(self, step: Step) -> Guard:
        return self.supplies_key(step) | (BY_THE_INVENTORY if step.host.invented else NEVER)

    def overrides_a_default(self, step: Step) -> Guard:
        is_open = step.host.invented or step.side
        return possibly("nothing overrides one of them") if is_open else NEVER

    def runs_the_skipped_task(self, step: Step, fault: Fault) -> Guard:
        if is_walked_apart(step) and (fault.by_switch or fault.bad is not ALWAYS):
            return WITH_THE_SWITCH
        if not self.trace.lone_role or fault.bad is not ALWAYS:
            return NEVER
        # The caller's values may keep the reader's condition and the writer's in step.
        if "when" in step.task.written or step.side:
            return BY_THE_CALLER
        return possibly("the role's caller keeps its defaults")

    def notifies_apart(self, step: Step, other: Step) -> Guard:
        """We notify all handlers of a lone file at once, which its caller need not."""
        together = step.notified_by and step.notified_by == other.notified_by
        return (
            possibly("one task notifies both handlers")
            if self.trace.lone_role and together
            else NEVER
        )

    def prepares_the_host(self, step: Step) -> Guard:
        files = self.trace.model(Files)
        is_open = (
            self.trace.lone_role or files.install_before(step) or files.unknown_step_before(step)
        )
        return possibly(NOT_PREPARED) if is_open else NEVER

    def runs_on_the_controller(self, stager: Step, path: str) -> Guard:
        may_be = self.trace.lone_role or (stager.host.invented and self.trace.project.holds(path))
        return possibly("the play's host is not the controller itself") if may_be else NEVER

    def has_one_host(self, step: Step) -> Guard:
        return possibly("the play has more than one host") if step.host.invented else NEVER
