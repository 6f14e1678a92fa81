import pytest
from real_tools import ANSIBLE_LINT, ansible_lint, run, succeed
from scratch_projects import (
    SAMPLE_RULES,
    TASKS_PATH,
    TEMPLATE,
    TEMPLATE_PATH,
    WRONG_GROUP,
    copy_sample,
    json_report,
    restarting_play,
    run_command,
    write_files,
)

from lintrules.rules.registry import RULES

IN_TEMPLATE = ("host-not-in-group", "error", TEMPLATE_PATH, 1)


@pytest.fixture
def project(tmp_path):
    # Under this profile ansible-lint's own rules stay out of the exit status.
    return write_files(tmp_path / "project", {**WRONG_GROUP, ".ansible-lint": "profile: min\n"})


def levels_by_file(matches):
    return {path: level for _, level, path, _ in matches}


def with_startup_code(project, code):
    """Variables that make Python run `code` before ansible-lint starts."""
    return {"PYTHONPATH": str(write_files(project.parent / "site", {"sitecustomize.py": code}))}


@pytest.mark.parametrize("rule", SAMPLE_RULES)
def test_a_broken_sample_gets_the_findings_of_the_command(tmp_path, rule):
    copy_sample(rule, "broken", tmp_path)
    findings = json_report(tmp_path)["findings"]
    status, matches = ansible_lint(tmp_path, "--profile", "production")
    assert status == 2
    assert rule in {match[0] for match in matches}
    assert set(matches) == {(f["rule"], "error", f["path"], f["line"]) for f in findings}


@pytest.mark.parametrize("rule", SAMPLE_RULES)
def test_a_fixed_sample_is_clean(tmp_path, rule):
    copy_sample(rule, "fixed", tmp_path)
    assert ansible_lint(tmp_path, "--profile", "min") == (0, {})


@pytest.mark.parametrize("option", ["-L", "-T"])
def test_every_rule_is_listed(tmp_path, option):
    listed = succeed(tmp_path, ANSIBLE_LINT, "--offline", option)
    assert "lintrules" in listed
    assert option == "-T" or all(rule in listed for rule in RULES)


def test_only_the_named_playbook_is_checked_and_only_once(project):
    write_files(project, {"web.yml": restarting_play()})
    counting = (
        "import lintrules.api as api\n"
        "analyse = api.analyse\n"
        "def counted(*args, **options):\n"
        "    with open('calls', 'a') as log: log.write('x')\n"
        "    return analyse(*args, **options)\n"
        "api.analyse = counted\n"
    )
    status, matches = ansible_lint(project, "site.yml", **with_startup_code(project, counting))
    assert (status, list(matches)) == (2, [IN_TEMPLATE])
    assert (project / "calls").read_text() == "x"


def test_a_test_playbook_counts_only_when_named(project):
    write_files(project, {"tests/web.yml": restarting_play()})
    assert list(ansible_lint(project)[1]) == [IN_TEMPLATE]
    assert levels_by_file(ansible_lint(project, "tests/web.yml")[1]) == {"tests/web.yml": "error"}


def test_a_repository_without_playbooks_passes(tmp_path):
    write_files(tmp_path, {"group_vars/all.yml": "---\napp_port: 80\n"})
    assert ansible_lint(tmp_path) == (0, {})


def test_a_note_is_left_out_unless_it_fails_the_check(project):
    levels = '[levels]\nhost-not-in-group = "note"\n'
    write_files(project, {".lintrules.toml": levels})
    assert ansible_lint(project, "--strict") == (0, {})
    write_files(project, {".lintrules.toml": f'fail-on = "note"\n{levels}'})
    status, matches = ansible_lint(project)
    assert (status, list(matches)) == (2, [IN_TEMPLATE])


def test_one_rule_warns_and_fails_under_fail_on_error(project):
    files = {"web.yml": restarting_play(), "rolling.yml": restarting_play("serial: 1")}
    write_files(project, {**files, ".lintrules.toml": 'fail-on = "error"'})
    status, matches = ansible_lint(project, *files)
    assert (status, levels_by_file(matches)) == (2, {"web.yml": "warning", "rolling.yml": "error"})
    status, matches = ansible_lint(project, "web.yml")
    assert (status, levels_by_file(matches)) == (0, {"web.yml": "warning"})


