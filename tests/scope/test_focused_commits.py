"""In a large project the hook walks only what a changed template or manual can affect."""

import pytest
from real_tools import commit_all, succeed
from scratch_projects import json_report, run_command, write_files

from lintrules.analysis.changes.focusing import FEWEST_PARTS

WEB = "roles/web/templates/web.conf.j2"
MOTD = "templates/motd.j2"
WRONG_GROUP = "{{ groups['db'].index(inventory_hostname) }}\n"
IDLE = [f"idle{number}" for number in range(FEWEST_PARTS)]
README = """\
Deploys the site.

    ansible-playbook site.yml

Each host needs a colour.
Put your own site.key beside the playbook.
"""
PROJECT = {
    "README.md": README,
    "ansible.cfg": "[defaults]\ninventory = hosts.ini\n",
    "hosts.ini": "[web]\nweb1\n[db]\ndb1\n",
    "group_vars/all.yml": "web_prot: 81\nleader_line: '{{ leader.stdot }}'\n",
    "site.yml": f"""\
- hosts: db
  roles: [elect, sort, {", ".join(IDLE)}]
- hosts: web
  roles: [front]
- hosts: sorted_True
  roles: [late]
- import_playbook: motd.yml
""",
    "motd.yml": "- {hosts: all, tasks: [template: src=motd.j2 dest=/tmp/motd]}\n",
    "other.yml": "- {hosts: db, roles: [broken]}\n",
    MOTD: "Welcome\n",
    "roles/broken/tasks/main.yml": "- copy: src=site.key dest=/tmp/key\n",
    "roles/elect/tasks/main.yml": "- {command: hostname, register: leader}\n",
    "roles/sort/tasks/main.yml": "- group_by:\n    key: sorted_{{ true }}\n",
    "roles/late/tasks/main.yml": "- template: src=late.j2 dest=/tmp/late\n",
    "roles/late/templates/late.j2": "Late\n",
    "roles/front/tasks/main.yml": "- include_role: {name: web}\n",
    "roles/web/defaults/main.yml": "web_port: 8080\n",
    "roles/web/tasks/main.yml": """\
- template: src=web.conf.j2 dest=/tmp/web.conf
- copy: src=gone dest=/tmp/gone
- template: src=start.sh.j2 dest=/tmp/start.sh mode=0755
- command: /tmp/start.sh
  become: true
""",
    WEB: "{{ web_port }} {{ web_prot }} {{ colour }}\n",
    "roles/web/templates/start.sh.j2": "#!/bin/sh\ntrue\n",
    "roles/spare/tasks/main.yml": "- template: src=spare.j2 dest=/tmp/spare\n",
    "roles/spare/templates/spare.j2": "Spare\n",
    **{f"roles/{name}/tasks/main.yml": "- name: Answer the call\n  ping:\n" * 4 for name in IDLE},
}


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    """The name of the repository's folder must not make every file a template."""
    folder = write_files(tmp_path_factory.mktemp("committed") / "templates", PROJECT)
    commit_all(folder)
    return folder


@pytest.fixture
def project(committed, monkeypatch):
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "PRE_COMMIT", "PRE_COMMIT_FROM_REF"):
        monkeypatch.delenv(name, raising=False)
    yield committed
    succeed(committed, "git", "reset", "--hard")


def hook(project, files, *options):
    succeed(write_files(project, files), "git", "add", "--all")
    return json_report(project, "--hook", *options, "--", *files)


def found(report, path=None):
    findings = (f for f in (*report["findings"], *report["notes"]) if path in (None, f["path"]))
    return [(each["rule"], each["level"], each["message"], each["hosts"]) for each in findings]


