"""A playbook, inventory or ansible.cfg draws `unreadable-file` just when Ansible refuses it."""

import pytest
from real_ansible import ask
from scratch_projects import rules_found, write_files

from lintrules.project.config import Config
from lintrules.project.disk import Disk

PLAY = "- hosts: a\n"
SECTIONS = [
    *("tasks: {}", "tasks: {ping: }", "tasks:", "tasks: [~]", "tasks: [ping]", "handlers: x"),
    *("tasks: [[ping: ]]", "tasks: [block: ~]", "tasks: [block: [~]]", "tasks: [block: []]"),
    *("tasks: [block: [ping]]", "tasks: [rescue: [ping: ]]", "roles: x", "roles:"),
    "tasks: [{block: [ping: ], always: ~}]",
]
PLAYBOOKS = [
    *(f"- hosts: {hosts}" for hosts in ("", "''", "[]", "1", "[a, ~]", "{a: b}", "[a, b]")),
    *(f"{PLAY}  {section}" for section in SECTIONS),
    *(PLAY + entry for entry in ("-", "- 1", "- b", "- import_playbook: site.yml")),
]
INI = [
    *("[a]\nb", "\ufeff[a]\nb", "[a]\r\nb\r\n", "[a b]\nc", "[a\nb", "[a:kind]", "b:", "---\nb"),
    *("[a:children]\nb", "[a:children]\nb\n[b]", "[a:children]\nb c\n[b]", "[a:vars]\nb=1"),
    *("[a:vars]\nb=1\n[a]", "[all:vars]\nb=1", "[a]\n[a:vars]\nb", "a b", "a b='c", "a b='c: d'"),
    *("a[1]", "a[01:100]", "a[01:10]", "a[1:b]", "me@a", "a:22", "[::1]:22", "a # b c"),
]
YAML = [
    *("a: {hosts: {b: }}", "a: {hosts: b}", "a: {hosts: [b]}", "a: {hosts: {b: c}}", "- a"),
    *("a: {hosts: {1: }}", "a:\n  hosts:\n    b:\n", "a:\n  hosts:\n    b:\n   c:\n", "{}"),
]
INVENTORIES = [(name, text) for name in ("hosts", "hosts.ini", "hosts.yml") for text in INI + YAML]
CONFIGS = [
    *(
        f"[defaults]\n{line}"
        for line in ("roles_path = a:b", "roles_path: a ; note", "Roles_Path=a")
    ),
    *(f"[defaults]\nroles_path = {value}" for value in ("{{CWD}}/a", "a # b", "a%b", '"a"')),
    "[DEFAULT]\nroles_path = a\n[defaults]",
    "[defaults]\r\nroles_path = a\r\n",
    "\ufeff[defaults]\nroles_path = a",
    "roles_path = a",
    *(f"[defaults]\nroles_path = a\nforks = {n}" for n in ("5 # many", "5 ; many", "5.0", "many")),
    "[defaults]\nroles_path = a\nroles_path = b",
    "[defaults]\nroles_path = a\n[defaults]",
    "[defaults]\nroles_path = a\npipelining",
]


def answered(question, files, tmp_path_factory):
    folder = tmp_path_factory.mktemp(question)
    paths = [folder / str(number) / name for number, (name, _) in enumerate(files)]
    for path, (name, text) in zip(paths, files, strict=True):
        write_files(path.parent, {"site.yml": "- {hosts: all, tasks: []}", name: text})
    replies = ask(question, [[str(path)] for path in paths])
    return list(zip(paths, replies, strict=True))


def is_refused(path, *arguments):
    return "unreadable-file" in rules_found(path.parent, "site.yml", *arguments)


def test_playbooks(tmp_path_factory):
    real = answered("loads_playbook", [("site.yml", text) for text in PLAYBOOKS], tmp_path_factory)
    assert [path.read_text() for path, loads in real if is_refused(path) == loads] == []


def test_inventories(tmp_path_factory):
    real = answered("loads_inventory", INVENTORIES, tmp_path_factory)
    differing = [path for path, loads in real if is_refused(path, "-i", path.name) == loads]
    assert [(path.name, path.read_text()) for path in differing] == []


def test_configs(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(here := tmp_path_factory.mktemp("here"))
    files = [("ansible.cfg", text) for text in CONFIGS]
    for path, folders in answered("configured_roles_path", files, tmp_path_factory):
        assert is_refused(path) == (folders is None), path.read_text()
        if folders:
            assert Config(Disk(), str(path), str(here)).paths("roles_path") == folders


@pytest.mark.parametrize(
    "files",
    [
        {"a.yml": "- import_tasks: b.yml", "b.yml": "- {import_tasks: a.yml, when: false}"},
        {"a.yml": "- import_role: name=r", "roles/r/tasks/main.yml": "- import_role: name=r"},
        {"a.yml": "- import_role: name=r", "roles/r/meta/main.yml": "dependencies: [r]"},
        {"a.yml": "- {include_tasks: a.yml, when: false}"},
        {"a.yml": "- import_tasks: b.yml\n" * 2, "b.yml": "- ping:"},
    ],
)
def test_files_that_lead_back_to_themselves(tmp_path, files):
    write_files(tmp_path, {"site.yml": f"{PLAY}  tasks: [import_tasks: a.yml]", **files})
    assert [not is_refused(tmp_path / "site.yml")] == ask(
        "loads_playbook", [[f"{tmp_path}/site.yml"]]
    )
