from tables import table


def test_dotted_access_to_an_absent_group_counts(check):
    check.tasks("""
        - debug: msg={{ groups.cache | join(',') }}  <- error
    """)


def test_a_loop_over_an_absent_group_counts(check):
    check.tasks("""
        - debug: msg={{ item }}
          with_items: "{{ groups['cache'] }}"  <- error
    """)


def test_a_membership_test_reads_the_group(check):
    check.tasks("""
        - ping:
          when: inventory_hostname in groups['cache']  <- error
    """)


def test_a_false_condition_does_not_protect_delegation(check):
    check.tasks("""
        - ping:
          delegate_to: "{{ groups.cache[0] }}"  <- error
          when: "'cache' in groups"
    """)


def test_first_of_an_empty_yaml_group_counts(check):
    check.tasks("""
        - debug: msg={{ groups.cache | first }}  <- error
        -- hosts.yml --
        all:
          children:
            web: {hosts: {web1: }}
            cache: {hosts: {}}
    """)


def test_a_group_made_later_does_not_exist_yet(check):
    check.tasks("""
        - debug: msg={{ groups.blue | length }}  <- error
        - group_by: key=blue
    """)


def test_a_mistyped_part_of_a_pattern_is_a_warning(check):
    check.project("""
        - hosts: databases:webserver  <- warning
          tasks:
            - ping:
        -- hosts.ini --
        [webservers]
        web1
        [databases]
        db1
    """)


def test_a_default_rescues_an_absent_group_after_filters(check):
    check.tasks("""
        - debug: msg="{{ groups.cache | first | default('') }} {{ groups.cache[0] | d('') }}"
        - debug: msg="{{ groups.get('cache', []) | length }} {{ groups.ungrouped }}"
    """)


def test_a_guard_protects_a_loop(check):
    check.tasks("""
        - debug: msg={{ item }}
          loop: "{{ groups.cache }}"
          when: groups.cache is defined
    """)


def test_a_guarded_include_protects_delegation(check):
    check.tasks("""
        - include_tasks: warm.yml
          when: groups.cache | default([]) | length > 0
        -- warm.yml --
        - ping:
          delegate_to: "{{ groups.cache[0] }}"
    """)


def test_a_play_on_an_empty_group_never_reads_it(check):
    check.project("""
        - hosts: cache
          tasks:
            - debug: msg={{ groups.cache[0] }}
        -- hosts.ini --
        [web]
        web1
        [cache]
    """)


def test_an_optional_play_on_an_absent_group_is_fine(check):
    check.project("""
        - hosts: monitoring
          tasks:
            - debug: msg={{ groups.monitoring[0] }}
        - hosts: web:!canary
          tasks:
            - ping:
    """)


def test_any_group_may_exist_with_no_inventory(check):
    check.tasks(
        """
        - debug: msg={{ groups.cache[0] }}
    """,
        inventory=False,
    )


def test_a_group_named_from_facts_may_exist(check):
    check.tasks("""
        - group_by: key={{ ansible_distribution | lower }}
        - debug: msg={{ groups.debian | length }}
    """)


def test_a_sample_inventory_of_empty_groups_is_fine(check):
    check.tasks("""
        - debug: msg={{ groups.cache[0] }}
        -- hosts.ini --
        [web]
        [cache]
    """)


def test_a_refreshed_inventory_may_have_new_groups(check):
    check.tasks("""
        - command: provision --write-inventory
          delegate_to: localhost
          run_once: true
        - meta: refresh_inventory
        - debug: msg={{ groups.cache[0] }}
    """)


def test_a_group_filled_in_a_loop_of_unknown_items_may_have_hosts(check):
    check.tasks("""
        - add_host: name={{ item }} group=fresh
          loop: "{{ new_addresses }}"
        - debug: msg={{ groups.fresh[0] }}
    """)


def test_a_group_that_is_read_throughout_belongs_to_another_inventory(check):
    check.project(
        """
        - hosts: all
          tasks:
            - debug: msg={{ groups['spare'] }}  <- warning
            - debug: msg={{ groups['damaged'] }}
            - debug: msg={{ groups['damaged'] | length }}
            - debug: msg={{ groups['damaged'] | first }}
            - debug: msg={{ groups['damaged'] | last }}
        -- inventory.sample.ini --
        [web]
        web1
        """,
        inventory=False,
    )


@table("hosts", with_hosts=("mon1",), a_sample_without=("# mon1",))
def test_a_pattern_with_another_ending(check):
    check.project("""
        - hosts: monitoring  <- warning with "'monitors'"
          tasks: [ping: ]
        -- hosts.ini --
        [monitors]
        $hosts
    """)
