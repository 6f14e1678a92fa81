"""Running git, ansible-lint and other real programs in a scratch folder."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from scratch_projects import REPOSITORY

SCRIPTS = Path(sysconfig.get_path("scripts"))
# Point this at another environment's ansible-lint to test the extension with that release.
ANSIBLE_LINT = os.environ.get("LINTRULES_TEST_ANSIBLE_LINT", str(SCRIPTS / "ansible-lint"))
PACKAGING_FILES = ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")


def run(folder, *command, **variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "GITHUB_", "ANSIBLE_", "PRE_COMMIT"))
    }
    environment = {
        **inherited,
        "PATH": os.pathsep.join([os.path.dirname(ANSIBLE_LINT), str(SCRIPTS), os.environ["PATH"]]),
        "LC_ALL": "C.UTF-8",
        "NO_COLOR": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
        **variables,
    }
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def succeed(folder, *command, **variables):
    done = run(folder, *command, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def commit_all(folder):
    succeed(folder, "git", "init", "--quiet")
    succeed(folder, "git", "add", "--all")
    succeed(folder, "git", "commit", "--quiet", "--allow-empty", "--no-verify", "-m", "Save")
    return succeed(folder, "git", "rev-parse", "HEAD")


def source_repository(folder):
    """The working tree as a repository, so that what is not yet committed is tested too."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / "lintrules", folder / "lintrules", ignore=ignore)
    for name in PACKAGING_FILES:
        shutil.copy(REPOSITORY / name, folder)
    return commit_all(folder)


def ansible_lint(folder, *arguments, program=ANSIBLE_LINT, **variables):
    """The exit status, and the text of each lintrules match by (rule, level, path, line)."""
    succeed(folder, "git", "init", "--quiet")
    # Not --format: ansible-lint reads markup in what it prints, even in JSON.
    report = folder / ".git" / "ansible-lint.sarif"
    report.unlink(missing_ok=True)
    done = run(folder, program, "--offline", "--sarif-file", report, *arguments, **variables)
    assert report.exists(), done.stdout + done.stderr
    (sarif,) = json.loads(report.read_bytes())["runs"]
    rules = sarif["tool"]["driver"]["rules"]
    ours = {rule["id"] for rule in rules if "lintrules" in rule["properties"]["tags"]}
    matches = {}
    for result in sarif["results"]:
        if result["ruleId"] in ours:
            place = result["locations"][0]["physicalLocation"]
            path, line = place["artifactLocation"]["uri"], place["region"]["startLine"]
            matches[result["ruleId"], result["level"], path, line] = result["message"]["text"]
    return done.returncode, matches
