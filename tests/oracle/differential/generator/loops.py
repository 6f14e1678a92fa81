"""Loops with their `loop_control`, and reads of what a loop registers."""

from dataclasses import replace

from differential.generator.draft import braced
from differential.generator.expressions import condition, expression, filled

# The keyword, its value, and the type of each thing that an item offers, with `@` for the item.
_LOOPS = [
    ("loop", ["a", "{{ $text }}"], {"@": "text"}),
    ("loop", "{{ $texts }}", {"@": "text"}),
    ("loop", "{{ $numbers }}", {"@": "number"}),
    ("loop", "{{ $records }}", {"@.name": "text", "@.uid": "number"}),
    ("loop", "{{ $mapping | dict2items }}", {"@.key": "text", "@.value": "number"}),
    ("loop", "{{ $texts | zip($numbers) | list }}", {"@.0": "text", "@[1]": "number"}),
    ("loop", [[1, 2], [3]], {"@": "numbers"}),
    ("loop", "{{ absent_name | default([]) }}", {"@": "text"}),
    ("with_items", "{{ $texts }}", {"@": "text"}),
    ("with_items", ["{{ $texts }}", "last"], {"@": "text"}),
    ("with_items", "{{ $text }}", {"@": "text"}),
    ("with_items", [[1, 2], 3], {"@": "number"}),
    ("with_list", [["a", "b"], ["c"]], {"@": "texts"}),
    ("with_dict", "{{ $mapping }}", {"@.key": "text", "@.value": "number"}),
    ("with_dict", {"b": 1, "a": "{{ $number }}"}, {"@.key": "text", "@.value": "number"}),
    ("with_nested", [["a", "b"], "{{ ports[:2] }}"], {"@[0]": "text", "@[1]": "number"}),
    ("with_together", [["a", "b"], [1, "{{ $number }}"]], {"@.0": "text", "@.1": "number"}),
    ("with_indexed_items", "{{ $texts }}", {"@.0": "number", "@.1": "text"}),
    ("with_sequence", "start=1 end=2", {"@": "text"}),
    (
        "with_subelements",
        [[{"name": "ann", "tools": ["saw", "axe"]}], "tools"],
        {"@.0.name": "text", "@.1": "text"},
    ),
]
_EXTENDED = [
    ("number", "ansible_loop.index"),
    ("number", "ansible_loop.revindex0"),
    ("number", "ansible_loop.length"),
    ("flag", "ansible_loop.first"),
    ("flag", "ansible_loop.last"),
    ("flag", "(ansible_loop.nextitem is defined)"),
]
_READS_OF_RESULTS = [
    "@.results | length",
    "@.results | selectattr('msg', 'defined') | map(attribute='msg') | list",
    "@.results | select('skipped') | list | length",
    "@.results | reject('skipped') | map(attribute='ITEM') | list",
    "@.results | map(attribute='ITEM') | list",
    "@.results | map(attribute='changed') | list",
    "@.results[0].ansible_loop_var | default('empty')",
    "@.results[-1].item | default('renamed or empty')",
    "@ is skipped",
    "@ is changed",
]


def _filled_throughout(draft, place, value):
    if isinstance(value, dict):
        return {key: _filled_throughout(draft, place, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled_throughout(draft, place, each) for each in value]
    return filled(draft, place, value) if isinstance(value, str) else value


def loop(draft, place, *, includes=False):
    """The keywords of a loop, and the place inside it."""
    keyword, items, offers = draft.pick(*_LOOPS)
    control = {}
    if place.loop_values or draft.maybe(0.7 if includes else 0.25):
        control["loop_var"] = draft.unique("each")
    name = control.get("loop_var", "item")
    values = [(kind, text.replace("@", name)) for text, kind in offers.items()]
    if draft.maybe(0.2):
        control["label"] = braced(values[0][1])
    if draft.maybe(0.25):
        control["index_var"] = draft.unique("index")
        values.append(("number", control["index_var"]))
    if draft.maybe(0.2):
        control["extended"] = True
        values += draft.chance.sample(_EXTENDED, 2)
    inside = replace(place, loop_values=(*place.loop_values, *values))
    if not includes and draft.maybe(0.15):
        control["break_when"] = condition(draft, inside)
    keywords = {keyword: _filled_throughout(draft, place, items)}
    return keywords | ({"loop_control": control} if control else {}), inside


def reads_of_results(draft, name, keywords):
    item = keywords.get("loop_control", {}).get("loop_var", "item")
    reads = draft.chance.sample(_READS_OF_RESULTS, 2)
    return [braced(each.replace("@", name).replace("ITEM", item)) for each in reads]


def accumulation(draft, place):
    """A fact that each item adds to."""
    keywords, inside = loop(draft, place)
    addition = expression(draft, inside, "text", 0)
    return {"set_fact": {"gathered": braced(f"gathered | default([]) + [{addition}]")}, **keywords}
