"""The samples draw the findings that they are named after. `tools/run-samples` runs them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scratch_projects import run_command

import lintrules

SAMPLES = Path(__file__).parent.parent / "sample_playbooks"
# Each rule, with the level of its finding and the file that it points at.
EXPECTED = {
    "async-not-awaited": ("error", "roles/report/tasks/main.yml"),
    "become-unwritable-dest": ("error", "roles/billing/tasks/main.yml"),
    "dependency-not-ready": ("error", "roles/worker/tasks/main.yml"),
    "host-key-checking": ("warning", "roles/guest/tasks/main.yml"),
    "host-not-in-group": ("error", "roles/failover/templates/keepalived.conf.j2"),
    "masked-failure": ("warning", "roles/relay/tasks/main.yml"),
    "restart-without-wait": ("error", "roles/checkout/handlers/main.yml"),
    "template-then-mv": ("error", "roles/store/tasks/main.yml"),
}


def test_every_sample_is_listed_here_and_in_the_readme():
    assert {path.name for path in SAMPLES.iterdir() if path.is_dir()} == set(EXPECTED)
    readme = (SAMPLES / "README.md").read_text(encoding="utf-8")
    assert [rule for rule in EXPECTED if f"| `{rule}` |" not in readme] == []


def test_the_finding_in_the_readme_is_what_the_command_prints():
    readme = (SAMPLES.parent / "README.md").read_text(encoding="utf-8")
    shown = readme.partition("```text\n")[2].partition("```")[0]
    printed = run_command(SAMPLES / "template-then-mv/broken", "check").out
    assert shown == printed.partition("\n\n")[0] + "\n"


@pytest.mark.parametrize("rule", EXPECTED)
def test_broken_sample_draws_its_finding_alone(rule):
    project = SAMPLES / rule / "broken"
    level, path = EXPECTED[rule]
    findings = lintrules.check([project]).findings
    assert [(f.rule, f.level, f.at.path) for f in findings] == [(rule, level, str(project / path))]


@pytest.mark.parametrize("rule", EXPECTED)
def test_fixed_sample_is_wholly_followed_and_clean(rule):
    report = lintrules.check([SAMPLES / rule / "fixed"])
    assert report.findings == []
    assert report.summary.tasks_followed == report.summary.tasks > 0


def test_samples_pass_ansibles_syntax_check(tmp_path):
    copy = shutil.copytree(SAMPLES, tmp_path / "samples")
    playbooks = sorted(copy.glob("*/*/site.yml"))
    run = subprocess.run(
        [sys.executable, "-m", "ansible.cli.playbook", "--syntax-check", *playbooks],
        cwd=tmp_path,
        env={**os.environ, "LC_ALL": "C.UTF-8", "ANSIBLE_HOME": str(tmp_path / "home")},
        input="",
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("playbook: ") == 2 * len(EXPECTED)
