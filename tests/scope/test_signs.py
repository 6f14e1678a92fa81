"""The signs by which a project shows that a finding is wrong, or not worth a warning.

Each project of `signs.txt` is checked twice. In it, `<<A|B>>` is A the first time and B the second,
and `<<A>>` is left out the second time. Its heading gives the rule's gravest level for each.
"""

import re
from pathlib import Path

import pytest
from projects import analyse_arguments, write
from scratch_projects import json_report, run_command, write_files

from lintrules import limits
from lintrules.findings.finding import LEVELS

HEADING = re.compile(r"^=== (.+): ([\w-]+) (\w+), (\w+)\n", re.MULTILINE)
CHOICE = re.compile(r"<<([^|>]*)\|?([^>]*)>>")
_, *FIELDS = HEADING.split(Path(__file__).with_name("signs.txt").read_text(encoding="utf-8"))
SIGNS = [pytest.param(*FIELDS[n + 1 : n + 5], id=FIELDS[n]) for n in range(0, len(FIELDS), 5)]


@pytest.fixture
def findings(tmp_path, monkeypatch):
    def of(text, *paths, folder="project"):
        (tmp_path / folder / ".git").mkdir(parents=True, exist_ok=True)
        write(tmp_path / folder, text)
        monkeypatch.chdir(tmp_path / folder)
        return analyse_arguments(list(paths)).findings

    return of


@pytest.fixture
def link(tmp_path):
    def make(name, target):
        path = tmp_path / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    return make


@pytest.mark.parametrize(("rule", "first", "second", "text"), SIGNS)
def test_a_sign(findings, rule, first, second, text):
    def gravest(side):
        found = findings(CHOICE.sub(rf"\{side}", text), folder=f"project{side}")
        return min((f.level for f in found if f.rule == rule), key=LEVELS.index, default="none")

    assert (gravest(1), gravest(2)) == (first, second)


@pytest.mark.parametrize("named", ["examples", "examples/site.yml"])
def test_an_example_that_is_named_is_judged_in_full(findings, named):
    text = "-- examples/site.yml --\n- {hosts: all, tasks: [file: path=/tmp/a stat=touch]}\n"
    assert [each.level for each in findings(text, named)] == ["error"]


def test_a_service_that_many_roles_restart_draws_one_finding(findings):
    services = {"a": "nginx", "b": "nginx", "c": "nginx", "d": "postgresql"}
    text = "-- site.yml --\n- {hosts: all, become: true, roles: [a, b, c, d]}\n" + "".join(
        f"-- roles/{role}/tasks/main.yml --\n- service: name={name} state=restarted\n"
        for role, name in services.items()
    )
    found = findings(text)
    assert [(f.message.split()[0], f.level, len(f.parts)) for f in found] == [
        ("nginx", "warning", 3),
        ("postgresql", "warning", 1),
    ]
    assert [Path(each.at.path).parts[-3] for each in found[0].related] == ["b", "c"]


@pytest.mark.parametrize(("waived", "shown"), [("a", ["b", "c"]), ("b", ["a", "c"])])
def test_a_comment_at_one_roles_restart_leaves_the_others(tmp_path, waived, shown):
    files = {"site.yml": "- {hosts: all, become: true, roles: [a, b, c]}\n"}
    for role in "abc":
        comment = "  # noqa: restart-without-wait" * (role == waived)
        files[f"roles/{role}/tasks/main.yml"] = f"- service: name=nginx state=restarted{comment}\n"
    (found,) = json_report(write_files(tmp_path, files))["findings"]
    assert [each["path"].split("/")[1] for each in (found, *found["related"])] == shown


def test_a_patience_that_is_no_number_is_refused(tmp_path):
    files = {"site.yml": "- hosts: all\n", ".lintrules.toml": '[modules.m]\npatience = "x"\n'}
    outcome = run_command(write_files(tmp_path, files), "check")
    assert (outcome.status, "should be a whole number" in outcome.err) == (2, True)


def test_a_result_is_read_only_where_the_tag_never_is_asked_for(findings):
    text = """
        -- site.yml --
        - hosts: all
          tasks:
            - tags: [never, upgrade]
              when: ansible_facts.distribution_release == "buster"
              block:
                - {stat: path=/usr/bin/check, register: seen}
                - {ping: , when: seen.stat.exists}
    """
    assert [each.rule for each in findings(text)] == []


def test_an_old_include_of_plays_is_one_fault(findings):
    text = "-- site.yml --\n- include: web.yml\n-- web.yml --\n- {hosts: all, tasks: [ping: ]}\n"
    assert [each.rule for each in findings(text)] == ["removed-feature"]


def test_an_example_has_the_plugins_of_the_role_that_it_lies_in(findings):
    text = """
        -- tasks/main.yml --
        - {ping: , when: 1 is present}
        -- meta/main.yml --
        galaxy_info: {role_name: shop}
        -- test_plugins/own.py --
        class TestModule:
            def tests(self):
                return {"present": bool}
        -- examples/small/ansible.cfg --
        -- examples/small/site.yml --
        - {hosts: all, roles: [shop]}
    """
    assert findings(text) == []


