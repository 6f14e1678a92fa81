"""Notes the values that a role's `argument_specs` are held against, as the role is entered."""

from lintrules.project.roles import Role
from lintrules.project.tasks import named_place
from lintrules.trace.context import Context, Walkers
from lintrules.trace.steps import Outcome, Step
from lintrules.trace.trace import RoleCall
from lintrules.values.guards import NEVER, Guard
from lintrules.values.terms import Value
from lintrules.variables.definitions import Definition
from lintrules.walk.walk import Walk


def note_call(
    walk: Walk,
    role: Role,
    entry: str,
    context: Context,
    hosts: Walkers,
    parameters: tuple[str, ...],
) -> None:
    options = role.argument_specs.get(entry)
    if not options or context.off is not None or context.is_completed:
        return
    evaluator, at = walk.evaluator, context.route[-1].at
    task = named_place(at, f"role {role.name}")

    def given() -> tuple[Guard, dict[str, tuple[Definition, Value]], bool]:
        values = {}
        for name in (each for key, option in options.items() for each in (key, *option.aliases)):
            if definition := evaluator.definition(name):
                values[name] = definition, evaluator.used_whole(evaluator.variable(name))
        runs = evaluator.conditions(context.keywords.when, at).guard
        return runs, values, bool(evaluator.gaps())

    for host, guard in hosts.items():
        reached = walk.standing.reach(host, guard)
        if found := walk.evaluate(host, context.frame, given, reached).value:
            runs, values, has_gaps = found
            step = Step(task, context, host, Outcome(), walk.side)
            step.guard = step.outer = reached & runs
            step.given, step.index = walk.standing.given.get(host, ()), len(walk.trace.steps)
            if step.guard is not NEVER:
                walk.trace.role_calls.append(
                    RoleCall(step, role, options, values, parameters, has_gaps)
                )
