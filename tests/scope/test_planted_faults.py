"""One fault in a generated project is reported by every way in, from any working folder."""

import os
import random

import pytest
from ansiblelint.config import Options
from ansiblelint.file_utils import Lintable
from real_tools import ansible_lint, commit_all, succeed
from scratch_projects import json_report, write_files

from lintrules.extension.session import Session

SEEDS = range(int(os.environ.get("LINTRULES_SEEDS", "40")))
# ansible-lint takes seconds to start, so the other seeds call the extension as it does.
WITH_REAL_ANSIBLE_LINT = (0, 1)
INVENTORY_LAYOUTS = ["inventories/{}/hosts", "inventory/{}.ini", "{}.ini", "envs/{}/hosts.ini"]


class Project:
    def __init__(self, chance):
        self.chance = chance
        self.base = chance.choice(["", "infra/", "deploy/ansible/"])
        self.playbook = chance.choice(["site.yml", "SITE.YML", "playbooks/web.yaml"])
        self.hosts = chance.choice([2, 6, 30])
        layout = chance.choice(INVENTORY_LAYOUTS)
        self.inventory = layout.format("production")
        self.files = {
            self.playbook: chance.choice(
                ["- hosts: web\n  roles: [web]\n", "- {name: Web, hosts: all, roles: [web]}\n"]
            ),
            layout.format("staging"): "[web]\nstage1 tier=blue\n[cache]\nstage2 tier=blue\n",
            self.inventory: f"[web]\nweb[1:{self.hosts}] tier=blue\n[cache]\nweb1\n",
            "roles/web/tasks/main.yml": (
                "- template: {src: '{{ tier }}.j2', dest: /tmp/tier}\n"
                "- copy: {src: '{{ inventory_hostname }}.key', dest: /tmp/key}\n"
            ),
            "roles/web/templates/blue.j2": "{{ groups['cache'][0] | shout }}\n",
            "filter_plugins/own.py": (
                "class FilterModule:\n def filters(self):\n  return {'shout': str}\n"
            ),
        }
        names = ["stage1", "stage2", *(f"web{n + 1}" for n in range(self.hosts))]
        self.files |= {f"roles/web/files/{name}.key": "key\n" for name in names}
        config = f"[defaults]\nroles_path = roles\ninventory = {layout.format('staging')}\n"
        # Only a playbook beside the roles finds them unaided.
        if chance.choice([False, True]) or "/" in self.playbook:
            self.files["ansible.cfg"] = config

    def fault(self):
        """The rule, and the files to write; None deletes one."""
        inventory, host = self.files[self.inventory], self.chance.randint(1, self.hosts)
        tasks = "roles/web/tasks/main.yml"
        return self.chance.choice(
            [
                ("missing-file", {f"roles/web/files/web{host}.key": None}),
                ("missing-file", {self.inventory: f"{inventory}[web]\nweb{host} tier=green\n"}),
                ("undefined-group", {self.inventory: inventory.partition("[cache]")[0]}),
                ("unreadable-file", {self.inventory: f"{inventory}[site:children]\nweeb\n"}),
                ("unreadable-file", {tasks: self.files[tasks] + "- debug: msg=a: b\n"}),
                ("template-error", {"filter_plugins/own.py": None}),
                ("template-error", {"roles/web/templates/blue.j2": "{% if %}\n"}),
            ]
        )

    def save(self, top, files):
        for name, text in files.items():
            if text is None:
                (top / self.base / name).unlink()
            else:
                write_files(top / self.base, {name: text})


def by_command(folder, *arguments):
    return [
        (each["rule"], each["fingerprint"]) for each in json_report(folder, *arguments)["findings"]
    ]


def by_extension(folder, rule, paths, monkeypatch):
    monkeypatch.chdir(folder)
    taken = Session().take(rule, Options(lintables=paths), Lintable("."))
    return [fails for _, fails in taken]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_fault(seed, tmp_path, monkeypatch):
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "PRE_COMMIT", "PRE_COMMIT_FROM_REF"):
        monkeypatch.delenv(name, raising=False)
    project, top = Project(random.Random(seed)), tmp_path / "repository"
    project.save(top, project.files)
    if project.base:
        # They are not the project's, which has its own.
        write_files(top, {".lintrules.toml": 'select = ["loop-variable"]'})
        project.save(top, {".lintrules.toml": 'fail-on = "warning"'})
    commit_all(top)
    root = top / project.base
    assert by_command(top) == []

    rule, files = project.fault()
    project.save(top, files)
    succeed(top, "git", "add", "--all")
    expected = by_command(top)
    assert [name for name, _ in expected] == [rule]

    changed = [str(root / name) for name, text in files.items() if text is not None]
    for folder in (top, root):
        assert by_command(folder) == expected
        assert by_extension(folder, rule, [], monkeypatch) == [True]
    for folder in (top, root, root / "roles" / "web", tmp_path):
        for path in (os.path.relpath(each, folder) for each in (root, root / project.playbook)):
            assert by_command(folder, path) == expected
            assert by_extension(folder, rule, [path], monkeypatch) == [True]
        if folder != tmp_path:
            assert by_command(folder, "--hook", "--", *changed) == expected
    if seed in WITH_REAL_ANSIBLE_LINT:
        status, matches = ansible_lint(top, "--profile", "min")
        assert (status, [match[0] for match in matches]) == (2, [rule])
