import pytest


def test_a_default_does_not_rescue_a_play_variable(check):
    check.project("""
        - hosts: web
          vars:
            port: "{{ port | default(80) }}"  <- error
          tasks:
            - debug: msg={{ port }}
    """)


def test_include_vars_that_pass_a_name_to_itself_count(check):
    check.tasks("""
        - include_tasks: part.yml
          vars:
            port: "{{ port }}"  <- error
        -- group_vars/all.yml --
        port: 80
        -- part.yml --
        - debug: msg={{ port }}
    """)


def test_a_list_cannot_extend_itself(check):
    check.tasks("""
        - apt: name={{ packages }}
        -- group_vars/all.yml --
        packages: [git]
        -- group_vars/web.yml --
        packages: "{{ packages + ['nginx'] }}"  <- error
    """)


def test_a_template_that_reads_the_variable_counts(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
          vars:
            title: "{{ title | upper }}"  <- error
        -- templates/a.j2 --
        {{ title }}
    """)


def test_a_variable_that_nothing_reads_is_harmless(check):
    check.tasks("""
        - ping:
          vars: {port: "{{ port }}"}
    """)


def test_an_extra_variable_outranks_the_cycle(check):
    check.tasks(
        """
        - debug: msg={{ port }}
          vars: {port: "{{ port }}"}
    """,
        arguments="site.yml -e port=80",
    )


def test_a_fact_outranks_task_vars(check):
    check.tasks("""
        - set_fact: port=80
        - debug: msg={{ port }}
          vars: {port: "{{ port }}"}
    """)


def test_a_play_variable_may_read_the_inventory_value_through_hostvars(check):
    check.tasks("""
        - debug: msg={{ port }}
          vars: {port: "{{ hostvars[inventory_hostname].port }}"}
        -- group_vars/all.yml --
        port: 80
    """)


def test_a_host_may_take_the_value_of_another_host(check):
    check.tasks("""
        - debug: msg={{ port }}
        -- group_vars/web.yml --
        port: "{{ hostvars[groups.db[0]].port }}"
        -- group_vars/db.yml --
        port: 5432
    """)


def test_a_local_name_may_shadow_the_variable(check):
    check.tasks("""
        - debug: msg={{ peers }}
          vars:
            peers: "{% set peers = groups.db %}{{ peers | join(',') }}"
    """)


def test_a_module_argument_may_share_the_name(check):
    check.tasks("""
        - user: {name: "{{ name_ }}", shell: "{{ shell }}"}
          environment: {shell: "{{ shell }}"}
          vars: {name_: shop, shell: /bin/sh}
    """)


def test_a_chain_of_three_counts_once(check):
    check.tasks("""
        - debug: msg={{ first }}
        - debug: msg={{ second }}
        -- group_vars/all.yml --
        first: "{{ second }}"  <- error
        second: "{{ third }}"
        third: "{{ first }}"
    """)


@pytest.mark.parametrize("group", ["web", "everyone"])
def test_hosts_of_an_unknown_pattern_may_have_the_inventorys_value(check, group):
    check.project(f"""
        - hosts: "{{{{ chosen }}}}"
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        edition: "{{{{ edition | default('free') }}}}"
        -- roles/shop/tasks/main.yml --
        - debug: msg={{{{ edition }}}}
        -- hosts.ini --
        [web]
        web1
        [everyone]
        web1
        db1
        [{group}:vars]
        edition=paid
    """)


def test_a_name_that_the_wrapper_script_passes_is_an_input(check):
    check.project("""
        - hosts: db
          tasks: [debug: msg=leases]
        - hosts: web
          vars: {with_dhcp: "{{ with_dhcp | bool }}"}
          tasks:
            - debug: msg={{ with_dhcp }}
        - hosts: lb
          tasks:
            - debug: msg={{ with_dhcp }}
        -- deploy.sh --
        ansible-playbook site.yml -e with_dhcp=$WITH_DHCP
    """)


@pytest.mark.parametrize(
    ("play_vars", "default", "mark"),
    [("{}", "other", ""), ("{}", "cell", "<- warning"), ("{cell: one}", "cell", "<- error")],
)
def test_a_name_that_is_only_handed_on_is_an_input(check, play_vars, default, mark):
    check.project(f"""
        - hosts: web
          vars: {play_vars}
          roles:
            - role: cells
              cell: "{{{{ cell }}}}"  {mark}
        -- roles/cells/defaults/main.yml --
        {default}: ""
        -- roles/cells/tasks/main.yml --
        - debug: msg={{{{ cell }}}}
    """)
