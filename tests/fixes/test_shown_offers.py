"""No report shows a fix that `--fix` would refuse."""

import json
import os

import pytest
from plays import each, play, project
from projects import write
from scratch_projects import run_command

from lintrules import api
from lintrules.fixes import offers

GOOD = project(play("command: id ;; when: wanted"), "a wanted=yes")
REFUSED = {
    "the file is an installed one": project(
        play("import_tasks: lib/t.yml"),
        "a wanted=yes",
        lib__t_yml="- {command: id, when: wanted}",
        lib__MANIFEST_json="{}",
    ),
    "the text is not written out": project(
        play("copy: src={{ item }}.txt dest=/etc/x ;; loop: [mo_td]"), files__motd_txt="x"
    ),
    "a new finding would appear": project(
        play("include_tasks: set_up.yml"), setup_yml="- copy: src=absent dest=/etc/x"
    ),
}


def check(folder, *arguments):
    return run_command(folder, "check", "-i", "hosts", *arguments)


def shown(folder):
    """Whether the summary, JSON and SARIF each show a fix."""
    findings = json.loads(check(folder, "--format", "json").out)["findings"]
    [run] = json.loads(check(folder, "--format", "sarif").out)["runs"]
    assert findings
    return [
        "on offer" in check(folder).out,
        any(finding["fix"] for finding in findings),
        any("fixes" in result for result in run["results"]),
    ]


@pytest.fixture
def checks(monkeypatch):
    """One entry for each walk of the project."""
    calls, analyse = [], api.analyse
    monkeypatch.setattr(api, "analyse", lambda *a, **k: calls.append(a) or analyse(*a, **k))
    return calls


def test_a_fix_that_holds_is_shown(tmp_path):
    write(tmp_path, GOOD)
    assert shown(tmp_path) == [True] * 3


@each("text", REFUSED)
def test_a_refused_fix_is_not_shown(tmp_path, text):
    write(tmp_path, text)
    assert shown(tmp_path) == [False] * 3
    assert "would try" not in check(tmp_path, "--fix").err
    outcome = check(tmp_path, "--fix", "--unsafe-fixes")
    assert (outcome.err[:5], "on offer" in outcome.out) == ("Left ", False)


def test_a_fix_in_a_folder_that_cannot_be_written_is_not_shown(tmp_path, monkeypatch):
    write(tmp_path, GOOD)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert shown(tmp_path) == [False] * 3


def test_a_large_project_is_walked_once_and_promises_nothing(tmp_path, monkeypatch, checks):
    write(tmp_path, GOOD)
    monkeypatch.setattr(offers, "QUICK_TASKS", 0)
    out = check(tmp_path).out
    assert (len(checks), "on offer" in out, "--diff tries them" in out) == (1, False, True)
    assert (shown(tmp_path), len(checks)) == ([False, True, True], 4)


def test_a_fix_that_cannot_be_written_costs_no_second_walk(tmp_path, checks):
    write(tmp_path, REFUSED["the text is not written out"])
    check(tmp_path, "--format", "json")
    assert len(checks) == 1
