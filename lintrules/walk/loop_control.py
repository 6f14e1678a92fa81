"""The names that a loop gives each of its items, and what `loop_control` evaluates after one."""

from collections.abc import Sequence

from lintrules.jinja.evaluator import Evaluator
from lintrules.jinja.operations import to_flag
from lintrules.lazy_regex import regex
from lintrules.project.tasks import Task
from lintrules.syntax.yaml_tree import Yaml, as_list
from lintrules.values.choices import Owner
from lintrules.values.guards import NEVER, Guard, stated
from lintrules.values.terms import Value, placeholder
from lintrules.variables.definitions import Definition, Source

_OR_EMPTY = r"(?: *\| *d(?:efault)?\(\[\]\))?"
_PLAIN_LOOP = regex(rf"\{{\{{ *([\w.]+){_OR_EMPTY} *\}}\}}")
_HAS_ITEMS = regex(
    rf"{_OR_EMPTY}(?: is defined| is not none| != \[\]"
    r"|\)? *\| *(?:length|count)\)? *(?:> *0|>= *1|!= *0))?"
)
_ENDS_EARLY = stated("what an earlier item loads ends the loop", Owner.ANALYSER, usually=True)


def only_ask_for_items(task: Task, conditions: Sequence[Yaml]) -> bool:
    """Whether they test no more than that the looped list has some, and so skip no item."""
    looped = _PLAIN_LOOP.fullmatch(str(task.loop[1])) if task.loop else None
    if not (looped and conditions):
        return False
    tests = (test.strip("() \n") for each in conditions for test in str(each).split(" and "))
    return all(
        test.startswith(looped[1]) and _HAS_ITEMS.fullmatch(test.removeprefix(looped[1]))
        for test in tests
    )


def names_of_item(
    evaluator: Evaluator, task: Task, item: Definition, index: int, items: Sequence[Value] | None
) -> tuple[Definition, ...]:
    """`items` are all of them, if they are known."""
    fixed, control = evaluator.definitions.fixed, task.loop_control
    found = [item, fixed("ansible_loop_var", task.loop_variable)]
    if isinstance(name := control.get("index_var"), str):
        place = placeholder(name, item.value) if items is None else index
        found.append(fixed(str(name), place, Source.LOOP))
    if (
        "extended" in control
        and to_flag(evaluator.value(control["extended"], task.at)) is not False
    ):
        value = (
            placeholder("ansible_loop", item.value) if items is None else _extended(items, index)
        )
        found.append(fixed("ansible_loop", value, Source.LOOP))
    return tuple(found)


def _extended(items: Sequence[Value], index: int) -> Value:
    length = len(items)
    found: dict[Value, Value] = {"index": index + 1, "index0": index, "length": length}
    found |= {"first": index == 0, "last": index == length - 1}
    found |= {"revindex": length - index, "revindex0": length - index - 1}
    found["allitems"] = items if isinstance(items, list) else list(items)
    for name, other in (("previtem", index - 1), ("nextitem", index + 1)):
        if 0 <= other < length:
            found[name] = items[other]
    return found


def after_an_item(evaluator: Evaluator, task: Task) -> Guard:
    """Its label is templated even if it was skipped. Gives the runs in which the loop ends here."""
    control = task.loop_control
    if "label" in control:
        evaluator.used_whole(evaluator.value(control["label"], task.at))
    if "break_when" not in control:
        return NEVER
    if task.module == "include_vars":
        return _ENDS_EARLY
    return evaluator.conditions(as_list(control["break_when"]), task.at).guard
