def test_dotted_access_counts(check):
    check.tasks(
        """
        - set_fact: id={{ groups.db.index(inventory_hostname) + 1 }}  <- error
    """,
        hosts="app",
    )


def test_a_sorted_copy_of_the_group_counts(check):
    check.tasks(
        """
        - debug: msg="{{ (groups['db'] | sort).index(inventory_hostname) }}"  <- error
    """,
        hosts="app",
    )


def test_a_lookup_through_groups_get_counts(check):
    check.tasks(
        """
        - debug: msg="{{ groups.get('db', []).index(inventory_hostname) }}"  <- error
    """,
        hosts="app",
    )


def test_a_default_does_not_rescue_the_lookup(check):
    check.tasks(
        """
        - debug: msg="{{ groups.db.index(inventory_hostname) | default(0) }}"  <- error
    """,
        hosts="app",
    )


def test_a_guard_does_not_protect_the_loop(check):
    check.tasks(
        """
        - debug: msg={{ item }}
          loop: "{{ groups.db[:groups.db.index(inventory_hostname)] }}"  <- error
          when: inventory_hostname in groups.db
    """,
        hosts="app",
    )


def test_a_role_parameter_names_the_group(check):
    check.project("""
        - hosts: web
          roles:
            - {role: peer, peer_group: db}
        -- roles/peer/tasks/main.yml --
        - debug: msg="{{ groups[peer_group].index(inventory_hostname) }}"  <- error
    """)


def test_a_loop_over_a_wider_group_looks_up_strangers(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% for host in groups.app %}
        {{ groups.db.index(host) }}  <- error
        {% endfor %}
    """)


def test_the_else_branch_of_a_guard_holds_the_strangers(check):
    check.tasks(
        """
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% if 'db' in group_names %}
        member
        {% else %}
        {{ groups.db.index(inventory_hostname) }}  <- error
        {% endif %}
    """,
        hosts="app",
    )


def test_a_guard_joined_by_or_admits_strangers(check):
    check.tasks(
        """
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"  <- error
          when: "'db' in group_names or 'lb' in group_names"
    """,
        hosts="all",
    )


def test_a_block_of_a_child_template_is_rendered(check):
    check.tasks(
        """
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% extends 'base.j2' %}
        {% block id %}{{ groups.db.index(inventory_hostname) }}{% endblock %}  <- error
        -- templates/base.j2 --
        id={% block id %}{% endblock %}
    """,
        hosts="app",
    )


def test_a_template_lookup_counts(check):
    check.tasks(
        """
        - debug: msg="{{ lookup('template', 'a.j2') }}"
        -- templates/a.j2 --
        {{ groups.db.index(inventory_hostname) }}  <- error
    """,
        hosts="app",
    )


def test_delegation_does_not_change_the_host(check):
    check.tasks("""
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"  <- error
          delegate_to: db1
    """)


def test_a_handler_counts(check):
    check.project("""
        - hosts: app
          tasks:
            - command: /bin/true
              notify: changed
          handlers:
            - command: join {{ groups.db.index(inventory_hostname) }}  <- error
              listen: changed
    """)


def test_ternary_with_a_failing_unchosen_argument_is_fine(check):
    check.tasks(
        """
        - debug:
            msg: "{{ ('db' in group_names) | ternary(groups.db.index(inventory_hostname), 0) }}"
    """,
        hosts="app",
    )


def test_a_union_pattern_does_not_imply_membership(check):
    check.tasks(
        """
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"  <- warning
    """,
        inventory=False,
        hosts="db:web",
    )


def test_another_group_does_not_imply_membership(check):
    check.tasks(
        """
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"  <- warning
    """,
        inventory=False,
    )


def test_guards_hold_with_no_inventory(check):
    check.tasks(
        """
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"
          when: inventory_hostname in groups.db | default([])
        - debug: msg="{{ groups.db.index(inventory_hostname) if 'db' in group_names else 0 }}"
        - debug: msg="{{ groups.all.index(inventory_hostname) }}"
    """,
        inventory=False,
        hosts="all",
    )


def test_every_spelling_of_a_guard_counts(check):
    check.tasks(
        """
        - vars:
            id: "{{ groups.db.index(inventory_hostname) }}"
            is_db: "{{ inventory_hostname in groups.db }}"
          block:
            - {debug: "msg={{ id }}", when: is_db | bool}
            - {debug: "msg={{ id }}", when: "'web' not in group_names"}
            - {debug: "msg={{ id }}", when: "group_names | intersect(['db']) | length > 0"}
            - {debug: "msg={{ id }}", when: "groups.db is contains inventory_hostname"}
            - {debug: "msg={{ id }}", when: "inventory_hostname is in groups.db"}
            - {debug: "msg={{ id }}", when: "groups.db.count(inventory_hostname) > 0"}
            - {debug: "msg={{ id }}", when: "inventory_hostname == groups.db | last"}
            - {debug: "msg={{ id }}", when: "inventory_hostname.startswith('db')"}
            - {debug: "msg={{ id }}", when: "inventory_hostname is match('db')"}
    """,
        hosts="app",
    )


def test_a_variable_of_the_group_is_a_guard(check):
    check.tasks(
        """
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"
          when: stores_data | default(false)
        -- group_vars/db.yml --
        stores_data: true
    """,
        hosts="app",
    )


def test_end_host_is_a_guard(check):
    check.tasks(
        """
        - meta: end_host
          when: "'db' not in group_names"
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"
    """,
        hosts="app",
    )


def test_an_assertion_is_a_guard_with_no_inventory(check):
    check.tasks(
        """
        - assert:
            that: inventory_hostname in groups['db']
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"
    """,
        inventory=False,
        hosts="all",
    )


def test_a_guard_on_an_imported_playbook_counts(check):
    check.project("""
        - import_playbook: ids.yml
          when: "'db' in group_names"
        -- ids.yml --
        - hosts: app
          tasks:
            - debug: msg="{{ groups.db.index(inventory_hostname) }}"
    """)


def test_a_handler_runs_only_where_it_was_notified(check):
    check.project("""
        - hosts: app
          tasks:
            - command: /bin/true
              when: "'db' in group_names"
              notify: join
          handlers:
            - name: join
              command: join {{ groups.db.index(inventory_hostname) }}
    """)


def test_a_filtered_for_loop_is_a_guard(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% for host in groups.app if host in groups.db %}{{ groups.db.index(host) }}{% endfor %}
        {{ (groups.web + groups.db).index(inventory_hostname) }}
        {% macro unused() %}{{ groups.db.index(inventory_hostname) }}{% endmacro %}
    """)


