"""`--since` fails only on what an earlier revision does not have."""

import os
import shutil

import pytest
import yaml
from real_tools import commit_all, run, succeed
from scratch_projects import (
    REPOSITORY,
    TASKS_PATH,
    TEMPLATE,
    TEMPLATE_PATH,
    WRONG_GROUP,
    json_report,
    restarting_play,
    run_command,
    write_files,
)

import lintrules
from lintrules.report.formats import FORMATS

SITE = WRONG_GROUP["site.yml"]
LOST = "- name: Greet\n  ansible.builtin.template: {src: lost.j2, dest: /tmp/motd}\n"
WITH_A_NEW_FAULT = {TASKS_PATH: WRONG_GROUP[TASKS_PATH] + LOST}


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("committed"), WRONG_GROUP)
    commit_all(folder)
    return folder


@pytest.fixture
def project(committed, tmp_path, monkeypatch):
    for name in ("GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)
    return shutil.copytree(committed, tmp_path / "project")


def since(folder, *arguments, revision="HEAD"):
    """The new findings, and how many are set aside."""
    report = json_report(folder, "--since", revision, *arguments)
    assert report["summary"]["failed"] == bool(report["findings"])
    new = [f"{each['rule']} {each['line']}" for each in report["findings"]]
    return new, report["summary"]["since"]["set_aside"]


def refusal(folder, *arguments):
    outcome = run_command(folder, "check", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    return outcome.err


def test_a_moved_line_is_old(project):
    commit_all(write_files(project, {TEMPLATE_PATH: "a = 1\n\n" + TEMPLATE}))
    outcome = run_command(project, "check", "--since", "HEAD~")
    assert outcome.status == 0
    assert "No findings (not shown: 1 already in HEAD~)." in outcome.out


def test_a_fault_beside_an_old_one_of_its_rule_is_new(project):
    commit_all(write_files(project, WITH_A_NEW_FAULT))
    before = LOST.replace("Greet", "Warn").replace("lost", "gone")
    commit_all(write_files(project, {TASKS_PATH: before + WITH_A_NEW_FAULT[TASKS_PATH]}))
    assert since(project, revision="HEAD~") == (["missing-file 2"], 2)


def test_a_renamed_file_keeps_its_faults_and_a_copy_does_not(project):
    other = "roles/db/templates/other.j2"
    succeed(project, "git", "mv", TEMPLATE_PATH, other)
    tasks = WRONG_GROUP[TASKS_PATH].replace("db.conf.j2", "other.j2")
    commit_all(write_files(project, {TASKS_PATH: tasks}))
    assert since(project, revision="HEAD~") == ([], 1)
    write_files(project, {TEMPLATE_PATH: TEMPLATE, TASKS_PATH: tasks + WRONG_GROUP[TASKS_PATH]})
    assert since(project) == (["host-not-in-group 1"], 1)


def test_a_role_playbook_and_inventory_that_are_renamed_on_disk_only(project):
    commit_all(write_files(project, WITH_A_NEW_FAULT))
    for old, new in {"roles/db": "roles/sql", "site.yml": "all.yml", "hosts.ini": "a.ini"}.items():
        (project / old).rename(project / new)
    rewritten = {"roles/sql/templates/db.conf.j2": "a\nb\nc\nd\n" + TEMPLATE}
    write_files(project, {"all.yml": SITE.replace("- db", "- sql"), **rewritten})
    (project / "ansible.cfg").unlink()
    assert since(project, "all.yml", "-i", "a.ini") == ([], 2)
    assert since(project / "roles/sql") == ([], 2)


def test_a_warning_that_has_become_an_error_is_new(project):
    commit_all(write_files(project, {"web.yml": restarting_play()}))
    write_files(project, {"web.yml": restarting_play("serial: 1")})
    assert since(project) == (["restart-without-wait 7"], 1)


def test_a_project_in_a_folder_that_is_renamed(tmp_path):
    commit_all(write_files(tmp_path, {f"ops/{name}": text for name, text in WRONG_GROUP.items()}))
    assert since(tmp_path / "ops") == ([], 1)
    write_files((tmp_path / "ops").rename(tmp_path / "deploy"), WITH_A_NEW_FAULT)
    assert since(tmp_path / "deploy") == (["missing-file 7"], 1)
    assert since(tmp_path.parent, f"{tmp_path.name}/deploy") == (["missing-file 7"], 1)


def test_each_tree_has_its_own_links(project):
    (project / "roles").rename(project / "kept")
    (project / "roles").symlink_to("kept")
    write_files(project, {"next/db/tasks/main.yml": "- ansible.builtin.ping:\n"})
    commit_all(project)
    (project / "roles").unlink()
    (project / "kept").rename(project / "roles")
    assert since(project, "site.yml") == ([], 1)
    (project / "roles").rename(project / "kept")
    (project / "roles").symlink_to("next")
    commit_all(project)
    (project / "roles").unlink()
    (project / "roles").symlink_to("kept")
    assert since(project, "site.yml") == (["host-not-in-group 1"], 0)


def test_with_a_baseline(project):
    run_command(project, "check", "--write-baseline", "known.json")
    write_files(project, {".lintrules.toml": 'baseline = "known.json"', **WITH_A_NEW_FAULT})
    assert since(project) == (["missing-file 7"], 0)
    commit_all(project)
    assert since(project) == ([], 1)
    assert since(project, "--no-baseline") == ([], 2)


def test_ignored_files_and_the_inputs_of_a_job_are_in_both_trees(project):
    succeed(project, "git", "rm", "-r", "--cached", "roles", "hosts.ini", "ansible.cfg")
    succeed(project, "git", "commit", "-m", "Install the roles")
    (project / "ansible.cfg").unlink()
    write_files(project, {".gitignore": "roles/\n", "ci.toml": "", "ci.yml": "a: 1\n"})
    assert since(project, "-i", "hosts.ini", "-e", "@ci.yml", "--config", "ci.toml") == ([], 1)


def test_an_earlier_tree_that_cannot_be_checked(tmp_path):
    commit_all(write_files(tmp_path, {"README.md": "Soon\n"}))
    commit_all(write_files(tmp_path, {**WRONG_GROUP, ".lintrules.toml": "["}))
    (tmp_path / ".lintrules.toml").unlink()
    for revision, reason in {"HEAD~": "found nothing", "HEAD": ".lintrules.toml is not"}.items():
        outcome = run_command(tmp_path, "check", "--since", revision)
        assert outcome.status == 1
        assert f"is new, as {revision} could not be checked: {reason}" in outcome.out


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_holds_only_the_new(project, name):
    write_files(project, WITH_A_NEW_FAULT)
    outcome = run_command(project, "check", "--since=HEAD", "--format", name)
    assert (outcome.status, "lost.j2" in outcome.out, "db.conf.j2" in outcome.out) == (
        1,
        True,
        False,
    )
    assert "1 already in HEAD" in outcome.out + outcome.err or '"set_aside": 1' in outcome.out


def test_from_python(project):
    report = lintrules.check([write_files(project, WITH_A_NEW_FAULT)], since="HEAD")
    assert ([each.rule for each in report.findings], report.since.set_aside) == (
        ["missing-file"],
        1,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--since=mian"], "git knows no commit 'mian'"),
        (["--since=HEAD:site.yml"], "git knows no commit"),
        (["--since=^HEAD"], "git knows no commit"),
        (["--since="], "takes a commit, branch or tag"),
        (["--since=--output=written"], "takes a commit, branch or tag"),
        (["--since=HEAD", ".", ".."], ".. lies outside it"),
        (["--since=HEAD", ".."], "--since works only in a git repository"),
        (["--since=HEAD", "--hook"], "cannot be used with"),
        (["--since=HEAD", "--write-baseline=written"], "cannot be used with"),
    ],
)
def test_bad_input(project, arguments, message):
    assert message in refusal(project, *arguments)
    assert not (project / "written").exists()


def clone(project, *options):
    succeed(project, "git", "config", "uploadpack.allowFilter", "true")
    succeed(project.parent, "git", "clone", *options, project.as_uri(), "clone")
    return project.parent / "clone"


@pytest.mark.parametrize(
    ("option", "advice"), [("--depth=1", "fetch-depth: 0"), ("--filter=blob:none", "--refetch")]
)
def test_what_a_clone_lacks_is_not_fetched(project, option, advice):
    commit_all(write_files(project, WITH_A_NEW_FAULT))
    assert advice in refusal(clone(project, option), "--since", "HEAD~")


def test_git_runs_no_program_of_the_project(project):
    program = write_files(project, {"program": f"#!/bin/sh\ntouch {project}/ran\n"}) / "program"
    program.chmod(0o755)
    commit_all(write_files(project, {".gitattributes": "* filter=own diff=own\n"}))
    for key in ("core.fsmonitor", "filter.own.clean", "filter.own.smudge", "diff.own.textconv"):
        succeed(project, "git", "config", key, str(program))
    # With an index that is older than the files, git reads them to see if they have changed.
    os.utime(project / ".git/index", (1, 1))
    assert since(write_files(project, WITH_A_NEW_FAULT)) == (["missing-file 7"], 1)
    assert not (project / "ran").exists()
    run(project, "git", "status")
    assert (project / "ran").exists()


def base_for_the_action(checkout, **variables):
    steps = yaml.safe_load((REPOSITORY / "action.yml").read_bytes())["runs"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("id") == "base")
    output = write_files(checkout.parent, {"output": ""}) / "output"
    done = run(checkout, "bash", "-eo", "pipefail", "-c", script, GITHUB_OUTPUT=output, **variables)
    return done.returncode, output.read_text().removeprefix("commit=").strip()


def test_the_action_fetches_the_base_that_a_pull_request_was_merged_into(project):
    start = commit_all(project)
    proposed = commit_all(write_files(project, {"README.md": "Notes\n"}))
    succeed(project, "git", "reset", "--hard", start)
    base = commit_all(write_files(project, WITH_A_NEW_FAULT))
    succeed(project, "git", "merge", "--no-edit", proposed)
    checkout, event = clone(project, "--depth=1"), {"BASE": start, "PROPOSED": proposed}

    assert base_for_the_action(checkout, ONLY_NEW="false", **event) == (0, "")
    assert base_for_the_action(checkout, ONLY_NEW="true", BASE="", PROPOSED="") == (0, "")
    assert base_for_the_action(checkout, ONLY_NEW="$(touch ran)", **event) == (2, "")
    assert not (checkout / "ran").exists()
    assert base_for_the_action(checkout, ONLY_NEW="true", BASE=start, PROPOSED=base) == (0, start)
    assert base_for_the_action(checkout, ONLY_NEW="true", **event) == (0, base)
    assert since(checkout, revision=base) == ([], 2)
