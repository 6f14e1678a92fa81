"""Tasks that fail, or pass only if Ansible finds a name, key, file or handler from that place."""

from differential.generator import search_paths
from differential.generator.draft import braced
from differential.generator.expressions import condition
from differential.generator.messages import show
from differential.generator.variables import SCATTERED

_READS = (
    *SCATTERED * 3,
    "absent_name",
    "sizes.mid",
    "sizes['absent']",
    "people[0].shell",
    "people | map(attribute='shell') | list",
    "people | selectattr('shell', 'eq', 'zsh') | list",
    "fruits[2]",
    "fruits | first",
    "gathered",
    "gathered_vars.colour",
    "item",
    "ansible_loop.index",
    "role_path",
    "groups['absent']",
    "groups['db'][0]",
    "hostvars[inventory_hostname].colour",
    "lookup('vars', 'flavour')",
    "enabled | ternary(colour, 'off')",
    "shape if enabled else 'off'",
    "texture | default(absent_name)",
    "colour | upper | default('unset')",
)


def _undefined(draft, place):
    read = draft.pick(*_READS)
    shown = show(draft, place, risk=braced(read))
    plain = show(draft, place)
    return draft.pick(
        [shown],
        [shown],
        [shown | {"ignore_errors": True}],
        [{"block": [shown], "rescue": [plain]}],
        [{"set_fact": {"copied": braced(read)}}],
        [plain | {"when": f"({read}) != 'nothing'"}],
        [plain | {"vars": {"unread": braced(read)}}],
        [show(draft, place, risk="{{ indirect }}") | {"vars": {"indirect": f"is {braced(read)}"}}],
        [{"debug": {"msg": "looped"}, "loop": [braced(read)], "when": condition(draft, place)}],
        [{"debug": {"msg": "labelled"}, "loop": [1], "loop_control": {"label": braced(read)}}],
    )


def _result(draft, place):
    name = draft.unique("result")
    keywords = draft.pick({"when": condition(draft, place)}, {"loop": [1]}, {})
    field = draft.pick("msg", "msg", "results", "skipped", "stdout")
    reader = show(draft, place, risk=braced(f"{name}.{field} is none"))
    return [{"debug": {"msg": "kept"}, "register": name, **keywords}, reader]


def _lookup(draft, place):
    return [show(draft, place, risk=search_paths.lookup(draft, place, is_sure=False))]


def _variables_file(draft, place):
    return [search_paths.include_vars(draft, place, is_sure=False), show(draft, place)]


def _task_file(draft, place):
    name, paths = search_paths.task_file(draft, place, is_sure=False)
    for path in paths:
        draft.write(path, [{"debug": {"msg": path}}])
    return [{"include_tasks": name}]


def _handler(draft, place):
    names = ["restart", "Restart", "grouped", "other topic", "stop front"]
    names += [name for role in draft.roles for name in (f"{role} listener", f"{role} : restart")]
    changed = draft.pick(True, True, True, condition(draft, place))
    return [{"debug": {"msg": "notifies"}, "changed_when": changed, "notify": draft.pick(*names)}]


def _assertion(draft, place):
    return [{"assert": {"that": condition(draft, place)}}]


def risky_tasks(draft, place):
    draft.risks_left -= 1
    files = (_lookup, _variables_file, _task_file)
    return draft.pick(*[_undefined] * 6, _result, *files, _handler, _handler, _assertion)(
        draft, place
    )
