"""What a trace says of a step's conditions and faults."""

from collections.abc import Iterator

from lintrules.analysis.screening import shown_subject
from lintrules.knowledge.facts import LOOP_NAMES
from lintrules.models import absent_roles
from lintrules.models.suppliers import Suppliers
from lintrules.report.fault_words import fault_words
from lintrules.report.guard_words import guard_words, is_vague, private_choices
from lintrules.rules import recursive_variable, undefined_variable
from lintrules.secrecy.names import is_secret_name
from lintrules.secrecy.screen import Screen
from lintrules.syntax.jinja import names_in_condition
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS
from lintrules.walk.tasks import is_a_blocks_failure

# With these the run may well go on, and do the wrong thing.
_MISLEAD = (Kind.STRING_BOOLEAN, Kind.IMPOSSIBLE, Kind.BROKEN_RENDER)


class Troubles:
    def __init__(self, trace: Trace, screen: Screen) -> None:
        self._trace, self._screen = trace, screen
        self._private = private_choices({step.outcome for step in trace.steps})
        # These rules decide which names are inputs.
        found = (*undefined_variable.check(trace), *recursive_variable.check(trace))
        self._reported = {part.subject for each in found if each for part in each.parts}

    def conditions(self, step: Step) -> Iterator[str]:
        guard = step.guard.usually
        if step.context.rescuing:
            yield "in a rescue"
            guard = guard.taking(is_a_blocks_failure)
        if guard is not ALWAYS:
            words = guard_words(guard, self._private) or "an earlier run has done its work"
            yield f"if {self._as_written(step) or words if is_vague(words) else words}"

    def _as_written(self, step: Step) -> str:
        """Empty where that could tell a secret."""
        context, screen = step.context, self._screen
        own = [each for each in context.keywords.when if isinstance(each, str)]
        texts = list(dict.fromkeys([*sorted(context.conditions), *own]))
        for text in texts:
            if screen.is_no_log(position_of(text, step.task.at)) or screen.holds_a_secret(text):
                return ""
            if any(map(is_secret_name, names_in_condition(text))):
                return ""
        return " and ".join(f"`{' '.join(text.split())}`" for text in texts)

    def faults(self, step: Step) -> list[str]:
        met = (fault for fault in step.outcome.faults if not fault.gaps)
        return list(dict.fromkeys(self._fault(step, each) for each in met))

    def _fault(self, step: Step, fault: Fault) -> str:
        subject = shown_subject(fault, self._screen)
        if fault.kind is Kind.NO_ROLE and absent_roles.is_supplied(self._trace, step, fault):
            return f"needs the role '{subject}' to be installed"
        if self._is_an_input(fault):
            return f"needs '{subject}' to be supplied"
        words = fault_words(fault, self._screen)
        if fault.kind is Kind.LIMIT:
            return words
        if fault.kind in _MISLEAD:
            return f"may go wrong: {words}"
        if fault.guard.usually is ALWAYS and fault.kind is not Kind.MEMBER_FACT:
            return f"fails: {words}"
        return f"may fail: {words}"

    def _is_an_input(self, fault: Fault) -> bool:
        trace, name = self._trace, fault.subject
        if name in self._reported or name in LOOP_NAMES:
            return False
        if fault.kind is not Kind.UNDEFINED:
            return fault in trace.inputs
        return name not in trace.defined or trace.model(Suppliers).is_input(name)
