"""Of several files with one name, the same one is found. Each file tells where it lies."""

import json
import random

import pytest
from real_ansible import RELEASE, messages_of_run, messages_of_walk
from scratch_projects import write_files

INNER, OUTER = "books/roles/inner", "books/roles/outer"
# Where the task that searches is written, and how a play gets there.
SITES = {
    "role": (f"{INNER}/tasks/main.yml", {"roles": ["inner"]}),
    "subfolder of a dependency": (f"{INNER}/tasks/sub/deep.yml", {"roles": ["outer"]}),
    "task file": ("books/parts/part.yml", {"tasks": [{"include_tasks": "parts/part.yml"}]}),
}
BASES = [INNER, f"{INNER}/tasks", f"{INNER}/tasks/sub", OUTER, f"{OUTER}/tasks", "books/parts"]


# From a subfolder the walk tries these early, where Ansible does so late or never. That can
# choose another of two files with one name, but never misses a file that Ansible finds.
LENIENT = {
    "subfolder of a dependency": {
        "templates": [f"{INNER}/tasks", f"{INNER}/tasks/templates"],
        "vars": [f"{INNER}/tasks", f"{INNER}/tasks/vars"],
        "tasks": [f"{INNER}/tasks/sub"],
    }
}


def say(text):
    return {"debug": {"msg": text}}


# For each kind of file: the content for a place, and the tasks that show it.
KINDS = {
    "templates": (str, lambda name: [say(f"{name} {{{{ lookup('template', '{name}') }}}}")]),
    "vars": (
        lambda place: f"found: {place}",
        lambda name: [{"include_vars": name}, say(name + " {{ found }}")],
    ),
    "tasks": (lambda place: json.dumps([say(place)]), lambda name: [{"include_tasks": name}]),
}


def searches(chance, left_out):
    """Files, and tasks that look for them. The playbook's folder always has one to fall back on."""
    files, tasks = {}, []
    for kind, (content, showing) in KINDS.items():
        places = sorted({*BASES, *(f"{base}/{kind}" for base in (*BASES, "books"))})
        places = [place for place in places if place not in left_out.get(kind, ())]
        choices = [[place] for place in places] + [chance.sample(places, 4) for _ in range(5)]
        for number, chosen in enumerate(choices):
            name = f"{kind}{number}.yml"
            files |= {f"{place}/{name}": content(f"{place}/{name}") for place in (*chosen, "books")}
            tasks += showing(name)
    return files, tasks


@pytest.mark.skipif(RELEASE < (2, 19), reason="older releases search fewer folders")
@pytest.mark.parametrize("site", SITES)
def test_files(site, tmp_path, monkeypatch):
    path, way = SITES[site]
    files, tasks = searches(random.Random(site), LENIENT.get(site, {}))
    files |= {
        "books/site.yml": json.dumps([{"hosts": "all", "gather_facts": False, **way}]),
        f"{OUTER}/meta/main.yml": "dependencies: [inner]",
        f"{INNER}/tasks/main.yml": "- include_tasks: sub/deep.yml",
        path: json.dumps(tasks),
    }
    monkeypatch.chdir(write_files(tmp_path, files))
    arguments = ("books/site.yml", "host,")
    assert messages_of_walk(*arguments) == messages_of_run(*arguments)


def test_roles(tmp_path, monkeypatch):
    places = ["books/roles", "first", "second", "books"]
    names = [f"role{number}" for number in range(len(places))]
    play = {"hosts": "all", "gather_facts": False, "roles": [*names, "../far/away", "a.b.c"]}
    folders = [f"{place}/{name}" for start, name in enumerate(names) for place in places[start:]]
    folders += ["far/away", "far/sibling", "books/sibling"]
    folders += ["books/collections/ansible_collections/a/b/roles/c"]
    files = {f"{folder}/tasks/main.yml": json.dumps([say(folder)]) for folder in folders}
    files |= {
        "ansible.cfg": "[defaults]\nroles_path = first:./second\n",
        "books/site.yml": json.dumps([play]),
        "far/away/meta/main.yml": "dependencies: [sibling]",
    }
    monkeypatch.chdir(write_files(tmp_path, files))
    arguments = ("books/site.yml", "host,")
    assert messages_of_walk(*arguments) == messages_of_run(*arguments)
