"""Plays and playbooks, and so the whole project."""

from dataclasses import replace

from differential.generator import handlers, inventory
from differential.generator.draft import Draft, Place, joined
from differential.generator.expressions import when_keyword
from differential.generator.risks import risky_tasks
from differential.generator.roles import add_role, role_entry
from differential.generator.tasks import tasks
from differential.generator.variables import definitions, vars_keyword

PLAYBOOK = "site.yml"


def _vars_file(draft, place):
    name = draft.unique("listed") + ".yml"
    for folder in draft.pick(["."], ["vars"], [".", "vars"]):
        draft.write(joined(place.home, folder, name), definitions(draft, "vars_files", 0.3))
    return ["absent.yml", name] if draft.maybe(0.2) else name


def _play(draft, home, pattern, size):
    place = Place(home, usable_roles=draft.roles)
    play = {"hosts": pattern, "gather_facts": False, **vars_keyword(draft, "play", 0.7)}
    if draft.often_for("precedence", 0.5):
        play["vars_files"] = [_vars_file(draft, place) for _ in range(draft.pick(1, 2))]
    if "handlers" in draft.topics:
        play["vars"] = play.get("vars", {}) | {"tier": "front"}
        play["handlers"], notifiable = handlers.of_play(draft, place)
        place = replace(place, notifiable=notifiable)
    if draft.maybe(0.2):
        play["pre_tasks"] = tasks(draft, place, 1)
    if draft.roles and draft.maybe(0.7):
        entries = draft.chance.randint(1, min(size, len(draft.roles)))
        play["roles"] = [role_entry(draft, place) for _ in range(entries)]
    play["tasks"] = tasks(draft, place, size)
    if draft.risks_left:
        play["tasks"] += risky_tasks(draft, place)
    if draft.maybe(0.15):
        play["post_tasks"] = tasks(draft, place, 1)
    return play


def _entry(draft, pattern, size):
    if draft.maybe(0.8):
        return _play(draft, ".", pattern, size)
    home = draft.pick(".", "more")
    if home != ".":
        inventory.add_variable_folders(draft, home)
    path = joined(home, draft.unique("imported") + ".yml")
    draft.write(path, [_play(draft, home, pattern, size)])
    keywords = vars_keyword(draft, "import_playbook", 0.8) | when_keyword(draft, Place(home), 0.1)
    return {"import_playbook": path, **keywords}


def generate(seed):
    draft = Draft(seed)
    draft.write("ansible.cfg", "[defaults]\nroles_path = roles\n")
    inventory.add_inventory(draft)
    inventory.add_variable_folders(draft, ".")
    inventory.add_extra_vars(draft)
    for role in draft.roles:
        add_role(draft, role)
    # A play that loses all its hosts ends the run, so only the last may leave a host out.
    entries = [_entry(draft, "all", draft.pick(2, 2, 3))]
    if draft.maybe(0.2):
        entries.append(_entry(draft, draft.pick("all", "web", "site:db", "all:!db"), 1))
    draft.write(PLAYBOOK, entries)
    return draft.project