@pytest.mark.parametrize(
    ("path", "text", "levels"),
    [
        (".ansible-lint", "profile: min\nskip_list: [host-not-in-group]\n", []),
        (".ansible-lint", "profile: min\nwarn_list: [host-not-in-group]\n", ["warning"]),
        (".ansible-lint", "profile: min\nexclude_paths: [roles/db/templates]\n", []),
        (".ansible-lint-ignore", f"{TEMPLATE_PATH} host-not-in-group\n", ["warning"]),
        (TEMPLATE_PATH, "{# noqa: host-not-in-group #}\n" + TEMPLATE, []),
        (TASKS_PATH, WRONG_GROUP[TASKS_PATH].replace("\n", " # noqa: host-not-in-group\n", 1), []),
    ],
    ids=["skip_list", "warn_list", "exclude_paths", "ignore file", "template noqa", "task noqa"],
)
def test_suppression_works_as_in_the_command(project, path, text, levels):
    status, matches = ansible_lint(write_files(project, {path: text}))
    assert (status, [match[1] for match in matches]) == (0, levels)
    report = json_report(project)
    assert [finding["level"] for finding in report["findings"]] == levels
    assert not report["summary"]["failed"]


def test_the_baseline_applies(project):
    run_command(project, "check", "--write-baseline", "known.json")
    write_files(
        project, {".lintrules.toml": 'baseline = "known.json"', "web.yml": restarting_play()}
    )
    status, matches = ansible_lint(project)
    assert (status, levels_by_file(matches)) == (2, {"web.yml": "error"})


def test_a_finding_outside_the_project_is_shown_where_the_run_leaves_it(project):
    (project / "roles").rename(project.parent / "shared")
    write_files(project, {"ansible.cfg": WRONG_GROUP["ansible.cfg"] + "roles_path = ../shared\n"})
    status, matches = ansible_lint(project)
    assert (status, levels_by_file(matches)) == (2, {"site.yml": "error"})
    assert "../shared/db/templates/db.conf.j2:1:" in "".join(matches.values())


def test_project_text_stays_text(project):
    play = restarting_play().replace("name: nginx", 'name: "api-server[bold]\\e[2J"')
    done = run(write_files(project, {"web.yml": play}), ANSIBLE_LINT, "--offline", "web.yml")
    assert "api-server[ bold]" in done.stdout
    assert "\x1b[2J" not in done.stdout


@pytest.mark.parametrize(
    "options",
    [["--tags", "missing-file"], ["--warn-list", ",".join(RULES)]],
    ids=["tags", "warn_list"],
)
def test_bad_settings_fail_the_run_whichever_rule_meets_them(project, options):
    write_files(project, {".lintrules.toml": 'fail_on = "error"'})
    status, matches = ansible_lint(project, *options)
    ((rule, level, _, _),) = matches
    assert (status, rule, level) == (2, "lintrules-failure", "error")
    assert "did you mean 'fail-on'?" in "".join(matches.values())


@pytest.mark.parametrize(
    ("sabotage", "error"),
    [
        ("import lintrules.api as api; api.analyse = lambda *a, **k: 1 / 0", "ZeroDivisionError"),
        ("import sys; sys.modules['lintrules.rules.registry'] = None", "ModuleNotFoundError"),
    ],
    ids=["while checking", "while loading"],
)
def test_a_bug_is_reported_and_crashes_nothing(project, sabotage, error):
    status, matches = ansible_lint(project, **with_startup_code(project, sabotage))
    assert (status, [match[0] for match in matches]) == (2, ["lintrules-failure"])
    assert error in "".join(matches.values())


def test_a_cause_that_its_own_rules_see_too_gives_one_match(tmp_path):
    play = "- hosts: all\n  tasks:\n    - ansible.builtin.{}\n".format
    files = {"one.yml": play("file: {path: /tmp/a, sate: touch}"), "two.yml": play("pnig:")}
    write_files(tmp_path, files)
    succeed(tmp_path, "git", "init", "--quiet")
    said = run(tmp_path, ANSIBLE_LINT, "--offline", "-f", "pep8", *files).stdout
    rules = ("unknown-argument", "args[module]", ": unknown-module", "syntax-check")
    assert [rule in said for rule in rules] == [True, False, False, True], said
