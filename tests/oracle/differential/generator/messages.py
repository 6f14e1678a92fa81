"""The `debug` tasks that show what a host sees at one place."""

from differential.generator.draft import braced
from differential.generator.expressions import template
from differential.generator.search_paths import lookup
from differential.generator.variables import reading_all

_OF_THE_RUN = (
    "gathered | default([])",
    "gathered_vars | default({}) | list",
    "item | default('no item')",
    "role_path | default('no role')",
    "ansible_parent_role_names | default([])",
    "playbook_dir",
)
_OF_OTHER_HOSTS = ("ansible_play_hosts", "hostvars[groups['all'][-1]].shape | default('unset')")


def show(draft, place, **more):
    """Each key of the message names what is being tried."""
    message = {"variables": reading_all()} if not more or draft.maybe(0.3) else {}
    if place.loop_values:
        message["loop"] = braced(f"[{', '.join(text for _, text in place.loop_values)}]")
    if draft.often_for("expressions", 0.8):
        message["expression"] = [template(draft, place) for _ in range(draft.pick(1, 2))]
    if draft.often_for("search paths", 0.4):
        message["lookup"] = lookup(draft, place)
    if draft.maybe(0.12):
        message["run"] = braced(draft.pick(*_OF_THE_RUN, *_OF_OTHER_HOSTS * draft.may_couple_hosts))
    return {"debug": {"msg": message | more}}
