import json
import re

import pytest
from scratch_projects import (
    REPOSITORY,
    TEMPLATE_PATH,
    WRONG_GROUP,
    json_report,
    restarting_play,
    rules_found,
    run_command,
    write_files,
)

from lintrules.configuration.keys import KEYS
from lintrules.configuration.loader import Configurations
from lintrules.project.settings import RunSettings

BOTH = ["host-not-in-group", "restart-without-wait"]
IGNORE = 'ignore = ["host-not-in-group"]\n'


@pytest.fixture
def project(tmp_path):
    # Brackets, because a folder's name must never be read as a pattern.
    folder = tmp_path / "infra [old]"
    return write_files(folder, {**WRONG_GROUP, "web.yml": restarting_play(), ".git/HEAD": ""})


def configured(project, text):
    return write_files(project, {".lintrules.toml": text})


@pytest.mark.parametrize(
    "files",
    [
        {".lintrules.toml": IGNORE},
        {".lintrules.toml": "\ufeff" + IGNORE.replace("\n", "\r\n")},
        {".lintrules.toml": 'ignore = "host-not-in-group"'},
        {".lintrules.toml": 'select = ["restart-without-wait"]'},
        {".lintrules.toml": 'exclude = ["roles/db", "site.yml"]'},
        {".lintrules.toml": 'exclude = ["roles/*"]'},
        {
            ".lintrules.toml": IGNORE,
            "pyproject.toml": "[tool.lintrules]\nselect = ['missing-file']",
        },
        {"pyproject.toml": "[tool.lintrules]\n" + IGNORE},
        {".ansible-lint": "skip_list: [host-not-in-group, yaml, 204]"},
        {".config/ansible-lint.yml": "exclude_paths: [roles/db/]"},
        {".ansible-lint": "exclude_paths: [db]"},
        {".ansible-lint": "exclude_paths: ['*.j2']"},
        {".ansible-lint": "exclude_paths: ['**/roles/**']"},
        {".ansible-lint-ignore": f"# known\n{TEMPLATE_PATH} host-not-in-group skip\n"},
    ],
    ids=str,
)
def test_each_way_to_leave_a_finding_out(project, files):
    assert rules_found(write_files(project, files)) == ["restart-without-wait"]


def test_settings_are_found_from_below_and_from_outside(project):
    configured(project, IGNORE)
    assert rules_found(project / "roles", "../site.yml") == []
    assert rules_found(project.parent, f"{project.name}/site.yml") == []


def test_settings_above_the_repository_and_other_tools_faults_do_not_count(project):
    configured(project.parent, IGNORE)
    assert rules_found(write_files(project, {"pyproject.toml": "[broken"})) == BOTH


def test_options_override_the_settings(project):
    configured(project, IGNORE + 'fail-on = "never"')
    assert run_command(project, "check").status == 0
    assert run_command(project, "check", "--fail-on", "warning").status == 1
    assert rules_found(project, "--select", "host-not-in-group") == ["host-not-in-group"]
    write_files(project, {"ci/strict.toml": ""})
    assert rules_found(project, "--config", "ci/strict.toml") == BOTH


def test_levels_change_what_fails(project):
    configured(project, 'fail-on = "error"\n[levels]\nrestart-without-wait = "error"')
    assert run_command(project, "check", "web.yml").status == 1
    configured(project, 'fail-on = "error"\n[levels]\nhost-not-in-group = "warning"')
    assert run_command(project, "check").status == 0


@pytest.mark.parametrize(
    "files",
    [
        {".ansible-lint": "warn_list: [host-not-in-group]"},
        {".ansible-lint": "warn_list: [lintrules]"},
        {".ansible-lint-ignore": f"{TEMPLATE_PATH} host-not-in-group # known\n"},
    ],
    ids=str,
)
def test_what_ansible_lint_tolerates_warns_and_passes(project, files):
    report = json_report(write_files(project, files), "site.yml")
    assert [finding["level"] for finding in report["findings"]] == ["warning"]
    assert not report["summary"]["failed"]


def test_a_run_pairs_playbooks_with_their_inventory(project):
    write_files(project, {"small/hosts": "[primary]\ndb1\n"})
    configured(project, '[[runs]]\nplaybooks = ["site.yml"]\ninventories = ["small/hosts"]')
    report = json_report(project, "site.yml")
    assert report["findings"] == []
    assert report["summary"]["inventories"] == ["small/hosts"]


