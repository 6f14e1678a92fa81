"""Real logs of one run of callbacks/site.yml, whose first task is ignored and whose last fails."""

import json
from pathlib import Path

import pytest
from scratch_projects import run_command, write_files

RUN = Path(__file__).parent / "callbacks"
BOTH = ["web1", "web2"]
JSON_LOG = (RUN / "json.log").read_text()
JSON_FORMS = {
    "json": JSON_LOG,
    "jsonl": (RUN / "jsonl.log").read_text(),
    "one long line": json.dumps(json.loads(JSON_LOG) | {"custom_stats": {"a": "b" * 900_000}}),
    "in a job's log": "".join(
        f"12:00:{n % 60:02} deploy | {line}\n"
        for n, line in enumerate(["[WARNING]: slow", *JSON_LOG.splitlines(), "Job failed"])
    ),
}


def triaged(folder, log, *arguments):
    write_files(folder, {"run.log": log})
    return run_command(folder, "triage", "run.log", *arguments)


def failures(folder, log):
    found = json.loads(triaged(folder, log, str(RUN), "--format", "json").out)["failures"]
    return [(each["line"], each["rule"], each["hosts"], each["ignored"]) for each in found]


@pytest.mark.parametrize("form", JSON_FORMS)
def test_the_json_callbacks(tmp_path, form):
    expected = [(4, None, BOTH, True), (10, "missing-file", BOTH, False)]
    assert failures(tmp_path, JSON_FORMS[form]) == expected


def test_the_minimal_callback_gives_each_failure_its_own_task(tmp_path):
    expected = [(4, None, BOTH, False), (10, "missing-file", BOTH, False)]
    assert failures(tmp_path, (RUN / "minimal.log").read_text()) == expected


def test_a_failure_that_was_not_announced_gets_no_task(tmp_path):
    log = """\
[WARNING]: Something is odd
Origin: /srv/shop/site.yml:7:7
web2 | FAILED! => {"msg": "no room"}
[ERROR]: Task failed: no room
Origin: /srv/shop/site.yml:4:7
web1 | FAILED! => {"msg": "no room"}
web1 | FAILED! => {"msg": "no room"}
"""
    assert failures(tmp_path, log) == [(None, None, BOTH, False), (4, None, ["web1"], False)]


@pytest.mark.parametrize(
    "log", ["", "npm ERROR! failed\n", '{\n  "name": "x"\n}\n', JSON_LOG[:2000]]
)
def test_what_is_no_whole_log_of_ansible_is_refused(tmp_path, log):
    outcome = triaged(tmp_path, log)
    assert (outcome.status, outcome.out) == (2, "")
    assert "Ansible" in outcome.err


def test_a_run_without_headers_or_failures(tmp_path):
    outcome = triaged(tmp_path, 'web1 | SUCCESS => {\n    "ping": "pong"\n}\n')
    assert (outcome.status, outcome.out) == (0, "No failures in the log.\n")


def test_a_failure_that_only_the_recap_shows(tmp_path):
    log = (
        "web1 : ok=2 changed=0 unreachable=0 failed=1\nweb2 : ok=2 changed=0 unreachable=0 failed=0"
    )
    assert failures(tmp_path, log) == [(None, None, ["web1"], False)]
