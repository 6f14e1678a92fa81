"""`lintrules trace`, and the summary that ends a check."""

import pytest
from projects import write
from scratch_projects import json_report, run_command

from lintrules.report.fault_words import FAULT_WORDS
from lintrules.values.faults import ALL_FAULTS

HOSTS = """
    -- hosts.ini --
    [web]
    web1
    web2
    [db]
    db1
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.delenv("ANSIBLE_INVENTORY", raising=False)

    def run_in_project(text, command):
        write(tmp_path, text)
        outcome = run_command(tmp_path, *command.split())
        assert outcome.status in (0, 1), outcome.err
        return [line.strip() for line in outcome.out.splitlines()]

    return run_in_project


@pytest.fixture
def trace(run, tmp_path):
    write(tmp_path, HOSTS)
    return lambda text, options="": run(text, f"trace site.yml -i hosts.ini {options}")


def task_names(lines):
    return [line.split()[-1] for line in lines if line.split()[0].rpartition(":")[2].isdecimal()]


def test_steps_come_in_the_order_of_the_run(trace):
    lines = trace("""
        -- site.yml --
        - hosts: web
          post_tasks:
            - {name: last, ping: }
          tasks:
            - {name: notifier, command: /bin/true, notify: [second, first]}
          roles: [shop]
          pre_tasks:
            - {name: early, ping: }
          handlers:
            - {name: first, ping: }
            - {name: second, ping: }
        -- roles/shop/meta/main.yml --
        dependencies: [base]
        -- roles/shop/tasks/main.yml --
        - {name: role, ping: }
        -- roles/base/tasks/main.yml --
        - {name: dependency, ping: }
    """)
    assert task_names(lines) == "early dependency role notifier first second last".split()
    assert "site.yml:10 handler first" in lines
    assert "roles/base/tasks/main.yml:1 base : dependency" in lines


def test_a_step_shows_its_hosts_machine_user_and_effects(trace):
    lines = trace("""
        -- site.yml --
        - hosts: web
          tasks:
            - shell: mv /tmp/a /srv/a && systemctl restart shop
              delegate_to: db1
              become: true
              become_user: shop
    """)
    assert lines[-4:] == [
        "web1, web2 on db1 as shop",
        "moves /tmp/a",
        "writes /srv/a",
        "restarts shop",
    ]


def test_a_step_names_only_the_hosts_that_run_it(trace):
    lines = trace("""
        -- site.yml --
        - hosts: all
          tasks:
            - ping:
              when: "'db' in group_names"
            - ping:
              run_once: true
            - ping:
              when: ansible_os_family == 'Debian'
    """)
    assert lines[3::2] == ["db1", "web1, once", "web1, web2, db1, if os_family is Debian"]


def test_extra_variables_reach_the_effects(trace):
    project = """
        -- site.yml --
        - hosts: db
          tasks:
            - copy: content=x dest=/srv/{{ release }}/a
    """
    assert "writes /srv/{{ release }}/a" in trace(project)
    assert "writes /srv/3/a" in trace(project, "-e release=3")


def test_a_side_walk_states_its_assumption(trace):
    lines = trace("""
        -- site.yml --
        - hosts: db
          vars: {enable_cache: false}
          roles:
            - {role: cache, when: enable_cache}
        -- roles/cache/tasks/main.yml --
        - service: name=cache state=started
    """)
    assert any(line.startswith("side walk: ") and "enable_cache" in line for line in lines)


def test_a_trace_hides_secrets(trace):
    lines = trace("""
        -- site.yml --
        - hosts: db
          vars: {db_password: hunter2}
          tasks:
            - copy: content=x dest=/srv/{{ db_password }}
            - copy: content=x dest=/srv/hidden
              no_log: true
    """)
    assert lines[-1] == "(no_log)"
    assert not [line for line in lines if "hunter2" in line or "hidden" in line]


def test_a_trace_names_what_it_could_not_follow(trace):
    lines = trace("""
        -- site.yml --
        - hosts: db
          roles: [absent]
    """)
    assert lines[-1].startswith("not followed: site.yml:2: ")
    assert "absent" in lines[-1]


def test_a_trace_needs_no_inventory(run):
    lines = run("-- site.yml --\n- hosts: web\n  tasks:\n    - ping:\n", "trace site.yml")
    assert lines[0] == "site.yml with no inventory"
    assert lines[-1] == "any host"


ROLES = """
    -- site.yml --
    - hosts: db
      roles: [shop, mill]
    -- roles/shop/meta/main.yml --
    dependencies: [base]
    -- roles/shop/tasks/main.yml --
    - name: Write settings
      template: src=a.j2 dest=/srv/a
    - {name: never, ping: , when: "'web' in group_names"}
    -- roles/shop/templates/a.j2 --
    text
    -- roles/base/tasks/main.yml --
    - {name: dependency, ping: }
    -- roles/mill/tasks/main.yml --
    - {name: Write flour, ping: }
