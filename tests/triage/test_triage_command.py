"""`lintrules triage`, from a log to a rule and a line."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from scratch_projects import SAMPLE_RULES, SAMPLES, json_report, run_command, write_files

from lintrules.findings.finding import TaskSpan
from lintrules.syntax.position import Position
from lintrules.triage.failure import LoggedTask, Origin
from lintrules.triage.tasks import best_tasks

LOGS = Path(__file__).parent / "logs"
# No task fails in the other sample's run.
FAILING = [rule for rule in SAMPLE_RULES if rule != "restart-without-wait"]


def failures(folder, *arguments):
    outcome = run_command(folder, "triage", "--format", "json", *map(str, arguments))
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)["failures"]


def write_log(folder, task, message, after=""):
    text = f"TASK [{task}] ***\nfatal: [a]: FAILED! => {json.dumps({'msg': message})}\n{after}"
    return write_files(folder, {"run.log": text}) / "run.log"


@pytest.mark.parametrize("rule", FAILING)
def test_a_samples_real_log_leads_to_its_finding(rule):
    project = SAMPLES / rule / "broken"
    [finding] = json_report(project)["findings"]
    [failure] = failures(project, LOGS / f"{rule}.log", ".")
    assert [failure[key] for key in ("rule", "path", "line")] == [
        finding[key] for key in ("rule", "path", "line")
    ]


@pytest.mark.parametrize(
    ("message", "after", "rule"),
    [
        ("ValueError: u'a' is not in list", "", "host-not-in-group"),
        ("Unsupported parameters for (file) module: pth.", "", "unknown-argument"),
        ("value of state must be one of: absent, present, got: x", "", "unknown-argument"),
        ("Cannot resolve 'pnig' to an action or module.", "", "unknown-module"),
        ("/bin/sh: 1: source: not found", "", "shell-syntax"),
        ("tomllib.TOMLDecodeError: Invalid value", "", "broken-render"),
        ("Destination /etc/app not writable", "", "become-unwritable-dest"),
        ("Destination /etc/app not writable", "...ignoring", "become-unwritable-dest"),
        ("mv: cannot stat '/tmp/a': No such file or directory", "", "template-then-mv"),
        ("Unable to establish connection to http://api:5000/", "", "dependency-not-ready"),
        ("Job for a.service failed because it timed out", "...ignoring", "masked-failure"),
        ("Job for a.service failed because it timed out", "", None),
        ("Host key verification failed.", "", "host-key-checking"),
        ("No space left on device", "", None),
    ],
)
def test_a_log_alone_gives_a_likely_cause_and_no_place(tmp_path, message, after, rule):
    [failure] = failures(tmp_path, write_log(tmp_path, "Step", message, after))
    assert (failure["task"], failure["hosts"], failure["rule"]) == ("Step", ["a"], rule)
    assert (failure["path"], failure["line"], failure["confirmed"]) == (None, None, False)
    said = f"likely cause: {rule}" if rule else "no rule explains"
    assert said in run_command(tmp_path, "triage", "run.log").out


def test_an_option_may_stand_between_the_log_and_the_project():
    project, log = SAMPLES / "host-not-in-group" / "broken", LOGS / "host-not-in-group.log"
    [failure] = failures(project, log, "-i", "hosts.ini", "site.yml")
    assert failure["confirmed"]


def test_the_finding_is_printed_with_its_causes():
    project = SAMPLES / "template-then-mv" / "broken"
    text = run_command(project, "triage", str(LOGS / "template-then-mv.log"), ".").out
    assert "= cause: template-then-mv at roles/store/tasks/main.yml" in text
    assert "ansible_connection=local" in text


def test_a_finding_that_does_not_fit_the_message_is_not_the_cause(tmp_path):
    log = write_log(tmp_path, "billing : Write the billing settings", "No space left on device")
    project = SAMPLES / "become-unwritable-dest" / "broken"
    [failure] = failures(project, log, ".")
    assert (failure["rule"], failure["path"], failure["line"]) == (
        None,
        "roles/billing/tasks/main.yml",
        2,
    )
    text = run_command(project, "triage", str(log), ".").out
    assert "also on this task: become-unwritable-dest" in text


def test_a_finding_on_the_task_outranks_a_weak_message(tmp_path):
    log = write_log(tmp_path, "failover : Write the failover settings", "'x' is undefined")
    [failure] = failures(SAMPLES / "host-not-in-group" / "broken", log, ".")
    assert (failure["rule"], failure["confirmed"]) == ("host-not-in-group", False)


def test_a_project_without_the_finding_leaves_the_cause_likely():
    rule = "become-unwritable-dest"
    [failure] = failures(SAMPLES / rule / "fixed", LOGS / f"{rule}.log", ".")
    assert (failure["rule"], failure["confirmed"]) == (rule, False)


def test_a_run_with_no_failure():
    outcome = run_command(LOGS, "triage", "restart-without-wait.log")
    assert (outcome.status, outcome.out) == (0, "No failures in the log.\n")


def test_standard_input_with_a_byte_order_mark_and_stray_bytes():
    log = b"\xef\xbb\xbf" + (LOGS / "host-not-in-group.log").read_bytes() + b"\xff\xfe\n"
    command = [sys.executable, "-m", "lintrules", "triage", "-"]
    run = subprocess.run(command, input=log, capture_output=True, check=True)
    assert b"likely cause: host-not-in-group" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.log"], "cannot read absent.log"),
        (["."], "Is a directory"),
        (["run.log", "absent.yml"], "absent.yml"),
        (["run.log", "-i", "hosts"], "name it after the log"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, arguments, cause):
    write_log(tmp_path, "Step", "no")
    outcome = run_command(tmp_path, "triage", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


@pytest.mark.parametrize("form", ["text", "json"])
def test_the_log_cannot_control_the_terminal_or_leak_a_password(tmp_path, form):
    write_log(tmp_path, "Step \x07", "\x1b[2J password=hunter2")
    text = run_command(tmp_path, "triage", "run.log", "--format", form).out
    assert "[2J password=********" in text
    assert not {"\x1b", "\x07"} & set(text)


TASKS = [
    TaskSpan(Position("/p/roles/a/tasks/main.yml", 1), 3, "Copy", "a"),
    TaskSpan(Position("/p/roles/b/tasks/main.yml", 1), 3, "Copy", "b"),
    TaskSpan(Position("/p/roles/b/tasks/more.yml", 1), 3, "Copy", "b"),
    TaskSpan(Position("/p/site.yml", 5), 7, "Start {{ name }} now"),
    TaskSpan(Position("/p/site.yml", 8), 9, "template"),
    TaskSpan(Position("/p/site.yml", 10), 12, "{{ title }}"),
]


@pytest.mark.parametrize(
    ("logged", "origin", "indexes"),
    [
        (LoggedTask("Copy", "a"), None, [0]),
        (LoggedTask("Copy", "acme.web.a"), None, [0]),
        (LoggedTask("Copy", "b"), None, [1, 2]),
        (LoggedTask("Copy", "b"), Origin("/ci/roles/b/tasks/more.yml", 1), [2]),
        (LoggedTask("Copy", "c"), None, []),
        (LoggedTask("Start the shop now"), None, [3]),
        (LoggedTask("ansible.builtin.template"), None, [4]),
        (LoggedTask("template src=a dest=b"), None, [4]),
        (LoggedTask("Anything"), None, []),
        (LoggedTask("Anything"), Origin("/ci/site.yml", 10), [5]),
        (None, Origin("/ci/roles/a/tasks/main.yml", 2), [0]),
    ],
)
def test_a_header_is_matched_to_its_tasks(logged, origin, indexes):
    assert best_tasks(TASKS, logged, origin) == [TASKS[index] for index in indexes]