def test_a_pattern_of_playbooks_passes_over_other_files(project):
    broken = "- hosts: all\n  tasks: [\n"
    write_files(project, {"requirements.yml": "collections: []\n", "broken.yml": broken})
    configured(project, '[[runs]]\nplaybooks = ["*"]')
    findings = json_report(project)["findings"]
    assert [each["path"] for each in findings] == ["broken.yml", TEMPLATE_PATH, "web.yml"]


def test_paths_in_a_run_start_at_the_settings_file(project):
    configured(
        project,
        '[[runs]]\nplaybooks = ["*.yml"]\ninventories = ["hosts.ini", "a,b"]\n'
        'extra-vars = ["@vars.yml", "a=1"]\n'
        '[[runs]]\nplaybooks = ["web.yml"]\nextra-vars = { port = 80 }\n',
    )
    first, second = Configurations().at(str(project / "roles")).settings.runs
    assert first == RunSettings(
        (f"{project}/site.yml", f"{project}/web.yml"),
        (f"{project}/hosts.ini", "a,b"),
        (f"@{project}/vars.yml", "a=1"),
    )
    assert [json.loads(text) for text in second.extra_vars] == [{"port": 80}]


def test_declared_inputs_leave_the_summary(project):
    write_files(project, {TEMPLATE_PATH: "{{ release_tag }}\n"})
    out = run_command(project, "check", "site.yml").out
    assert "release_tag" in out
    assert "supplied-variables" in out
    configured(project, 'supplied-variables = ["release_*"]')
    assert "release_tag" not in run_command(project, "check", "site.yml").out


def test_the_login_user_reaches_the_walk(project):
    write_files(project, {"site.yml": "- hosts: primary\n  roles: [db]\n"})
    assert rules_found(configured(project, 'login-user = "root"'), "site.yml") == []
    configured(project, 'login-user = "deploy"')
    assert rules_found(project, "site.yml") == ["become-unwritable-dest"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('fail_on = "error"', "unknown key 'fail_on'; did you mean 'fail-on'?"),
        ('fail-on = "errors"', "did you mean 'error'?"),
        ('ignore = ["host-not-in-groups"]', "did you mean 'host-not-in-group'?"),
        ('[levels]\nmising-file = "error"', "did you mean 'missing-file'?"),
        ('[levels]\nmissing-file = "off"', "choose from error, note, warning"),
        ('[[runs]]\nplaybook = ["site.yml"]', "run 1: unknown key 'playbook'; did you mean"),
        ('[[runs]]\nplaybooks = ["gone.yml"]', "no playbook matches 'gone.yml'"),
        ("[[runs]]", "names no playbooks"),
        ('[runs]\nplaybooks = ["site.yml"]', "write [[runs]]"),
        ('inventories = ["gone"]', "the inventory 'gone' does not exist"),
        ("exclude = [1]", "exclude must be a list of strings"),
        ("baseline = true", "baseline must be a string"),
        ("levels = 3", "levels must be a table"),
        ("[modules]\nmine = 3", "modules: mine must be a table"),
        ("[services.shop]\nprots = [80]", "prots"),
        ("fail-on = error", "not valid TOML"),
        ('fail-on = "error"'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(project, text, complaint):
    outcome = run_command(configured(project, text), "check")
    assert outcome.status == 2
    assert outcome.err.startswith("lintrules: .lintrules.toml")
    assert complaint in outcome.err


@pytest.mark.parametrize("text", ["skip_list: [", "- a list", "skip_list: one-rule"])
def test_a_broken_ansible_lint_file_is_named(project, text):
    outcome = run_command(write_files(project, {".ansible-lint": text}), "check")
    assert outcome.status == 2
    assert outcome.err.startswith("lintrules: .ansible-lint")


def test_the_manual_names_every_key_and_its_examples_load(project):
    manual = (REPOSITORY / "docs/settings.md").read_text(encoding="utf-8")
    assert [key for key in KEYS if f"| `{key}` |" not in manual] == []
    write_files(project, {"inventories/production": "", "inventories/staging": ""})
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        assert Configurations().at(str(configured(project, example))).read_from
