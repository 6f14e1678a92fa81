import os
import pty
import signal
import subprocess
import sys
import threading

import pytest
from scratch_projects import (
    SAMPLE_RULES,
    SAMPLES,
    TASKS_PATH,
    TEMPLATE_PATH,
    WRONG_GROUP,
    json_report,
    restarting_play,
    rules_found,
    run_command,
    write_files,
)

import lintrules
from lintrules.cli import progress
from lintrules.report.formats import FORMATS
from lintrules.rules.registry import RULES

COMMAND = [sys.executable, "-m", "lintrules"]


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path, {**WRONG_GROUP, "web.yml": restarting_play()})


@pytest.mark.parametrize("rule", SAMPLE_RULES)
def test_a_broken_sample_fails_and_its_fixed_form_passes(rule):
    assert rule in rules_found(SAMPLES / rule / "broken")
    assert run_command(SAMPLES / rule / "fixed", "check").status == 0


@pytest.mark.parametrize(
    ("playbook", "fail_on", "status"),
    [
        ("web.yml", "warning", 1),
        ("web.yml", "error", 0),
        ("site.yml", "error", 1),
        ("site.yml", "never", 0),
    ],
)
def test_fail_on_decides_the_status_and_hides_nothing(project, playbook, fail_on, status):
    outcome = run_command(project, "check", playbook, "--fail-on", fail_on)
    assert outcome.status == status
    assert "Found 1 " in outcome.out


def test_json_has_the_documented_keys(project):
    report = json_report(project, "site.yml")
    (finding,) = report["findings"]
    expected = {"rule": "host-not-in-group", "level": "error", "path": TEMPLATE_PATH, "line": 1}
    assert expected.items() <= finding.items()
    assert finding["hosts"] == ["db2"]
    assert finding["task"]["path"] == TASKS_PATH
    summary = report["summary"]
    assert (summary["tasks"], summary["tasks_followed"]) == (1, 1)
    assert summary["inventories"] == ["hosts.ini"]


def test_inventory_and_extra_variables_reach_the_walk(project):
    write_files(
        project,
        {
            "one/hosts": "[primary]\ndb1\n",
            "site.yml": "- hosts: '{{ to }}'\n  become: true\n  roles: [db]\n",
        },
    )
    assert rules_found(project, "site.yml", "-e", "to=all") == ["host-not-in-group"]
    assert rules_found(project, "site.yml", "-e", "to=primary") == []
    assert rules_found(project, "site.yml", "-e", "to=all", "-i", "one/hosts") == []


def test_select_and_ignore(project):
    assert rules_found(project, "--select", "restart-without-wait") == ["restart-without-wait"]
    outcome = run_command(project, "check", "--ignore", "restart-without-wait,host-not-in-group")
    assert outcome.status == 0
    assert "2 ignored" in outcome.out


