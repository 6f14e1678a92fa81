"""A note is shown on request, and fails a check only on request."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from real_tools import commit_all, succeed
from scratch_projects import WRONG_GROUP, json_report, restarting_play, run_command, write_files

import lintrules
from lintrules.analysis import Analysis
from lintrules.cli.commit import Change
from lintrules.configuration.loader import Configurations
from lintrules.findings.finding import Finding
from lintrules.report.sifting import sift
from lintrules.rules.registry import RULES
from lintrules.secrecy.screen import Screen
from lintrules.syntax.position import Position

RULE = "restart-without-wait"
AS_NOTE = f'[levels]\n{RULE} = "note"\nstring-boolean = "note"\n'
SETTINGS = ".lintrules.toml"
SWITCH = "- hosts: all\n  vars: {up: 'no'}\n  tasks:\n    - command: id\n      when: up\n"


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path, {"web.yml": restarting_play(), SETTINGS: AS_NOTE})


def check(project, *arguments):
    return run_command(project, "check", *arguments)


def levels(project, *arguments):
    report = json_report(project, *arguments)
    return [each["level"] for each in report["findings"] + report["notes"]]


@pytest.mark.parametrize("name", ["text", "concise"])
@pytest.mark.parametrize(
    ("options", "status", "is_shown"),
    [([], 0, False), (["-v"], 0, True), (["--fail-on", "note"], 1, True)],
)
def test_a_note_is_always_counted_and_shown_on_request(project, name, options, status, is_shown):
    outcome = check(project, "--format", name, *options)
    said = outcome.out + outcome.err
    assert (outcome.status, f"note[{RULE}]" in outcome.out) == (status, is_shown)
    assert said.endswith("Found 1 note.\n")
    assert ("Add -v to see 1 note." in said) != is_shown


def test_the_summary_counts_the_gravest_first(project):
    settings = '[levels]\nstring-boolean = "note"\n'
    write_files(project, {**WRONG_GROUP, "switch.yml": SWITCH, SETTINGS: settings})
    assert check(project).out.endswith("Found 1 error, 1 warning and 1 note.\n")


@pytest.mark.parametrize(
    ("fail_on", "statuses"),
    [("note", [1, 1, 1]), ("warning", [1, 1, 0]), ("error", [1, 0, 0]), ("never", [0, 0, 0])],
)
def test_fail_on_is_the_lowest_level_that_fails(project, fail_on, statuses):
    for level, status in zip(("error", "warning", "note"), statuses, strict=True):
        write_files(project, {SETTINGS: f'fail-on = "{fail_on}"\n[levels]\n{RULE} = "{level}"'})
        assert check(project).status == status


def test_json_lists_a_note_apart_in_the_form_of_a_finding(project):
    with_note = json_report(project)
    (project / SETTINGS).unlink()
    without = json_report(project)
    assert with_note["findings"] == without["notes"] == []
    assert with_note["notes"] == [without["findings"][0] | {"level": "note"}]


def test_other_formats_use_their_lowest_level(project):
    sarif, github, gitlab, junit = (
        check(project, "--format", name) for name in ("sarif", "github", "gitlab", "junit")
    )
    assert [each["level"] for each in json.loads(sarif.out)["runs"][0]["results"]] == ["note"]
    assert github.out.startswith("::notice file=")
    assert "Add -v" not in github.err
    assert [each["severity"] for each in json.loads(gitlab.out)] == ["info"]
    suite = ElementTree.fromstring(junit.out)[0]
    assert (suite.get("failures"), suite.get("skipped"), suite[0][0].tag) == ("0", "1", "skipped")


def test_python_gets_the_notes_apart(project):
    report = lintrules.check(project)
    assert (report.findings, [each.rule for each in report.notes]) == ([], [RULE])
    assert not report.failed


def test_the_warn_list_does_not_raise_a_note(project):
    write_files(project, {".ansible-lint": f"warn_list: [{RULE}]\n"})
    assert levels(project) == ["note"]


def test_a_noqa_that_silences_a_note_is_used(project):
    write_files(project, {"web.yml": restarting_play().replace("nginx", f"nginx  # noqa: {RULE}")})
    report = json_report(project)
    assert report["notes"] == report["summary"]["unused_noqa"] == []
    assert report["summary"]["suppressed"] == 1


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [("", AS_NOTE, []), (AS_NOTE, AS_NOTE, []), (AS_NOTE, "", ["warning"])],
    ids=["milder", "same", "graver"],
)
def test_a_baseline_covers_all_but_a_note_that_got_graver(project, before, after, new):
    write_files(project, {SETTINGS: before})
    check(project, "--write-baseline", "known.json")
    write_files(project, {SETTINGS: after})
    assert levels(project, "--baseline", "known.json", "--fail-on", "note") == new
    summary = json_report(project, "--baseline", "known.json")["summary"]
    assert len(summary["stale_baseline_entries"]) == len(new)


@pytest.mark.parametrize("strict", ["a", "b"])
def test_one_projects_note_does_not_hide_anothers_warning(tmp_path, strict):
    files = {"shared/restart.yml": "- service: {name: nginx, state: restarted}\n"}
    for name in "ab":
        play = "- {hosts: all, become: true, tasks: [import_tasks: ../shared/restart.yml]}\n"
        files |= {f"{name}/site.yml": play, f"{name}/{SETTINGS}": "" if name == strict else AS_NOTE}
    assert levels(write_files(tmp_path, files), "a", "b") == ["warning"]


@pytest.mark.parametrize(
    ("options", "is_fixed"), [([], False), (["-v"], True), (["--fail-on", "note"], True)]
)
def test_only_a_note_that_is_shown_is_fixed(project, options, is_fixed):
    write_files(project, {"web.yml": SWITCH})
    assert bool(json_report(project, *options)["notes"][0]["fix"]) == is_fixed
    check(project, "--fix", *options)
    assert ("up | bool" in (project / "web.yml").read_text()) == is_fixed


def test_the_offer_of_a_notes_fix_names_the_option_that_it_needs(project):
    write_files(project, {"web.yml": SWITCH})
    assert "1 fix on offer: see --diff -v." in check(project, "-v").out


def test_the_hook_checks_no_earlier_tree_for_a_note(project, monkeypatch):
    commit_all(project)
    succeed(write_files(project, {"README.md": "Notes\n"}), "git", "add", "README.md")
    with monkeypatch.context() as patch:
        patch.delattr(Change, "before")
        assert check(project, "--hook", "README.md").status == 0
    report = json_report(project, "--hook", "--fail-on", "note", "README.md")
    assert (report["summary"]["failed"], report["summary"]["untouched"]) == (False, 1)


def test_a_note_explains_a_failure_in_a_log(project, monkeypatch):
    # Triage does not apply `levels`, so the rule itself must give the note.
    rule = RULES["host-not-in-group"]

    def as_notes(trace):
        return (replace(each, level="note") for each in rule.check(trace))

    monkeypatch.setitem(RULES, rule.id, replace(rule, check=as_notes))
    result = json.dumps({"msg": "ValueError: 'db2' is not in list"})
    log = f"TASK [db : Write the settings] ***\nfatal: [db2]: FAILED! => {result}\n"
    write_files(project, {**WRONG_GROUP, "run.log": log})
    said = run_command(project, "triage", "run.log", ".").out
    assert "note[host-not-in-group]" in said
    assert "1 traced to a finding" in said


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        (["error"], ["note"], []),
        (["note"], ["note"], []),
        (["note"], ["warning"], ["warning"]),
        (["warning"], ["note", "warning"], ["note"]),
    ],
)
def test_an_entry_goes_by_the_level_that_the_rule_gave(tmp_path, before, after, new):
    path = str(write_files(tmp_path, {"twins.yml": "- ping:\n- ping:\n"}) / "twins.yml")

    def sifted(given, baseline=()):
        found = [Finding(RULE, level, Position(path, n), "") for n, level in enumerate(given, 1)]
        configurations = Configurations()
        return sift(Analysis(Screen(configurations.disk), found), [path], configurations, baseline)

    assert [each.level for each in sifted(after, sifted(before).entries).kept] == new
