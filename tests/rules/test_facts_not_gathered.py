from rules.tables import table


def test_a_fact_in_a_template_counts(check):
    check.project("""
        - hosts: web
          gather_facts: no
          tasks:
            - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {{ ansible_facts['default_ipv4']['address'] }}  <- error
    """)


def test_explicit_gathering_turns_facts_off(check):
    check.tasks("""
        - debug: msg={{ ansible_hostname }}  <- error
        -- ansible.cfg --
        [defaults]
        gathering = explicit
    """)


def test_a_filtered_setup_leaves_other_facts_out(check):
    check.project("""
        - hosts: web
          gather_facts: false
          tasks:
            - setup: filter=ansible_distribution*
            - debug: msg={{ ansible_distribution_version }}
            - debug: msg={{ ansible_memtotal_mb }}  <- error
    """)


def test_a_minimal_subset_leaves_the_network_out(check):
    check.project("""
        - hosts: web
          gather_subset: ["!all"]
          tasks:
            - debug: msg={{ ansible_distribution }}
            - debug: msg={{ ansible_default_ipv4.address }}  <- error
    """)


def test_extract_reads_facts_of_hosts_outside_the_play(check):
    check.tasks("""
        - debug:
            msg: "{{ groups.db | map('extract', hostvars, 'ansible_fqdn') | list }}"  <- error
    """)


def test_a_delegated_setup_gives_the_facts_to_the_caller(check):
    check.tasks("""
        - setup:
          delegate_to: db1
        - debug: msg={{ hostvars.db1.ansible_fqdn }}  <- error
    """)


def test_service_facts_need_their_own_module(check):
    check.tasks("""
        - debug: msg={{ ansible_facts.services['shop.service'].state }}  <- error
    """)


def test_a_play_without_facts_counts_with_no_inventory(check):
    check.project(
        """
        - hosts: web
          gather_facts: false
          tasks:
            - debug: msg={{ ansible_date_time.date }}  <- error
    """,
        inventory=False,
    )


def test_facts_may_be_read_on_invented_hosts(check):
    check.project(
        """
        - hosts: all
        - hosts: web
          gather_facts: false
          tasks:
            - debug: msg="{{ ansible_fqdn }} {{ hostvars[groups.db[0]].ansible_fqdn }}"
    """,
        inventory=False,
    )


def test_invented_groups_may_overlap(check):
    check.project(
        """
        - hosts: cluster
          tasks:
            - debug: msg={{ hostvars[item].ansible_fqdn }}
              loop: "{{ groups.masters }}"
    """,
        inventory=False,
    )


def test_magic_variables_are_no_facts(check):
    check.project("""
        - hosts: web
          gather_facts: false
          tasks:
            - debug: msg="{{ ansible_version.full }} {{ ansible_play_hosts }} {{ ansible_host }}"
            - debug: msg="{{ ansible_check_mode }} {{ ansible_playbook_python }}"
            - debug: msg="{{ ansible_connection }} {{ ansible_run_tags }} {{ ansible_forks }}"
    """)


def test_setup_only_when_facts_are_missing_is_enough(check):
    check.project("""
        - hosts: web
          gather_facts: false
          tasks:
            - ansible.builtin.gather_facts:
              when: ansible_os_family is not defined
            - debug: msg={{ ansible_os_family }}
    """)


def test_fact_modules_supply_their_own_facts(check):
    check.project("""
        - hosts: web
          gather_facts: false
          tasks:
            - package_facts:
            - service_facts:
            - getent: database=passwd
            - debug: msg="{{ ansible_facts.packages }} {{ ansible_facts.services }}"
            - debug: msg={{ ansible_facts.getent_passwd }}
    """)


def test_a_default_or_a_variable_stands_in_for_a_fact(check):
    check.project("""
        - hosts: web
          gather_facts: false
          vars: {ansible_os_family: Debian}
          tasks:
            - debug: msg="{{ ansible_os_family }} {{ ansible_fqdn | default(inventory_hostname) }}"
    """)


def test_a_later_filtered_setup_keeps_earlier_facts(check):
    check.tasks("""
        - action: setup filter=ansible_local
        - debug: msg={{ ansible_memtotal_mb }}
    """)


def test_a_playbook_that_is_only_imported_has_the_facts_of_its_importers(check):
    check.project(
        """
        - {hosts: web, tasks: []}
        - import_playbook: shop.yml
        -- upgrade.yml --
        - {hosts: web, tasks: []}
        - import_playbook: shop.yml
          vars: {stage: renew}
        -- shop.yml --
        - hosts: web
          gather_facts: false
          tasks:
            - include_tasks: "steps/{{ stage }}.yml"
        -- steps/renew.yml --
        - debug: msg={{ ansible_hostname }}
    """,
        arguments=".",
    )


def test_a_test_for_the_fact_guards_its_read(check):
    check.project("""
        - hosts: web
          gather_facts: false
          tasks:
            - debug: msg="{% if 'fqdn' in ansible_facts %}{{ ansible_facts.fqdn }}{% endif %}"
    """)


def test_a_fact_that_the_play_demands_is_an_input(check):
    check.project("""
        - hosts: web
          gather_facts: false
          tasks:
            - fail: msg="pass it with -e"
              when: ansible_user_dir is undefined
            - debug: msg={{ ansible_user_dir }}
            - debug: msg={{ ansible_fqdn }}  <- error
    """)


def test_with_no_inventory_a_group_may_be_a_part_of_the_plays(check):
    check.project(
        """
        - hosts: store
          tasks:
            - debug: msg={{ hostvars[groups.primary[0]].ansible_hostname }}
            - debug: msg={{ hostvars[groups.backup[0]].ansible_hostname }}
              when: inventory_hostname not in groups.backup
    """,
        inventory=False,
    )


@table(
    "cache timeout level",
    never_expires=("jsonfile", 0, None),
    expires=("jsonfile", 600, "warning"),
    none=("memory", 0, "error"),
)
def test_a_cache_may_hold_the_facts(check):
    check.project("""
        - hosts: web
          gather_facts: false
          tasks:
            - debug: msg={{ ansible_hostname }}  <- $level
        -- ansible.cfg --
        [defaults]
        fact_caching = $cache
        fact_caching_timeout = $timeout
    """)
