from rules.tables import table


def test_a_return_code_skipped_by_a_block_counts(check):
    check.tasks(
        """
        - when: "'db' in group_names"
          block:
            - command: probe
              register: probe
        - ping:
          when: probe.rc == 0  <- error
    """,
        hosts="app",
    )


def test_a_skipped_result_is_defined(check):
    check.tasks(
        """
        - command: probe
          register: probe
          when: "'db' in group_names"
        - debug: msg={{ probe.stdout }}  <- error
          when: probe is defined
    """,
        hosts="app",
    )


def test_a_skipped_result_has_succeeded(check):
    check.tasks(
        """
        - command: probe
          register: probe
          when: "'db' in group_names"
        - debug: msg={{ probe['stdout_lines'] }}  <- error
          when: probe is succeeded
    """,
        hosts="app",
    )


def test_a_skipped_import_still_registers(check):
    check.tasks("""
        - import_tasks: probe.yml
          when: inventory_hostname == 'web1'
        - debug: msg={{ probe.stdout }}  <- error
        -- probe.yml --
        - command: probe
          register: probe
    """)


def test_a_skipped_result_of_another_host_counts(check):
    check.tasks("""
        - command: probe
          register: probe
          when: inventory_hostname == groups.web[0]
        - debug: msg={{ hostvars[groups.web[1]].probe.stdout }}  <- error
    """)


def test_a_looped_stat_has_only_results(check):
    check.tasks("""
        - stat: path={{ item }}
          with_items: [/a, /b]
          register: found
        - ping:
          when: found.stat.exists  <- error
    """)


def test_a_skipped_item_has_no_output(check):
    check.tasks("""
        - command: probe {{ item }}
          loop: [a, b]
          when: item != 'b'
          register: probes
        - debug: msg={{ item.stdout }}  <- error
          loop: "{{ probes.results }}"
    """)


def test_a_skip_that_rests_on_a_fact_is_a_warning(check):
    check.tasks("""
        - command: probe
          register: probe
          when: ansible_os_family == 'Debian'
        - debug: msg={{ probe.stdout }}  <- warning
    """)


def test_the_result_of_the_host_that_ran_may_be_read(check):
    check.tasks("""
        - command: probe
          register: probe
          when: inventory_hostname == groups.web[0]
        - debug: msg={{ hostvars[groups.web[0]].probe.stdout }}
    """)


def test_the_same_condition_in_other_words_is_a_guard(check):
    check.tasks("""
        - command: probe
          register: probe
          when: not ansible_os_family == "Debian"
        - debug: msg={{ probe.stdout }}
          when: ansible_os_family != 'Debian'
        - debug: msg={{ probe.stdout }}
          when: probe is changed
        - debug: msg={{ probe.stdout }}
          when: not probe.skipped | default(false)
        - debug: msg={{ probe.stdout }}
          when: "'stdout' in probe"
    """)


def test_short_circuits_protect_a_chain_of_probes(check):
    check.tasks("""
        - stat: path=/opt/shop
          register: binary
        - command: shop --version
          register: version
          when: binary.stat.exists
        - command: install-shop
          when: not binary.stat.exists or '2.0' not in version.stdout
    """)


def test_a_narrower_condition_is_a_guard(check):
    check.tasks("""
        - command: probe
          register: probe
          when: ansible_distribution in ['Debian', 'Ubuntu']
        - debug: msg={{ probe.stdout }}
          when: ansible_distribution == 'Ubuntu'
    """)


def test_a_command_with_creates_still_has_output(check):
    check.tasks("""
        - command: probe creates=/opt/shop
          register: probe
        - debug: msg="{{ probe.stdout }} {{ probe.rc }}"
    """)


def test_a_skipped_loop_may_be_looped_over(check):
    check.tasks("""
        - command: probe {{ item }}
          loop: [a, b]
          when: ansible_os_family == 'Debian'
          register: probes
        - debug: msg={{ item.stdout }}
          loop: "{{ probes.results }}"
          when: item is not skipped
    """)


def test_modules_with_their_own_results_key_are_fine(check):
    check.tasks("""
        - yum: list=installed
          register: installed
        - debug: msg={{ installed.results }}
    """)


def test_a_result_may_be_read_in_a_lone_role(check):
    check.project(
        """
        -- roles/shop/defaults/main.yml --
        shop_probe: false
        -- roles/shop/tasks/main.yml --
        - command: probe
          register: probe
          when: shop_probe
        - debug: msg={{ probe.stdout }}
          when: shop_probe | bool
    """,
        inventory=False,
        arguments="roles/shop",
    )


@table(
    "said", names_the_part=('with "shop.user is not set"',), not_the_whole=('without "shop is"',)
)
def test_a_witness_does_not_test_a_part_of_what_it_says_is_not_set(check):
    check.role("""
        - command: fetch
          register: fetched
          when: [shop.source is match('http'), shop.user is defined]
        - debug: msg={{ fetched.stdout }}  <- warning $said
          when: shop.source is match('http')
    """)


@table("release level", too_new=("2.0", "warning"), old_enough=("0.9", None))
def test_a_test_that_is_written_as_a_filter_still_decides(check):
    check.project("""
        - hosts: web
          vars: {release: "$release"}
          tasks:
            - command: probe
              register: probe
              when: [ansible_processor_count == 2, "release | version_compare('1.0', '<')"]
            - debug: msg={{ probe.stdout }}  <- $level
              when: ansible_processor_count == 2
    """)