@pytest.mark.parametrize("is_linked, is_imported", [(True, False), (False, False), (True, True)])
def test_a_playbook_that_is_run_through_a_link(findings, link, is_linked, is_imported):
    if is_linked:
        link("mounts.yml", "core/mounts.yml")
    text = """
    -- ansible.cfg --
    [defaults]
    -- core/mounts.yml --
    - {hosts: all, tasks: [template: src=auto.j2 dest=/etc/auto]}
    -- templates/auto.j2 --
    a
    """
    text += "-- site.yml --\n    - import_playbook: core/mounts.yml\n" * is_imported
    assert [each.rule for each in findings(text) if each.level == "error"] == (
        [] if is_linked and not is_imported else ["missing-file"]
    )


@pytest.mark.parametrize(("listed", "rules"), [("acme.nexus", []), ("acme.b", ["missing-file"])])
def test_a_link_to_a_role_that_is_yet_to_be_installed(findings, link, listed, rules):
    link("roles/store", "../galaxy/acme.nexus")
    text = f"-- requirements.yml --\n- src: {listed}\n-- site.yml --\n"
    assert [each.rule for each in findings(text + "- {hosts: all, roles: [store]}\n")] == rules


def test_a_playbook_that_includes_another_as_tasks_is_the_one_at_fault(findings):
    text = (
        "-- all.yml --\n- include_tasks: web.yml\n-- web.yml --\n- {hosts: all, tasks: [ping: ]}\n"
    )
    assert {Path(each.at.path).name for each in findings(text)} == {"all.yml"}


def test_a_role_that_is_linked_into_its_own_example_draws_each_finding_once(
    findings, link, tmp_path
):
    link("lab/roles/own", "../..")
    text = """
    -- tasks/main.yml --
    - file: path=/tmp/a stat=touch
    -- lab/site.yml --
    - {hosts: all, roles: [own]}
    """
    assert [each.at.path for each in findings(text)] == [f"{tmp_path}/project/tasks/main.yml"]


@pytest.mark.parametrize(("ignored", "rules"), [("/private", []), ("", ["unreadable-file"])])
def test_a_link_into_a_folder_that_git_ignores(findings, link, ignored, rules):
    link("group_vars/all.yml", "../private/all.yml")
    text = f"-- .gitignore --\n{ignored}\n-- hosts --\nweb\n-- site.yml --\n"
    assert [each.rule for each in findings(text + "- {hosts: all, tasks: [ping: ]}\n")] == rules


@pytest.mark.parametrize(("beside", "count"), [("other", 1), ("common", 2)])
def test_the_files_of_an_absent_folder_draw_one_finding(findings, beside, count):
    text = f"""
        -- {beside}/zzz.txt --
        -- site.yml --
        - hosts: all
          tasks:
            - include_tasks: common/begin.yml
            - include_tasks: common/finish.yml
    """
    assert [each.rule for each in findings(text)] == ["missing-file"] * count


@pytest.mark.parametrize(("listed", "rules"), [("store", []), ("other", ["missing-file"])])
def test_a_task_file_of_a_submodule_that_is_not_checked_out(findings, tmp_path, listed, rules):
    (tmp_path / "project/roles/store").mkdir(parents=True)
    text = f"""
        -- .gitmodules --
        [submodule "a"]
          path = roles/{listed}
        -- site.yml --
        - {{hosts: all, tasks: [import_role: name=store tasks_from=client]}}
    """
    assert [each.rule for each in findings(text)] == rules


def test_each_entry_of_a_role_has_its_own_handler_run(findings):
    text = """
        -- site.yml --
        - hosts: all
          become: true
          roles: [{role: mesh, unit: kibana}, {role: mesh, unit: solr}]
        -- roles/mesh/tasks/main.yml --
        - {command: make, notify: "restart {{ unit }}", changed_when: "unit == 'kibana'"}
        -- roles/mesh/handlers/main.yml --
        - {name: "restart {{ unit }}", service: "name={{ unit }} state=restarted"}
    """
    assert [each.message.split()[0] for each in findings(text)] == ["kibana"]


def test_the_last_item_of_a_long_include_is_followed_for_one_host(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "INCLUDED_FOR_HOSTS", 4)
    files = {
        "hosts": "web[1:3]\n",
        "site.yml": "- {hosts: all, tasks: [{include_tasks: a.yml, loop: [1, 2, 3, 4, 5, 6]}]}\n",
        "a.yml": "- {copy: src=gone dest=/tmp/a, when: item == 6}\n",
    }
    report = json_report(write_files(tmp_path, files))
    assert [(f["rule"], f["hosts"]) for f in report["findings"]] == [("missing-file", ["web1"])]
    assert ["only one host" in e["message"] for e in report["summary"]["unfollowed"]] == [True]


@pytest.mark.parametrize(("target", "rules"), [("../secrets", []), ("gone", ["missing-file"])])
def test_a_folder_that_is_a_link_to_another_checkout(findings, link, target, rules):
    link("secrets", target)
    text = "-- site.yml --\n- {hosts: all, tasks: [copy: src=secrets/key dest=/tmp/a]}\n"
    assert [each.rule for each in findings(text)] == rules


def test_a_unit_that_two_tasks_restart_draws_one_finding(findings):
    text = """
        -- site.yml --
        - hosts: all
          become: true
          tasks:
            - copy: content=a dest=/etc/systemd/system/a-worker.service
            - service: name=a-worker state=restarted
            - service: name=a-worker state=restarted
    """
    assert [len(f.parts) for f in findings(text) if f.rule == "unit-without-reload"] == [2]
