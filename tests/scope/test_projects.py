"""Which playbooks a check finds, and whose settings judge them."""

import pytest
from scratch_projects import WRONG_GROUP, json_report, rules_found, run_command, write_files

FAULTY = "- hosts: all\n  tasks:\n    - template: src=absent.j2 dest=/tmp/a\n"
CLEAN = "- hosts: all\n  tasks:\n    - ping:\n"


@pytest.fixture
def repository(tmp_path):
    files = {
        f"{name}/{path}": text for name in ("infra", "apps") for path, text in WRONG_GROUP.items()
    }
    return write_files(tmp_path, {".git/HEAD": "", **files})


def projects_found(folder, *arguments):
    return [each["path"].split("/")[-5] for each in json_report(folder, *arguments)["findings"]]


@pytest.mark.parametrize(
    "settings",
    [
        {"infra/.lintrules.toml": 'ignore = ["host-not-in-group"]'},
        {"infra/pyproject.toml": '[tool.lintrules]\nexclude = ["roles", "site.yml"]'},
        {"infra/.ansible-lint": "skip_list: [host-not-in-group]"},
    ],
)
@pytest.mark.parametrize(
    "paths", [[], ["infra/site.yml", "apps/site.yml"], ["infra/roles", "apps"]]
)
def test_each_project_gets_its_own_settings(repository, settings, paths):
    assert projects_found(write_files(repository, settings), *paths) == ["apps"]


def test_each_project_has_its_own_gate_and_baseline(repository):
    run_command(repository / "infra", "check", "--write-baseline", "known.json")
    write_files(repository, {"infra/.lintrules.toml": 'baseline = "known.json"'})
    assert (projects_found(repository), run_command(repository, "check").status) == (["apps"], 1)
    write_files(repository, {"apps/.lintrules.toml": 'fail-on = "never"'})
    assert run_command(repository, "check").status == 0
    assert run_command(repository, "check", "--no-baseline").status == 1


def test_one_project_cannot_hide_a_shared_roles_fault_from_another(tmp_path):
    files = {f"{name}/site.yml": "- {hosts: all, roles: [../roles/shared]}" for name in ("a", "b")}
    files["roles/shared/tasks/main.yml"] = "- template: src=absent.j2 dest=/tmp/a"
    write_files(tmp_path, files)
    assert rules_found(tmp_path) == ["missing-file"]
    for name, expected in (("a", ["missing-file"]), ("b", [])):
        write_files(tmp_path, {f"{name}/.lintrules.toml": 'ignore = ["missing-file"]'})
        assert rules_found(tmp_path) == expected


def test_a_role_is_checked_beyond_what_its_example_does(tmp_path):
    example = "- {hosts: all, roles: [../../web], vars: {mode: a}}"
    files = {"example/ansible.cfg": "", "example/site.yml": example, "tasks/main.yml": "- ping:"}
    report = json_report(write_files(tmp_path / "web", files))
    assert report["summary"]["playbooks"] == ["example/site.yml", "."]


def test_a_playbook_that_no_run_lists_is_named(tmp_path):
    files = {"site.yml": "- import_playbook: web.yml", "web.yml": CLEAN, "other.yml": FAULTY}
    write_files(tmp_path, {**files, ".lintrules.toml": '[[runs]]\nplaybooks = ["site.yml"]'})
    outcome = run_command(tmp_path, "check")
    assert outcome.status == 0
    assert "1 part:\n  other.yml:1:1: no run in the settings lists this playbook" in outcome.out


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("OTHER.YML", FAULTY, "missing-file"),
        ("other.Yaml", "- hosts: all\n tasks: [", "unreadable-file"),
        ("other.yml", "[{name: a, hosts: all, tasks: [template: src=a dest=b]}]", "missing-file"),
        ("other.yml", "hosts: all\nroles: [web]\n", "unreadable-file"),
        ("other.yml", "name: A\nhosts: all\ntasks:\n  - ping:\n" + CLEAN, "unreadable-file"),
        ("other.yml", CLEAN.replace("hosts", "host"), "unreadable-file"),
        ("other.yml", FAULTY.replace("- hosts", "-hosts"), "unreadable-file"),
        pytest.param("other.yml", FAULTY.encode("utf-16"), "unreadable-file", id="utf-16"),
        ("other.yml", "- become: true\n  roles: []\n", "unreadable-file"),
        ("other.yml", "- name: alice\n  roles: [admin]\n", None),
        ("db/site.yml", "", "unreadable-file"),
        ("db/later.yml", "", None),
        ("other.yml", "import_playbook: site.yml\n", "unreadable-file"),
        ("other.yml", "hosts: [a]\nroles: [admin]\nreplicas: 2\n", None),
        ("vars/other.yml", "hosts: [a]\nroles: [admin]\n", None),
    ],
)
def test_a_playbook_in_an_odd_form(tmp_path, name, text, rule):
    write_files(tmp_path, {"site.yml": CLEAN, name: text})
    assert rules_found(tmp_path) == ([rule] if rule else [])


def test_a_playbook_in_a_folder_of_tests_is_named(tmp_path):
    write_files(tmp_path, {"site.yml": CLEAN, "test/site.yml": FAULTY})
    assert "test/site.yml:1:1: this playbook lies among tests" in run_command(tmp_path, "check").out
    assert rules_found(tmp_path, "test") == ["missing-file"]


def test_a_file_of_tasks_that_no_playbook_reaches(tmp_path):
    write_files(tmp_path, {"site.yml": CLEAN, "tasks/spare.yml": "- debug: msg={{ 1 +}}"})
    assert rules_found(tmp_path) == ["template-error"]


@pytest.mark.parametrize("in_git", [True, False])
def test_a_fingerprint_is_the_same_from_anywhere(tmp_path, in_git):
    project = write_files(tmp_path / "top" / "infra", WRONG_GROUP)
    write_files(tmp_path, {"top/.git/HEAD": ""} if in_git else {})
    starts = [project, project.parent, project / "roles" / "db", tmp_path]
    reports = [json_report(start, str(project))["findings"] for start in starts]
    assert len({finding["fingerprint"] for (finding,) in reports}) == 1
