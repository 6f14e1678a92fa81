"""The hook judges the tree that will be committed."""

import pytest
from real_tools import commit_all, succeed
from scratch_projects import json_report, run_command, write_files

SITE = """\
- hosts: web
  roles: [vendor.proxy]
- hosts: web
  tasks:
    - template: src=motd.j2 dest=/tmp/motd
"""
PROJECT = {
    "site.yml": SITE,
    "templates/motd.j2": "Welcome\n",
    "shout.yml": "- {hosts: web, tasks: [debug: {msg: '{{ 1 | shout }}'}]}\n",
    "filter_plugins/own.py": "class FilterModule:\n def filters(self):\n  return {'shout': str}\n",
    "requirements.yml": "- vendor.proxy\n- vendor.other\n",
    "inventory/production.yml": "web:\n  hosts:\n    web1:\n",
    "README.md": "Notes\n",
}
NAMES_NEW = {"site.yml": SITE.replace("motd.j2", "new.j2")}


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "PRE_COMMIT", "PRE_COMMIT_FROM_REF"):
        monkeypatch.delenv(name, raising=False)
    commit_all(write_files(tmp_path, PROJECT))
    return tmp_path


def stage(project, files):
    """None deletes a file. Gives the names that pre-commit would pass."""
    written = {name: text for name, text in files.items() if text is not None}
    write_files(project, written)
    for name in files.keys() - written.keys():
        (project / name).unlink()
    succeed(project, "git", "add", "--all", *files)
    return list(written)


def refused_for(project, names):
    return [each["rule"] for each in json_report(project, "--hook", "--", *names)["findings"]]


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"filter_plugins/own.py": None}, "template-error"),
        (
            {
                "filter_plugins/own.py": PROJECT["filter_plugins/own.py"].replace(
                    "'shout'", "'yell'"
                )
                + "# shout"
            },
            "template-error",
        ),
        ({"requirements.yml": "- vendor.other\n"}, "missing-file"),
        ({"inventory/production.yml": "web:\n  hosts:\n    web1:\n   web2:\n"}, "unreadable-file"),
        ({"ansible.cfg": "forks = 5\n"}, "unreadable-file"),
        ({"templates/motd.j2": None}, "missing-file"),
    ],
)
def test_a_change_that_breaks_a_run(project, files, rule):
    assert refused_for(project, stage(project, files)) == [rule]


@pytest.mark.parametrize("variables", [{}, {"PRE_COMMIT": "1"}])
def test_a_template_that_is_not_in_git(project, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    names = stage(project, NAMES_NEW)
    write_files(project, {"templates/new.j2": "Hello\n"})
    assert refused_for(project, names) == ["missing-file"]
    assert refused_for(project, names + stage(project, {"templates/new.j2": "Hello\n"})) == []


def test_a_file_that_leaves_git_but_not_the_disk(project):
    succeed(project, "git", "rm", "--cached", "templates/motd.j2")
    assert refused_for(project, []) == ["missing-file"]


@pytest.mark.parametrize(
    "unstaged", [{"site.yml": SITE}, {".lintrules.toml": 'ignore = ["missing-file"]'}]
)
def test_what_is_not_staged_cures_nothing(project, unstaged):
    names = stage(project, NAMES_NEW)
    assert refused_for(write_files(project, unstaged), names) == ["missing-file"]


def test_what_is_not_staged_breaks_nothing(project):
    names = stage(project, {"templates/motd.j2": "Hello\n"})
    write_files(project, {**NAMES_NEW, "draft.yml": "- hosts:\n  tasks: []\n"})
    assert refused_for(project, names) == []


def test_a_named_file_that_git_does_not_know_is_checked_as_it_lies(project):
    write_files(project, {"draft.yml": NAMES_NEW["site.yml"]})
    assert refused_for(project, ["draft.yml"]) == ["missing-file"]


def test_an_old_fault_stops_only_a_commit_that_touches_its_run(project):
    commit_all(write_files(project, NAMES_NEW))
    outcome = run_command(project, "check", "--hook", *stage(project, {"README.md": "More\n"}))
    assert outcome.status == 0
    assert "1 older, in runs that this commit does not touch" in outcome.out
    assert refused_for(project, stage(project, {"filter_plugins/own.py": None})) == [
        "template-error"
    ]
    touching = stage(project, {"site.yml": "---\n" + NAMES_NEW["site.yml"]})
    assert refused_for(project, touching) == ["template-error", "missing-file"]


def test_outside_git(tmp_path):
    outcome = run_command(write_files(tmp_path, PROJECT), "check", "--hook", "site.yml")
    assert outcome.status == 2
    assert "works only in a git repository" in outcome.err
