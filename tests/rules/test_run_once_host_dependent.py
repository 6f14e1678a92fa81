from rules.tables import table


def test_a_condition_on_the_last_host_counts(check):
    check.tasks("""
        - command: migrate  <- error
          run_once: true
          when: inventory_hostname == groups.web[-1]
    """)


def test_a_host_variable_in_the_condition_counts(check):
    check.tasks("""
        - command: migrate  <- error
          run_once: true
          when: leader | default(false)
        -- host_vars/web2.yml --
        leader: true
    """)


def test_a_condition_on_a_role_entry_counts(check):
    check.project("""
        - hosts: app
          roles:
            - role: schema
              when: "'db' in group_names"
        -- roles/schema/tasks/main.yml --
        - command: migrate  <- error
          run_once: true
    """)


def test_the_order_of_the_pattern_decides(check):
    check.tasks(
        """
        - command: migrate  <- error
          run_once: true
          when: "'web' in group_names"
    """,
        hosts="db:web",
    )


def test_a_delegated_registration_covers_one_host_only(check):
    check.tasks("""
        - command: register-backend {{ inventory_hostname }}  <- warning
          run_once: true
          delegate_to: lb1
    """)


def test_a_group_condition_is_a_warning_with_no_inventory(check):
    check.tasks(
        """
        - command: migrate  <- warning
          run_once: true
          when: "'db' in group_names"
    """,
        inventory=False,
        hosts="all",
    )


def test_membership_inherited_from_an_include_is_fine(check):
    check.tasks(
        """
        - include_tasks: schema.yml
          when: "'db' in group_names"
        -- schema.yml --
        - command: migrate
          run_once: true
          when: "'db' in group_names"
    """,
        hosts="app",
    )


def test_membership_inherited_from_an_include_is_fine_with_no_inventory(check):
    check.tasks(
        """
        - include_tasks: schema.yml
          when: inventory_hostname in groups.db
        -- schema.yml --
        - command: migrate
          run_once: true
    """,
        inventory=False,
        hosts="all",
    )


def test_a_condition_that_every_host_meets_is_fine(check):
    check.tasks(
        """
        - command: migrate
          run_once: true
          when: "'app' in group_names"
    """,
        hosts="db",
    )


def test_a_result_that_was_itself_run_once_is_the_same_for_all(check):
    check.tasks("""
        - command: pending-migrations
          register: pending
          run_once: true
        - command: migrate
          run_once: true
          when: pending.stdout != ''
    """)


def test_a_loop_over_all_hosts_is_fine(check):
    check.tasks("""
        - command: register-backend {{ hostvars[item].inventory_hostname }}
          loop: "{{ ansible_play_hosts }}"
          run_once: true
          delegate_to: lb1
    """)


def test_electing_the_first_host_is_fine(check):
    check.tasks("""
        - set_fact: leader={{ inventory_hostname }}
          run_once: true
        - command: join {{ leader }}
          when: inventory_hostname != leader
    """)


def test_any_one_host_may_speak_to_its_own_service(check):
    check.tasks("""
        - uri: url=http://{{ inventory_hostname }}:9200/_cluster/settings method=PUT
          run_once: true
        - command: cluster init --advertise {{ ansible_default_ipv4.address }}
          run_once: true
        - set_fact: stamp={{ ansible_date_time.epoch }}
          run_once: true
    """)


def test_serial_one_makes_every_host_the_first(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - command: migrate
              run_once: true
              when: inventory_hostname == 'web2'
    """)


@table(
    "hosts task level",
    shared=(
        "web",
        "set_fact: 'n={{ groups.web.index(inventory_hostname) }}', run_once: true",
        "warning",
    ),
    by_each_host=("web", "set_fact: 'n={{ groups.web.index(inventory_hostname) }}'", None),
    one_host=(
        "web1",
        "set_fact: 'n={{ groups.web.index(inventory_hostname) }}', run_once: true",
        None,
    ),
    only_shown=(
        "web",
        "debug: 'msg={{ groups.web.index(inventory_hostname) }}', run_once: true",
        None,
    ),
)
def test_a_place_in_a_list_is_each_hosts_own(check):
    check.project("""
        - hosts: $hosts
          tasks:
            - {$task}  <- $level
    """)


@table(
    "condition level",
    second_host=("inventory_hostname == 'db1'", "error"),
    second_host_at_times=(
        "inventory_hostname == 'db1' and ansible_processor_count == 2",
        "warning",
    ),
    group_of_the_first=("\"'web' in group_names\"", "note"),
    first_by_name=("inventory_hostname == 'web1'", None),
    first_of_a_shared_group=("inventory_hostname == groups.app[0]", None),
    by_a_variable=("is_first", None),
    no_host=("false", None),
)
def test_which_conditions_depend_on_who_comes_first(check):
    check.project("""
        - hosts: web1:db1
          vars: {is_first: "{{ 'web' in group_names }}"}
          tasks:
            - command: migrate  <- $level
              run_once: true
              when: $condition
    """)


@table(
    "that level",
    only_the_first_passes=("inventory_hostname == 'web1'", "warning"),
    both_pass=("inventory_hostname != 'db1'", None),
    neither_passes=("inventory_hostname == 'db1'", None),
)
def test_an_assertion_is_made_for_the_first_host_alone(check):
    check.tasks("""
        - {assert: {that: "$that"}, run_once: true}  <- $level
    """)


@table(
    "word level",
    each_its_own=("{{ inventory_hostname }}", "warning"),
    always_the_first=("{{ 'web1' if inventory_hostname else '' }}", None),
    the_second_or_none=("{{ 'web2' if inventory_hostname == 'web2' else 'none' }}", None),
    both_alike=("{{ 'web1 web2' if inventory_hostname else '' }}", None),
)
def test_arguments_count_only_if_each_host_names_itself(check):
    check.tasks("""
        - {command: "enrol $word", run_once: true, delegate_to: lb1}  <- $level
    """)


@table("first level", has_run=("keys", None), has_not=("other", "warning"))
def test_a_role_runs_once_also_for_hosts_that_an_input_picks(check):
    check.project("""
        - hosts: "{{ stage }}_shop"
          roles:
            - $first
            - {role: worker, when: "'worker' in inventory_hostname"}
        -- roles/worker/meta/main.yml --
        dependencies: [keys]
        -- roles/other/tasks/main.yml --
        - ping:
        -- roles/keys/tasks/main.yml --
        - {command: list-keys, run_once: true}  <- $level
        -- hosts.ini --
        [live_shop]
        front1
        worker1
        [test_shop]
        front2
    """)


@table("condition level", always=("true", "error"), at_times=("ansible_memtotal_mb > 9", "warning"))
def test_a_task_that_only_some_runs_reach_is_no_error(check):
    check.tasks("""
        - {include_tasks: once.yml, when: $condition}
        -- once.yml --
        - {command: migrate, run_once: true, when: inventory_hostname == 'web2'}  <- $level
    """)
