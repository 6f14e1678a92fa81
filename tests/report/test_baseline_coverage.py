"""A baseline covers the faults that it recorded, and no others."""

import json

import pytest
from scratch_projects import json_report, run_command, write_files

TASKS = "roles/web/tasks/main.yml"
PLAY = "- name: Web\n  hosts: web\n  become: true\n  gather_facts: false\n  roles: [web]\n"
RENDER = "- name: Render\n  template: src=a.j2 dest=/etc/a\n"
WAIT = "- wait_for: port=80\n"


def restart(service, name=None, module="service"):
    head = f"- name: {name}\n  " if name else "- "
    return f"{head}{module}:\n    name: {service}\n    state: restarted\n"


def reading(fact):
    return f"- debug:\n    msg: '{{{{ ansible_facts.{fact} }}}}'\n"


@pytest.fixture
def new_after(tmp_path):
    def compare(before, after, version=2, **files):
        start = {"site.yml": PLAY, TASKS: before, "roles/web/templates/a.j2": "{{ 1 | absent }}\n"}
        run_command(write_files(tmp_path, start), "check", "--write-baseline", "known.json")
        entries = json.loads((tmp_path / "known.json").read_text())["findings"]
        assert entries
        if version == 1:
            first = {
                k: v for k, v in entries[0].items() if k not in ("action", "play", "play_file")
            }
            write_files(tmp_path, {"known.json": json.dumps({"version": 1, "findings": [first]})})
        write_files(tmp_path, {TASKS: after, **{f"{name}.yml": t for name, t in files.items()}})
        findings = json_report(tmp_path, "--baseline", "known.json")["findings"]
        return [(each["line"], each["route"][0]["path"]) for each in findings]

    return compare


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (restart("nginx", "A"), restart("redis", "B"), 6),
        (restart("nginx"), restart("redis"), 4),
        (reading("fqdn"), reading("distribution"), 4),
        (reading("fqdn"), reading("fqdn"), 4),
        ("- ping:\n  notify: one\n", "- ping:\n  notify: another\n", 4),
        (RENDER, RENDER.replace("Render", "Again").replace("/a", "/b"), 1),
    ],
)
def test_a_second_fault_of_the_kind_is_shown_where_it_is(new_after, old, new, line):
    assert new_after(old, old + new) == [(line, "site.yml")]


@pytest.mark.parametrize("file", ["site", "other"])
def test_a_new_play_that_meets_the_fault(new_after, file):
    plays = PLAY * (file == "site") + PLAY.replace("Web", "Db").replace(": web", ": db")
    assert new_after(RENDER, RENDER, **{file: plays}) == [(1, f"{file}.yml")]


@pytest.mark.parametrize("names", [("A", "B"), (None, None)])
def test_an_entry_does_not_pass_to_another_task(new_after, names):
    old = restart("nginx", names[0])
    assert len(new_after(old, old + WAIT + restart("redis", names[1]))) == 1
    assert len(new_after(old, restart("redis", names[1]))) == 1


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (restart("nginx", "A"), restart("nginx", "A", "ansible.builtin.service")),
        (restart("nginx", "A", "ansible.builtin.service"), restart("nginx", "B")),
        (restart("nginx"), restart("nginx", "Named", "ansible.builtin.service")),
        (restart("nginx", "A"), restart("nginx", "A") + "    enabled: true\n"),
        (
            restart("nginx", "A") + restart("redis", "B"),
            restart("redis", "B") + restart("nginx", "A"),
        ),
    ],
)
def test_what_makes_no_fault_new(new_after, before, after, version):
    assert new_after(before, after, version) == []


@pytest.mark.parametrize(
    "files",
    [
        {"site": PLAY.replace("Web", "Front").replace(": web", ": front")},
        {"site": "- import_playbook: web.yml\n", "web": PLAY},
        {"everything": "- import_playbook: site.yml\n"},
    ],
    ids=["renamed", "moved", "imported"],
)
def test_a_play_stays_known(new_after, files):
    assert new_after(RENDER, RENDER, **files) == []


def test_a_version_1_entry_does_not_leave_a_task_that_is_still_there(new_after):
    old = restart("nginx", "A")
    assert len(new_after(old, old + WAIT + restart("redis", "B"), version=1)) == 1


def test_version_1_twins_that_several_plays_meet(tmp_path):
    task = "- name: Read\n  debug:\n    msg: '{{ 1 | absent }}'\n"
    entry = {"path": TASKS, "rule": "template-error", "subject": "absent", "task": "Read"}
    entry |= {"code": "msg: '{{ 1 | absent }}'", "level": "error", "playbook": "site.yml"}
    known = json.dumps({"version": 1, "findings": [entry, entry]})
    write_files(tmp_path, {"site.yml": PLAY * 2, TASKS: task * 2, "known.json": known})
    report = json_report(tmp_path, "--baseline", "known.json")
    assert (report["findings"], report["summary"]["baselined"]) == ([], 2)
