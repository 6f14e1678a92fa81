import pytest
from scratch_projects import (
    TASKS_PATH,
    TEMPLATE,
    TEMPLATE_PATH,
    WRONG_GROUP,
    json_report,
    rules_found,
    run_command,
    write_files,
)

RULE = "host-not-in-group"
TASK = WRONG_GROUP[TASKS_PATH]
OTHER_TASK = "- name: Say hello\n  ansible.builtin.debug:\n    msg: hello\n"
LINE = TEMPLATE.rstrip()


def commented(task, comment):
    return task.replace("\n", f"  {comment}\n", 1)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (TASKS_PATH, commented(TASK, f"# noqa: {RULE}")),
        (TASKS_PATH, commented(TASK, f"# noqa {RULE}")),
        (TASKS_PATH, commented(TASK, f"# noqa: name[casing] {RULE}")),
        (TASKS_PATH, commented(TASK, f"# noqa: fqcn,{RULE} # replicas never get here")),
        (TASKS_PATH, "\ufeff" + f"# noqa: {RULE}\n{TASK}".replace("\n", "\r\n")),
        (TASKS_PATH, f"{TASK.rstrip()}  # noqa: {RULE}\n"),
        (TASKS_PATH, f"{OTHER_TASK}# noqa: {RULE}\n# Replicas never get here.\n\n{TASK}"),
        (TASKS_PATH, f"{TASK}  # noqa: {RULE}\n{OTHER_TASK}"),
        (TEMPLATE_PATH, f"{LINE} {{# noqa: {RULE} #}}\n"),
        (TEMPLATE_PATH, f"{{#- noqa: {RULE}-#}}\n{LINE}\n"),
    ],
)
def test_a_comment_on_the_line_or_its_task_suppresses(tmp_path, path, text):
    report = json_report(write_files(tmp_path, {**WRONG_GROUP, path: text}))
    assert report["findings"] == []
    assert (report["summary"]["suppressed"], report["summary"]["unused_noqa"]) == (1, [])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (TASKS_PATH, commented(TASK, "# noqa")),
        (TASKS_PATH, commented(TASK, "# noqa: missing-file")),
        (TASKS_PATH, commented(TASK, f"# noqa: {RULE}s")),
        (TASKS_PATH, commented(OTHER_TASK, f"# noqa: {RULE}") + TASK),
        (TASKS_PATH, f"{TASK}# noqa: {RULE}\n{OTHER_TASK}"),
        (TASKS_PATH, f"{OTHER_TASK}  # noqa: {RULE}\n{TASK}"),
        (TASKS_PATH, TASK.replace("Write the settings", f'"Write # noqa: {RULE} there"')),
        (TEMPLATE_PATH, f"a = 1 {{# noqa: {RULE} #}}\n{LINE}\n"),
    ],
)
def test_any_other_comment_does_not(tmp_path, path, text):
    assert rules_found(write_files(tmp_path, {**WRONG_GROUP, path: text})) == [RULE]


def test_verbose_reports_our_comments_that_suppress_nothing(tmp_path):
    tasks = commented(TASK, f"# noqa: {RULE} missing-file risky-file-permissions")
    write_files(tmp_path, {**WRONG_GROUP, TASKS_PATH: tasks})
    assert "suppresses nothing" not in run_command(tmp_path, "check").out
    outcome = run_command(tmp_path, "check", "-v")
    assert outcome.status == 0
    assert [line for line in outcome.out.splitlines() if "suppresses nothing" in line] == [
        f"  {TASKS_PATH}:1:29: noqa: missing-file suppresses nothing"
    ]


def test_a_comment_in_an_excluded_file_is_not_called_unused(tmp_path):
    tasks = commented(TASK, f"# noqa: {RULE}")
    write_files(
        tmp_path, {**WRONG_GROUP, TASKS_PATH: tasks, ".lintrules.toml": 'exclude = ["roles"]'}
    )
    assert json_report(tmp_path)["summary"]["unused_noqa"] == []