def test_selecting_a_rule_still_reports_a_file_that_was_not_read(project):
    write_files(project, {TASKS_PATH: "- name: [\n"})
    assert rules_found(project, "--select", "host-not-in-group") == ["unreadable-file"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "absent.yml"], "absent.yml"),
        (["check", "-i", "absent.ini"], "absent.ini"),
        (["check", "--config", "absent.toml"], "absent.toml"),
        (["check", "--select", "template-then-move"], "did you mean 'template-then-mv'?"),
        (["check", "--output-file", "roles"], "cannot write roles"),
        (["check", "--output-file", "site.yml"], "would overwrite site.yml"),
        (["check", "--write-baseline", "b.json", "--format", "sarif"], "gives no report"),
        (["explain", "restart"], "did you mean 'restart-without-wait'?"),
        (["trace", "absent.yml"], "absent.yml"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(project, arguments, cause):
    outcome = run_command(project, *arguments)
    assert outcome.status == 2
    assert cause in outcome.err
    assert "internal error" not in outcome.err
    assert (project / "site.yml").read_text() == WRONG_GROUP["site.yml"]


def test_nothing_to_check_is_no_pass(tmp_path):
    assert run_command(tmp_path, "check").status == 2


def test_absent_roles_are_named_with_the_folders_searched(tmp_path):
    names = [f"absent_{number}" for number in range(12)]
    write_files(tmp_path, {"play.yml": f"- hosts: all\n  roles: {names}\n"})
    out = run_command(tmp_path, "check", "play.yml").out
    assert all(name in out for name in names)
    assert "roles" in out.partition("absent_0")[2].partition("\n")[0]


@pytest.mark.parametrize("name", FORMATS)
def test_output_file_gets_the_report_and_the_terminal_gets_text(project, name):
    printed = run_command(project, "check", "--format", name)
    outcome = run_command(project, "check", "--format", name, "--output-file", "out/report")
    assert (project / "out/report").read_text() == printed.out
    assert outcome.out == run_command(project, "check").out
    assert outcome.status == printed.status == 1


def test_rules_lists_every_rule(tmp_path):
    lines = run_command(tmp_path, "rules").out.splitlines()
    assert [line.split()[0] for line in lines] == sorted(RULES)


@pytest.mark.parametrize("rule", RULES)
def test_explain_shows_both_examples(tmp_path, rule):
    out = run_command(tmp_path, "explain", rule).out
    assert out.startswith(f"{rule}: {RULES[rule].summary}\n")
    assert "\nBad:\n\n    -- " in out
    assert "\nGood:\n\n    -- " in out


def test_trace_prints_the_steps_as_text(project):
    tasks = WRONG_GROUP[TASKS_PATH].replace("Write the settings", '"Write \\e[2J"')
    outcome = run_command(write_files(project, {TASKS_PATH: tasks}), "trace", "site.yml")
    assert outcome.status == 0
    assert "Write \\x1b[2J" in outcome.out
    assert "/etc/db.conf" in outcome.out


def test_check_is_callable_from_python(project):
    report = lintrules.check([project / "site.yml"])
    assert [finding.rule for finding in report.findings] == ["host-not-in-group"]
    assert report.failed
    with pytest.raises(lintrules.CannotCheck):
        lintrules.check([project / "absent.yml"])


def test_a_bug_exits_2_without_a_traceback(project, monkeypatch):
    monkeypatch.delenv("LINTRULES_TRACEBACK", raising=False)
    monkeypatch.setattr("lintrules.api.analyse", lambda *_, **__: 1 / 0)
    outcome = run_command(project, "check")
    assert outcome.status == 2
    assert "internal error: ZeroDivisionError" in outcome.err


def test_ctrl_c_ends_quietly(project, monkeypatch):
    monkeypatch.setattr(
        "lintrules.api.analyse", lambda *_, **__: signal.raise_signal(signal.SIGINT)
    )
    # A job in the background starts with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert run_command(project, "check") == (130, "", "")
    finally:
        signal.signal(signal.SIGINT, previous)


def test_a_closed_pipe_ends_quietly(project):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check"], cwd=project, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(project, no_color, coloured):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run([*COMMAND, "check", "site.yml"], cwd=project, stdout=terminal, env=environment)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"error[host-not-in-group]" in shown
    assert (b"\x1b[" in shown) == coloured


def test_output_survives_an_ascii_terminal(project):
    write_files(project, {TEMPLATE_PATH: "größe " + WRONG_GROUP[TEMPLATE_PATH]})
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "check"], cwd=project, capture_output=True, env=environment)
    assert done.returncode == 1
    assert rb"gr\xf6\xdfe" in done.stdout


def test_a_long_check_says_where_it_is(monkeypatch):
    told = threading.Event()
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LOG_LINES", 0.01)
    expected = "lintrules: checking site.yml (2 of 5 done)"
    monkeypatch.setattr(progress, "tell", lambda line: line == expected and told.set())
    monkeypatch.setattr(progress, "is_terminal", lambda stream: False)
    with progress.Progress() as shown:
        shown.update("site.yml", 2, 5)
        assert told.wait(60)
