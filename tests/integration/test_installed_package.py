"""The package as users get it: installed outside the checkout."""

import sys
import sysconfig

import pytest
import yaml
from real_tools import ansible_lint, run, source_repository, succeed
from scratch_projects import REPOSITORY, WRONG_GROUP, copy_sample, write_files

RULE = "template-then-mv"


def test_a_wheel_and_a_git_url_each_give_the_command_and_the_extension(tmp_path):
    source_repository(tmp_path / "source")
    sample = copy_sample(RULE, "broken", tmp_path / "sample")
    succeed(tmp_path, sys.executable, "-m", "venv", "venv")
    scripts = tmp_path / "venv/bin"
    succeed(tmp_path, scripts / "pip", "wheel", "--no-deps", "./source")
    (wheel,) = tmp_path.glob("lintrules-*.whl")

    for requirement in (wheel, f"git+{(tmp_path / 'source').as_uri()}"):
        succeed(tmp_path, scripts / "pip", "install", "--no-compile", requirement, "ansible-lint")
        assert f"[{RULE}]" in run(sample, scripts / "lintrules", "check").stdout
        _, matches = ansible_lint(sample, program=scripts / "ansible-lint")
        assert RULE in {match[0] for match in matches}
        succeed(tmp_path, scripts / "pip", "uninstall", "--yes", "lintrules")

    assert ansible_lint(sample, program=scripts / "ansible-lint")[1] == {}


@pytest.mark.parametrize(
    ("inputs", "status", "expected"),
    [
        ({}, 1, "::error file=roles/db/templates/db.conf.j2,"),
        ({"ARGS": "site.yml\n-e 'note=\"$(touch ran)\"' --fail-on never"}, 0, "::error file="),
        ({"SINCE": "$(touch ran)"}, 2, ""),
        ({"FORMAT": "sarif", "OUTPUT_FILE": "a b.sarif"}, 1, "error[host-not-in-group]"),
    ],
)
def test_the_check_step_of_the_action(tmp_path, inputs, status, expected):
    action = yaml.safe_load((REPOSITORY / "action.yml").read_bytes())
    step = action["runs"]["steps"][-1]
    given = {name.upper().replace("-", "_"): each for name, each in action["inputs"].items()}
    defaults = {name: given[name]["default"] if name in given else "" for name in step["env"]}
    project = write_files(tmp_path / "project", WRONG_GROUP)
    (tmp_path / "lintrules").mkdir()
    (tmp_path / "lintrules/bin").symlink_to(sysconfig.get_path("scripts"))
    shell = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = run(project, *shell, RUNNER_TEMP=str(tmp_path), **{**defaults, **inputs})
    assert done.returncode == status, done.stderr
    assert expected in done.stdout
    assert not (project / "ran").exists()
    assert (project / "a b.sarif").exists() == ("OUTPUT_FILE" in inputs)