@pytest.mark.parametrize(
    ("path", "line", "playbook"),
    [
        (WEB, WRONG_GROUP, "site.yml"),
        (WEB, "{{ hostvars['db1'].leader.stdot }}\n", "site.yml"),
        ("roles/late/templates/late.j2", "{{ leader_line }}\n", "site.yml"),
        ("roles/spare/templates/spare.j2", "{% if %}\n", "roles/spare"),
        (MOTD, WRONG_GROUP, "site.yml"),
    ],
    ids=["included", "result of another play", "made group", "unused role", "of a play"],
)
def test_a_template_has_the_findings_of_a_whole_check(project, path, line, playbook):
    report = hook(project, {path: PROJECT[path] + line})
    assert report["summary"]["playbooks"] == [playbook]
    assert report["summary"]["tasks"] < len(IDLE)
    whole = json_report(project)
    places = {each["path"] for each in (*report["findings"], *report["notes"])}
    assert len(places) == 1
    assert found(report) == found(whole, *places)


def test_a_sound_template_passes_whatever_is_old_beside_it(project):
    report = hook(project, {WEB: PROJECT[WEB] + "{{ hostvars['db1'].leader.stdout }}\n"})
    assert (report["findings"], report["summary"]["focused"]) == ([], True)


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({WEB: "{{ web_port }} {{ colour }}\n"}, "unused-override"),
        (
            {"roles/web/templates/start.sh.j2": "#!/bin/sh\nsystemctl restart nginx\n"},
            "restart-without-wait",
        ),
    ],
)
def test_a_template_that_causes_a_finding_in_another_file(project, files, rule):
    report = hook(project, files)
    assert rule in [each["rule"] for each in report["findings"]]
    assert not report["summary"]["focused"]


def test_a_template_that_a_play_reaches_through_links(project):
    write_files(project, {"linked.yml": "- {hosts: web, roles: [alias]}\n"})
    write_files(project, {"roles/twin/tasks/main.yml": PROJECT["roles/spare/tasks/main.yml"]})
    (project / "roles/twin/templates").symlink_to("../spare/templates")
    (project / "roles/alias").symlink_to("twin")
    commit_all(project)
    report = hook(project, {"roles/spare/templates/spare.j2": WRONG_GROUP})
    succeed(project, "git", "reset", "--hard", "HEAD~")
    assert [each["rule"] for each in report["findings"]] == ["host-not-in-group"]


def test_prose_is_passed_without_a_walk(project):
    write_files(project, {"README.md": README + "See https://example.org/a_b for more.\n"})
    outcome = run_command(project, "check", "--hook", "README.md")
    assert outcome == (0, "This commit changes nothing that bears on a run.\nNo findings.\n", "")


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": README.replace("site.yml", "site.yml --check")},
        {"README.md": README.replace("a colour", "nothing")},
        {"README.md": README.replace("needs a colour", "must be given a colour")},
        {"README.md": README.replace("Put your own", "We keep")},
        {"README.md": README + "Set `web_port` too.\n"},
        {"roles/web/files/notes.md": "Notes\n"},
        {"roles/web/defaults/main.yml": "web_port: 1\n"},
        {"hosts.ini": PROJECT["hosts.ini"] + "db2\n"},
        {"templates/unnamed.j2": "\n"},
    ],
)
def test_what_may_bear_on_any_run_is_checked_whole(project, files):
    summary = hook(project, files, "--select", "loop-variable")["summary"]
    assert "other.yml" in summary["playbooks"]


def test_a_staged_file_that_is_not_named_counts(project):
    files = {
        "motd.yml": PROJECT["motd.yml"].replace("motd.j2", "lost.j2"),
        "README.md": "More\n" + README,
    }
    succeed(write_files(project, files), "git", "add", "--all")
    assert found(json_report(project, "--hook", "README.md"), "motd.yml")[0][0] == "missing-file"


def test_a_baseline_is_written_from_a_whole_check_and_no_entry_seems_stale(project, tmp_path):
    file = str(tmp_path / "known.json")
    assert hook(project, {WEB: "# Ours\n" + PROJECT[WEB]})["summary"]["focused"]
    run_command(project, "check", "--hook", "--write-baseline", file, WEB)
    summary = json_report(project, "--hook", "--baseline", file, WEB)["summary"]
    assert (summary["focused"], summary["stale_baseline_entries"]) == (True, [])
    assert summary["baselined"] == 1
