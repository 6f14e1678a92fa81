"""Which release a project is judged by, and what the summary says of it."""

import pytest
from ansible.release import __version__
from scratch_projects import json_report, run_command, write_files

INSTALLED = ".".join(__version__.split(".")[:2])
# It fails from 2.19 on.
PLAY = {"site.yml": "- hosts: all\n  tasks:\n    - ping:\n      when: '[1]'\n"}
LOCK = '[[package]]\nname = "ansible-core"\nversion = "2.17.4"\n'
ASSERTS = """\
- hosts: all
  vars: {ceiling: 2.18.0}
  tasks:
    - assert:
        that: ansible_version.full is version(ceiling, '<')
"""


def judged(folder, *arguments):
    (chosen,) = json_report(folder, *arguments)["summary"]["ansible_core"]
    return chosen["release"], chosen["source"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "ansible-lint==25.1.0\nansible-core==2.17.4  # ansible==9\n"),
        ("requirements.txt", "\ufeffansible-core >= 2.16, < 2.18\r\n"),
        ("requirements.txt", "ansible==10.7.0\n"),
        ("requirements-dev.txt", "ansible_core~=2.17.1\n"),
        ("pyproject.toml", '[project]\ndependencies = ["ansible-core>=2.17,<2.18"]\n'),
        ("pyproject.toml", '[tool.poetry.dependencies]\nansible = "^10.1"\n'),
        ("Pipfile", '[packages]\nansible-core = {version = "==2.17.*"}\n'),
        ("uv.lock", LOCK),
        ("poetry.lock", LOCK),
        (
            "execution-environment.yml",
            "dependencies:\n  ansible_core:\n    package_pip: ansible-core==2.17.4\n",
        ),
        ("meta/runtime.yml", 'requires_ansible: ">=2.15,<2.18"\n'),
        ("version.yml", ASSERTS),
    ],
)
def test_a_pin_chooses_the_release(name, text, tmp_path):
    assert judged(write_files(tmp_path, {**PLAY, name: text})) == ("2.17", name)


@pytest.mark.parametrize(
    "text", ["", "ansible-core\n", "ansible-core>=2.14\n", "# ansible==9.1\n", "ansible-lint==9\n"]
)
def test_a_floor_or_no_pin_leaves_the_installed_release(text, tmp_path):
    write_files(tmp_path, {**PLAY, "requirements.txt": text})
    assert judged(tmp_path) == (INSTALLED, "the installed release")


def test_the_option_outranks_the_setting_and_that_a_lock_and_that_a_range(tmp_path):
    write_files(tmp_path, {**PLAY, "requirements.txt": "ansible-core<2.21\n"})
    assert judged(tmp_path)[0] == "2.20"
    assert judged(write_files(tmp_path, {"uv.lock": LOCK}))[0] == "2.17"
    assert judged(write_files(tmp_path, {".lintrules.toml": 'ansible-core = "2.18"'}))[0] == "2.18"
    assert judged(tmp_path, "--ansible-core", "2.16.3") == ("2.16", "--ansible-core")


def test_what_an_upgrade_breaks_is_a_note_until_the_upgrade(tmp_path):
    write_files(tmp_path, {**PLAY, "uv.lock": LOCK})
    now = run_command(tmp_path, "check", "-v")
    assert now.status == 0
    assert "note[non-boolean-condition]" in now.out
    assert "2.19" in now.out
    assert "Judged as ansible-core 2.17, from uv.lock." in now.out
    assert (
        "error[non-boolean-condition]" in run_command(tmp_path, "check", "--ansible-core=2.22").out
    )


def test_a_newer_release_is_judged_as_the_newest_known(tmp_path):
    said = run_command(write_files(tmp_path, PLAY), "check", "--ansible-core", "2.31").out
    assert "2.22, the newest that lintrules knows, for 2.31 from --ansible-core" in said


@pytest.mark.parametrize("word", ["2.9", "latest", "10.7", "2", ""])
def test_an_unknown_release_is_refused(word, tmp_path):
    outcome = run_command(write_files(tmp_path, PLAY), "check", "--ansible-core", word)
    assert outcome.status == 2
    assert "choose one from 2.16 to 2.22" in outcome.err


def test_a_release_without_quotes_is_refused_as_2_20_would_be_2_2(tmp_path):
    write_files(tmp_path, {**PLAY, ".lintrules.toml": "ansible-core = 2.20"})
    outcome = run_command(tmp_path, "check")
    assert (outcome.status, "needs quotes" in outcome.err) == (2, True)