def test_an_excluding_pattern_leaves_only_members(check):
    check.tasks(
        """
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"
    """,
        hosts="app:!web",
    )


def test_add_host_makes_a_member(check):
    check.tasks("""
        - add_host: name={{ item }} groups=db
          loop: "{{ ansible_play_hosts }}"
        - debug: msg="{{ groups.db.index(inventory_hostname) }}"
    """)


def test_a_short_name_is_found_among_short_names(check):
    check.tasks("""
        - debug: msg="{{ groups.web.index(ansible_hostname) }}"
        - debug: msg="{{ groups.web.index(inventory_hostname_short) }}"
    """)


def test_an_address_is_looked_up_among_addresses(check):
    check.tasks("""
        - debug:
            msg: "{{ (groups.web | map('extract', hostvars, 'ip') | list).index(ip) }}"
        -- hosts.ini --
        [web]
        web1 ip=10.0.0.1
        web2 ip=10.0.0.2
    """)


def test_a_host_looks_itself_up_in_its_own_group(check):
    check.tasks(
        """
        - debug: msg="{{ groups[tier].index(inventory_hostname) }}"
        - debug: msg="{{ groups[group_names[-1]].index(inventory_hostname) }}"
        -- group_vars/web.yml --
        tier: web
        -- group_vars/db.yml --
        tier: db
    """,
        hosts="app",
    )


def test_a_host_variable_overrides_the_lookup_for_strangers(check):
    check.tasks(
        """
        - debug: msg={{ node_id }}
        -- group_vars/all.yml --
        node_id: "{{ groups.db.index(inventory_hostname) }}"
        -- group_vars/web.yml --
        node_id: 0
    """,
        hosts="app",
    )


def test_hostvars_evaluate_the_lookup_for_its_own_host(check):
    check.tasks("""
        - debug: msg={{ hostvars[item].node_id }}
          loop: "{{ groups.db }}"
        -- group_vars/all.yml --
        node_id: "{{ groups.db.index(inventory_hostname) }}"
    """)


def test_a_pattern_from_a_variable_implies_the_same_group(check):
    check.tasks(
        """
        - debug: msg="{{ groups[target].index(inventory_hostname) }}"
    """,
        inventory=False,
        hosts='"{{ target }}"',
    )


def test_a_disabled_item_of_a_service_map_is_not_looked_up(check):
    check.tasks(
        """
        - debug: msg="{{ groups[item.value.group].index(inventory_hostname) }}"
          with_dict: {store: {group: db}, shop: {group: web}}
          when: inventory_hostname in groups[item.value.group]
    """,
        hosts="app",
    )


def test_a_selection_that_is_tested_or_has_a_default_is_fine(check):
    for inventory in (True, False):
        check.tasks(
            """
            - set_fact:
                mine: "{{ groups.db | select('eq', inventory_hostname) | list }}"
            - debug: msg={{ mine | first | default('none') }}
            - debug: msg={{ mine | first }}
              when: mine | length > 0
            - debug: msg={{ dict(groups.db | zip(range(9))).get(inventory_hostname) }}
        """,
            hosts="all",
            inventory=inventory,
        )


def test_a_mapping_of_an_open_group_may_lack_the_host(check):
    check.tasks(
        """
        - vars: {ids: "{{ dict(groups.db | sort | zip(range(9))) }}"}
          block:
            - debug: msg={{ ids[inventory_hostname] }}  <- warning
            - debug: msg={{ ids[inventory_hostname] }}
              when: inventory_hostname in ids
    """,
        hosts="all",
        inventory=False,
    )


def test_a_file_that_no_play_reaches_is_run_on_the_hosts_of_its_role(check):
    check.project(
        """
        - hosts: db
          roles: [store]
        -- roles/store/tasks/main.yml --
        - ping:
        -- roles/store/tasks/spare.yml --
        - debug: msg={{ groups.db.index(inventory_hostname) }}
        - debug: msg={{ groups.web.index(inventory_hostname) }}  <- warning
        -- roles/store/README.md --
        Enter it with `tasks_from: spare`.
    """,
        inventory=False,
        arguments=".",
    )
