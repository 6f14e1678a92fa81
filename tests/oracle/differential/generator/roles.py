"""Roles, and the entries that name them in a play or as a dependency."""

from dataclasses import replace

from differential.generator import handlers
from differential.generator.draft import Place
from differential.generator.expressions import when_keyword
from differential.generator.messages import show
from differential.generator.tasks import tasks
from differential.generator.variables import definitions, vars_keyword


def role_entry(draft, place):
    name = draft.pick(*place.usable_roles)
    extras = definitions(draft, "parameter", 0.25) if draft.maybe(0.3) else {}
    if draft.maybe(0.25):
        extras["vars"] = definitions(draft, "entry")
    extras = vars_keyword(draft, "entry", 0.3) | extras | when_keyword(draft, place, 0.12)
    return {"role": name, **extras} if extras else name


def add_role(draft, name):
    home = f"roles/{name}"
    place = Place(home, name, depth=1, usable_roles=draft.roles[draft.roles.index(name) + 1 :])
    for folder in ("defaults", "vars"):
        draft.write(f"{home}/{folder}/other.yml", definitions(draft, f"{name}-other-{folder}"))
        if draft.maybe(0.8 if folder == "defaults" else 0.5):
            for ending in draft.pick(*[[".yml"]] * 4, [".yaml"], ["/a.yml", "/b.yml"]):
                draft.write(f"{home}/{folder}/main{ending}", definitions(draft, f"{name}-{folder}"))
    meta = {"allow_duplicates": True} if draft.maybe(0.2) else {}
    if place.usable_roles and draft.maybe(0.55):
        meta["dependencies"] = [role_entry(draft, place) for _ in range(draft.pick(1, 1, 2))]
    if meta:
        draft.write(f"{home}/meta/main.yml", meta)
    if "handlers" in draft.topics:
        notifiable = handlers.OF_EVERY_PLAY
        if draft.maybe(0.7):
            listed, notifiable = handlers.of_role(draft, place)
            draft.write(f"{home}/handlers/main.yml", listed)
        place = replace(place, notifiable=notifiable)
    draft.write(f"{home}/tasks/main.yml", tasks(draft, place, draft.pick(1, 1, 2)))
    draft.write(f"{home}/tasks/other.yml", [show(draft, place)])
