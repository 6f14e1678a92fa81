"""The order of a report."""

from scratch_projects import WRONG_GROUP, restarting_play, run_command, write_files


def test_errors_come_first_and_restart_warnings_after_the_others(tmp_path):
    plays = {
        "a.yml": restarting_play(),
        "z.yml": restarting_play("serial: 1").replace("nginx", "haproxy"),
    }
    settings = {".lintrules.toml": '[levels]\nmissing-file = "warning"\n'}
    lost = {"b.yml": "- hosts: all\n  tasks:\n    - copy: src=lost dest=/tmp/a\n"}
    write_files(tmp_path, {**WRONG_GROUP, **plays, **settings, **lost})
    lines = run_command(tmp_path, "check", "--format", "concise").out.splitlines()
    assert [line.split(": ")[1] for line in lines] == [
        "error[host-not-in-group]",
        "error[restart-without-wait]",
        "warning[missing-file]",
        "warning[restart-without-wait]",
    ]