"""


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--role shop", "dependency settings"),
        ("--task write", "settings flour"),
        ("--task write --role mill", "flour"),
        ("--task roles/shop/tasks/main.yml:2", "settings"),
        ("--task roles/shop/templates/a.j2:1", "settings"),
    ],
)
def test_a_trace_narrows(trace, options, names):
    assert task_names(trace(ROLES, options)) == names.split()


def test_a_task_that_is_asked_for_and_never_runs_is_named(trace):
    assert trace(ROLES, "--task never")[1:] == [
        "roles/shop/tasks/main.yml:3 shop : never: runs on no host"
    ]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--role shpo", "enters the role 'shpo'; did you mean 'shop'?"),
        ("--task absent", "no task of this playbook has 'absent' in its name"),
        ("--role mill --task settings", "no task of the role 'mill' has"),
        ("--task site.yml:1", "no task of this playbook is at site.yml:1"),
    ],
)
def test_narrowing_to_nothing_is_an_error(tmp_path, options, complaint):
    write(tmp_path, ROLES)
    outcome = run_command(tmp_path, "trace", "site.yml", *options.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert complaint in outcome.err


def test_every_fault_has_plain_words():
    assert FAULT_WORDS.keys() == ALL_FAULTS


def test_a_rescue_and_its_faults_are_told_in_plain_words(trace):
    lines = trace("""
        -- site.yml --
        - hosts: db
          tasks:
            - block: [ping: ]
              rescue:
                - debug: msg={{ groups.web.index(inventory_hostname) }}
                - {ping: , when: "ansible_os_family in ['Debian', 'Suse']"}
    """)
    assert lines[-4:-2] == [
        "db1, in a rescue",
        "fails: the host is looked up in the group 'web', but is not in it",
    ]
    assert lines[-1] == "db1, in a rescue, if os_family is Debian or os_family is Suse"


def test_what_is_supplied_does_not_fail(trace):
    lines = trace("""
        -- requirements.yml --
        roles: [{name: acme.base}]
        -- site.yml --
        - hosts: db
          vars: {db_port: 1}
          pre_tasks:
            - debug: msg="{{ release }} {{ db_prot }}"
          roles: [acme.base, absent]
    """)
    assert [line for line in lines if line.startswith(("needs", "fails"))] == [
        "needs 'release' to be supplied",
        "fails: 'db_prot' is undefined",
        "needs the role 'acme.base' to be installed",
        "fails: the role 'absent' is not found",
    ]


def test_a_condition_does_not_quote_that_of_a_no_log_task(trace):
    lines = trace("""
        -- site.yml --
        - hosts: db
          tasks:
            - {set_fact: {a: 1}, when: ansible_hostname == 'hunter', no_log: true}
            - {ping: , when: a is defined}
    """)
    assert lines[-1].startswith("db1, if a condition of a no_log task allows it")
    assert "hunter" not in str(lines)


def test_each_written_task_counts_once(run, tmp_path):
    project = """
        -- site.yml --
        - hosts: web
          roles: [shop]
        - hosts: db
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - debug: msg={{ item }}
          loop: [a, b]
        - ping:
        # - include_tasks: unused.yml
        -- roles/shop/tasks/unused.yml --
        - name: Forgotten
          ping:
    """
    lines = run(project, "check -v")
    summary = json_report(tmp_path)["summary"]
    assert (summary["tasks_followed"], summary["tasks"]) == (2, 3)
    assert "Followed 2 of 3 tasks in 1 playbook or role." in lines
    assert any(line.startswith("roles/shop/tasks/unused.yml:1") for line in lines)


def test_inputs_are_listed_once_with_the_setting_that_declares_them(run):
    project = """
        -- site.yml --
        - hosts: all
          tasks:
            - command: deploy {{ release_tag }} {{ colour | default('blue') }}
            - command: announce {{ release_tag }}
    """
    lines = run(project, "check")
    assert [line for line in lines if "release_tag" in line or "colour" in line] == [
        "Taken to be supplied at run time: release_tag"
    ]
    assert any("supplied-variables" in line for line in lines)
    assert lines[-1] == "No findings."


def test_a_declared_input_is_not_listed(run):
    project = """
        -- .lintrules.toml --
        supplied-variables = ["release_*"]
        -- site.yml --
        - hosts: all
          tasks:
            - command: deploy {{ release_tag }} {{ region }}
    """
    assert "Taken to be supplied at run time: region" in run(project, "check")


def test_each_absent_role_is_named_with_the_folders_searched(run):
    project = """
        -- ansible.cfg --
        [defaults]
        roles_path = vendor
        -- site.yml --
        - hosts: all
          roles: [shop, mill]
    """
    lines = run(project, "check site.yml")
    listed = lines[lines.index("Could not follow 2 parts:") + 1 :]
    for role, line in zip(("shop", "mill"), listed, strict=False):
        assert all(word in line for word in (role, "roles", "vendor")), line


def test_the_summary_names_the_inventory_that_it_found(run, tmp_path):
    playbook = "-- site.yml --\n- hosts: web\n  tasks:\n    - ping:\n"
    assert any(line.startswith("No inventory") for line in run(playbook, "check"))
    assert "Inventory: hosts.ini" in run(HOSTS, "check")
