import json
import shutil

import pytest
from scratch_projects import (
    TASKS_PATH,
    TEMPLATE,
    TEMPLATE_PATH,
    WRONG_GROUP,
    json_report,
    restarting_play,
    run_command,
    write_files,
)

BASELINE = "ci/baseline.json"


@pytest.fixture
def project(tmp_path):
    folder = write_files(tmp_path / "project", {**WRONG_GROUP, "web.yml": restarting_play()})
    assert run_command(folder, "check", "--write-baseline", BASELINE).status == 0
    return folder


def against_baseline(project, *arguments):
    report = json_report(project, "--baseline", BASELINE, *arguments)
    new = [(finding["path"], finding["line"]) for finding in report["findings"]]
    return new, [entry["path"] for entry in report["summary"]["stale_baseline_entries"]]


def recorded(project):
    return json.loads((project / BASELINE).read_text())


def test_recorded_findings_pass_and_are_counted(project):
    outcome = run_command(project, "check", "--baseline", BASELINE)
    assert outcome.status == 0
    assert "2 in the baseline" in outcome.out


def test_the_file_is_versioned_sorted_and_free_of_this_machine(project):
    document = recorded(project)
    assert document["version"] == 2
    assert [entry["path"] for entry in document["findings"]] == [
        f"../{TEMPLATE_PATH}",
        "../web.yml",
    ]
    assert str(project) not in json.dumps(document)


def test_it_survives_moved_lines_and_a_moved_checkout(project):
    before = recorded(project)
    moved = shutil.move(project, project.with_name("elsewhere"))
    write_files(
        moved, {TEMPLATE_PATH: f"a = 1\r\n\r\n  {TEMPLATE}", "web.yml": "---\n" + restarting_play()}
    )
    assert against_baseline(moved) == ([], [])
    run_command(moved, "check", "--write-baseline", BASELINE)
    assert recorded(moved) == before


def test_it_survives_a_renamed_task(project):
    write_files(project, {TASKS_PATH: WRONG_GROUP[TASKS_PATH].replace("Write", "Render")})
    assert against_baseline(project) == ([], [])


def test_a_new_finding_beside_a_known_one_is_the_one_shown(project):
    write_files(project, {TEMPLATE_PATH: TEMPLATE.replace("id", "rank") + TEMPLATE})
    assert against_baseline(project) == ([(TEMPLATE_PATH, 1)], [])


def test_an_entry_excuses_only_one_copy(project):
    write_files(project, {TEMPLATE_PATH: TEMPLATE * 2})
    assert against_baseline(project) == ([(TEMPLATE_PATH, 2)], [])


def test_a_warning_that_becomes_an_error_is_new(project):
    write_files(project, {"web.yml": restarting_play("serial: 1")})
    new, _ = against_baseline(project)
    assert [path for path, _ in new] == ["web.yml"]


def test_an_entry_that_no_longer_applies_is_reported(project):
    write_files(project, {TEMPLATE_PATH: "id = 1\n"})
    assert against_baseline(project) == ([], [TEMPLATE_PATH])
    assert against_baseline(project, "site.yml") == ([], [TEMPLATE_PATH])
    outcome = run_command(project, "check", "--baseline", BASELINE)
    assert outcome.status == 0
    assert f"{TEMPLATE_PATH}: host-not-in-group" in outcome.out


@pytest.mark.parametrize("part", [["web.yml"], ["--select", "restart-without-wait"]])
def test_a_partial_check_neither_condemns_nor_drops_other_entries(project, part):
    assert against_baseline(project, *part) == ([], [])
    before = recorded(project)
    run_command(project, "check", *part, "--write-baseline", BASELINE)
    assert recorded(project) == before


def test_the_settings_name_the_baseline(project):
    write_files(project, {".lintrules.toml": f'baseline = "{BASELINE}"'})
    assert run_command(project / "roles", "check", "..").status == 0
    assert run_command(project, "check", "--no-baseline").status == 1
    run_command(project, "check", "--write-baseline", BASELINE)
    assert len(recorded(project)["findings"]) == 2


def test_a_failed_write_leaves_the_old_file(project, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    before = recorded(project)
    write_files(project, {TEMPLATE_PATH: "id = 1\n"})
    monkeypatch.setattr("os.fsync", disk_full)
    outcome = run_command(project, "check", "--write-baseline", BASELINE)
    assert (outcome.status, recorded(project)) == (2, before)
    assert "No space left" in outcome.err
    assert list((project / "ci").iterdir()) == [project / BASELINE]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("<<<<<<< HEAD\n", "is not a lintrules baseline"),
        ("[]", "is not a lintrules baseline"),
        ('{"version": 3}', "upgrade lintrules"),
        ('{"version": 1, "findings": [{"path": 3}]}', "entry 1 needs a string"),
    ],
)
@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_another_kind_of_file_is_refused_and_kept(project, option, text, complaint):
    outcome = run_command(write_files(project, {BASELINE: text}), "check", option, BASELINE)
    assert outcome.status == 2
    assert complaint in outcome.err
    assert (project / BASELINE).read_text() == text


def test_a_missing_baseline_is_an_error(project):
    outcome = run_command(project, "check", "--baseline", "absent.json")
    assert outcome.status == 2
    assert "--write-baseline" in outcome.err
