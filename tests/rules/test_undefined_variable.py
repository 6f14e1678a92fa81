import pytest
from rules.tables import table


def test_a_default_of_a_role_in_another_play_does_not_reach(check):
    check.project("""
        - hosts: db
          roles: [store]
        - hosts: web
          tasks:
            - debug: msg={{ store_port }}  <- error
        -- roles/store/defaults/main.yml --
        store_port: 5432
        -- roles/store/tasks/main.yml --
        - debug: msg={{ store_port }}
    """)


def test_play_vars_end_with_their_play(check):
    check.project("""
        - hosts: web
          vars: {release: 3}
          tasks:
            - debug: msg={{ release }}
        - hosts: web
          tasks:
            - debug: msg={{ release }}  <- error
    """)


def test_a_fact_set_on_localhost_does_not_reach_other_hosts(check):
    check.project("""
        - hosts: localhost
          tasks:
            - set_fact: release=3
        - hosts: web
          tasks:
            - command: deploy {{ release }}  <- error
    """)


def test_a_result_registered_on_other_hosts_does_not_reach(check):
    check.project("""
        - hosts: db
          tasks:
            - command: make-token
              register: token
        - hosts: web
          tasks:
            - command: join {{ token.stdout }}  <- error
    """)


def test_a_fact_read_before_it_is_set_is_undefined(check):
    check.tasks("""
        - command: deploy {{ release }}  <- error
        - set_fact: release=3
    """)


def test_keys_of_one_set_fact_do_not_see_each_other(check):
    check.tasks("""
        - set_fact:
            base: /srv
            logs: "{{ base }}/logs"  <- error
    """)


def test_a_fact_set_on_some_hosts_is_missing_on_the_rest(check):
    check.tasks(
        """
        - set_fact: tier=data
          when: "'db' in group_names"
        - debug: msg={{ tier }}  <- error
    """,
        hosts="app",
    )


def test_defaults_of_an_included_role_are_private(check):
    check.tasks("""
        - include_role: name=store
        - debug: msg={{ store_port }}  <- error
        -- roles/store/defaults/main.yml --
        store_port: 5432
        -- roles/store/tasks/main.yml --
        - debug: msg={{ store_port }}
    """)


def test_a_host_variable_missing_on_one_host_counts_in_a_condition(check):
    check.tasks("""
        - command: promote
          when: priority > 1  <- error
        -- host_vars/web1.yml --
        priority: 2
    """)


def test_an_item_that_lacks_a_key_counts(check):
    check.tasks("""
        - user: name={{ item.name }} shell={{ item.shell }}  <- error
          with_items:
            - {name: a, shell: /bin/sh}
            - {name: b}
    """)


def test_extract_from_hostvars_needs_the_key_on_every_host(check):
    check.tasks("""
        - debug: msg="{{ groups.db | map('extract', hostvars, 'node_id') | join(',') }}"  <- error
        -- host_vars/db1.yml --
        node_id: 1
    """)


def test_hostvars_omit_play_vars(check):
    check.project("""
        - hosts: web
          vars: {port: 80}
          tasks:
            - debug: msg={{ hostvars[inventory_hostname].port }}  <- error
    """)


def test_a_key_read_in_an_imported_macro_counts(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% from 'macros.j2' import line %}
        {{ line(settings) }}
        -- templates/macros.j2 --
        {% macro line(given) %}{{ given.prot }}{% endmacro %}  <- error
        -- group_vars/all.yml --
        settings: {port: 80}
    """)


def test_a_skipped_include_registers_nothing(check):
    check.tasks("""
        - include_tasks: probe.yml
          when: inventory_hostname == 'web1'
        - debug: msg={{ probe.rc }}  <- error
        -- probe.yml --
        - command: probe
          register: probe
    """)


def test_a_near_miss_in_a_handler_is_a_warning(check):
    check.project("""
        - hosts: web
          vars: {listen_port: 80}
          tasks:
            - command: /bin/true
              notify: tell
          handlers:
            - name: tell
              debug: msg={{ listen_prot }}  <- warning
    """)


def test_a_mistyped_magic_variable_is_a_warning(check):
    check.tasks("""
        - debug: msg={{ inventory_hostame }}  <- warning
    """)


def test_an_unknown_name_is_an_input(check):
    check.tasks("""
        - command: deploy {{ release_tag }} {{ vault_deploy_token }}
    """)


def test_an_asserted_name_is_an_input_even_when_it_resembles_another(check):
    check.tasks("""
        - assert: {that: db_passwords is defined}
        - debug: msg={{ db_passwords }}
        -- group_vars/all.yml --
        db_password: x
    """)


def test_a_name_in_argument_specs_is_an_input(check):
    check.project(
        """
        -- roles/store/meta/argument_specs.yml --
        argument_specs:
          main:
            options:
              store_ports: {type: list, required: true}
        -- roles/store/defaults/main.yml --
        store_port: 1
        -- roles/store/tasks/main.yml --
        - debug: msg={{ store_ports }}
    """,
        inventory=False,
        arguments="roles/store",
    )


def test_defaults_of_a_later_role_in_the_play_are_visible(check):
    check.project("""
        - hosts: web
          pre_tasks:
            - debug: msg={{ store_port }}
          roles: [shop, store]
        -- roles/shop/tasks/main.yml --
        - debug: msg="{{ store_port }} {{ store_home }}"
        -- roles/store/defaults/main/ports.yml --
        store_port: 5432
        -- roles/store/vars/main.yml --
        store_home: /srv
    """)


def test_public_and_imported_roles_export_their_defaults(check):
    check.tasks("""
        - debug: msg={{ mill_port }}
        - include_role: {name: store, public: true}
        - import_role: {name: mill}
        - debug: msg={{ store_port }}
        -- roles/store/defaults/main.yml --
        store_port: 5432
        -- roles/mill/defaults/main.yml --
        mill_port: 1
    """)


def test_an_included_role_sees_the_defaults_of_its_caller(check):
    check.tasks("""
        - include_role: name=outer
        -- roles/outer/defaults/main.yml --
        outer_port: 1
        -- roles/outer/tasks/main.yml --
        - include_role: name=inner
        -- roles/inner/tasks/main.yml --
        - debug: msg={{ outer_port }}
    """)


def test_run_once_shares_facts_and_results_with_every_host(check):
    check.tasks("""
        - command: make-token
          register: token
          run_once: true
          delegate_to: db1
        - set_fact: secret={{ token.stdout }}
          run_once: true
        - debug: msg="{{ token.stdout }} {{ secret }} {{ hostvars.web2.secret }}"
    """)


def test_delegated_facts_reach_their_hosts(check):
    check.project("""
        - hosts: localhost
          tasks:
            - set_fact: release=3
              delegate_to: "{{ item }}"
              delegate_facts: true
              with_items: "{{ groups.web }}"
            - add_host: name=holder token=x
            - add_host: name={{ item }} colour=blue
              loop: "{{ groups.web }}"
        - hosts: web
          tasks:
            - debug: msg="{{ release }} {{ colour }} {{ hostvars.holder.token }}"
    """)


def test_group_by_brings_the_variables_of_the_group(check):
    check.project("""
        - hosts: web
          tasks:
            - group_by: key=os_{{ ansible_os_family }}
            - debug: msg={{ package }}
        -- group_vars/os_Debian.yml --
        package: apache2
        -- group_vars/os_RedHat.yml --
        package: httpd
    """)


def test_a_fact_set_for_both_common_families_is_missing_only_on_a_rare_one(check):
    check.tasks("""
        - set_fact: package=apache2
          when: ansible_os_family == 'Debian'
        - set_fact: package=httpd
          when: ansible_os_family == 'RedHat'
        - debug: msg={{ package }}  <- note
    """)


def test_a_dict_with_a_computed_key_may_hold_any_key(check):
    check.tasks("""
        - set_fact:
            ports: "{{ ports | default({}) | combine({item: 80}) }}"
          loop: "{{ services }}"
        - set_fact:
            by_name: "{{ {ansible_hostname: 1, 'fixed': 2} }}"
        - debug: msg="{{ ports.shop }} {{ by_name.web1 }}"
    """)


def test_merged_dicts_keep_their_keys(check):
    check.tasks("""
        - debug: msg="{{ mailer.spool }} {{ mailer.port }}"
        -- ansible.cfg --
        [defaults]
        hash_behaviour = merge
        -- group_vars/all.yml --
        mailer: {spool: /var/spool}
        -- group_vars/web.yml --
        mailer: {port: 25}
    """)


def test_a_dict_changed_in_a_template_has_its_new_keys(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% set found = {} %}{% set ns = namespace(count=0) %}
        {% for host in groups.db %}
        {% set _ = found.update({host: loop.index}) %}{% set ns.last = host %}
        {% endfor %}
        {% if found.setdefault('extra', 1) %}{% set shown = 1 %}{% endif %}
        {{ found.db1 }} {{ found.extra }} {{ ns.last }} {{ shown }}
        {% include 'part.j2' %}
        -- templates/part.j2 --
        {{ shown }} {{ template_path }} {{ ansible_managed }}
    """)


def test_guards_of_every_spelling_protect_a_read(check):
    check.tasks(
        """
        - debug: msg="{{ port | d(1) }} {{ port if port is defined else 1 }} {{ vars.get('port') }}"
        - debug: msg="{{ lookup('vars', 'port', default=1) }} {{ store.a.b | default(omit) }}"
        - {debug: "msg={{ port }}", when: "'port' in hostvars[inventory_hostname]"}
        - {debug: "msg={{ port }}", when: "'port' in vars"}
        - {debug: "msg={{ port }}", when: not port is undefined}
        - {debug: "msg={{ port }}", when: port | default('') | string | length > 0}
        - {debug: "msg={{ item }}", loop: "{{ store.disks }}", when: store is defined}
        - debug: var=port
        - name: Port {{ port }}
          ping:
        -- group_vars/db.yml --
        port: 5432
        store: {disks: [a]}
    """,
        hosts="app",
    )


def test_items_are_filtered_by_the_key_before_it_is_read(check):
    check.tasks("""
        - vars:
            users: [{name: a, key: x}, {name: b}]
          block:
            - debug: msg={{ item.key }}
              loop: "{{ users | selectattr('key', 'defined') }}"
            - debug: msg={{ item.key }}
              loop: "{{ users }}"
              when: "'key' in item"
            - debug: msg={{ users | map(attribute='key', default='') | list }}
            - debug: msg={{ users | map(attribute='key') | select('defined') | list }}
    """)


def test_lookup_loops_give_their_items_keys(check):
    check.tasks("""
        - debug: msg="{{ item.0.name }} {{ item.1 }}"
          with_subelements: [[{name: a, keys_: [x]}], keys_]
        - debug: msg="{{ item.key }} {{ item.value.port }}"
          with_dict: {a: {port: 1}}
        - debug: msg="{{ item.0 }} {{ item.1.a }}"
          with_indexed_items: [{a: 1}]
        - debug: msg="{{ item.a }} {{ number }} {{ ansible_loop.last }}"
          with_items: [[{a: 1}], [{a: 2}]]
          loop_control: {index_var: number, extended: true}
    """)


def test_include_vars_in_all_its_forms_defines_names(check):
    check.tasks("""
        - include_vars: {dir: settings}
        - include_vars: file=more.yml name=more
        - include_vars: "{{ item }}"
          with_first_found: ["{{ ansible_distribution }}.yml", fallback.yml]
        - debug: msg="{{ alpha }} {{ more.beta }} {{ gamma }}"
        -- settings/a.yml --
        alpha: 1
        -- vars/more.yml --
        beta: 1
        -- vars/fallback.yml --
        gamma: 1
    """)


def test_an_absent_role_may_set_anything(check):
    check.project("""
        - hosts: db
          vars: {java_home: /opt/java}
          tasks:
            - ping:
        - hosts: web
          roles: [vendor.java]
          tasks:
            - debug: msg={{ java_home }}
        -- requirements.yml --
        roles:
          - name: vendor.java
    """)


def test_a_result_may_be_read_in_a_lone_role(check):
    check.project(
        """
        -- roles/store/tasks/main.yml --
        - debug: msg={{ earlier.stdout }}
        - command: probe
          register: earlier
    """,
        inventory=False,
        arguments="roles/store",
    )


def test_a_rescue_sees_the_failed_task_and_a_handler_sees_later_results(check):
    check.project("""
        - hosts: web
          tasks:
            - block:
                - command: risky
                  register: risky
                  notify: tell
              rescue:
                - debug: msg="{{ ansible_failed_task.name }} {{ risky }}"
            - set_fact: late=1
          handlers:
            - name: tell
              debug: msg={{ late }}
    """)


def test_vars_of_an_imported_playbook_and_of_an_include_reach_their_tasks(check):
    check.project("""
        - import_playbook: inner.yml
          vars: {release: 3}
        -- inner.yml --
        - hosts: web
          tasks:
            - include: part.yml colour=blue
            - include_tasks: {file: more.yml, apply: {vars: {size: 1}}}
        -- part.yml --
        - debug: msg="{{ release }} {{ colour }}"
        -- more.yml --
        - debug: msg={{ size }}
        -- requirements.txt --
        ansible==2.8.0
    """)


def test_a_computed_fact_name_may_define_anything(check):
    check.project("""
        - hosts: db
          vars: {shop_port: 1}
          tasks:
            - ping:
        - hosts: web
          tasks:
            - set_fact: {"{{ item }}_port": 80}
              loop: [shop]
            - debug: msg={{ shop_port }}
    """)


def test_group_variables_reach_invented_hosts_of_any_group(check):
    check.tasks(
        """
        - debug: msg={{ port }}
          when: "'db' in group_names"
        -- group_vars/db.yml --
        port: 5432
    """,
        inventory=False,
        hosts="all",
    )


def test_a_later_batch_sees_facts_of_an_earlier_one(check):
    check.project("""
        - hosts: db
          serial: 1
          tasks:
            - debug: msg={{ hostvars[groups.db[0]].token.stdout }}
              when: inventory_hostname != groups.db[0]
            - command: make-token
              register: token
              when: inventory_hostname == groups.db[0]
    """)


def test_a_vars_file_of_another_play_does_not_reach(check):
    check.project("""
        - hosts: db
          vars_files: [vars/db.yml]
          tasks:
            - ping:
        - hosts: web
          roles: [shop]
        -- vars/db.yml --
        db_name: shop
        -- roles/shop/tasks/main.yml --
        - command: connect {{ db_name }}  <- error
    """)


def test_a_parameter_of_one_role_entry_does_not_reach_the_next(check):
    check.project("""
        - hosts: web
          roles:
            - {role: site, domain: a}
            - {role: site, tags: [b]}
        -- roles/site/tasks/main.yml --
        - debug: msg={{ domain }}  <- error
    """)


def test_a_default_guards_only_the_name_before_it(check):
    check.tasks(
        """
        - debug: msg="{{ host_name ~ ':' ~ port | default(80) }}"  <- error
        -- group_vars/db.yml --
        host_name: store
    """,
        hosts="app",
    )


def test_a_read_guarded_by_the_group_that_defines_it_is_fine(check):
    check.tasks(
        """
        - debug: msg={{ port }}
          when: port is defined
        - debug: msg={{ port }}
          when: "'db' in group_names"
        -- group_vars/db.yml --
        port: 5432
    """,
        hosts="app",
    )


def test_a_fact_may_default_to_the_input_of_its_own_name(check):
    check.tasks("""
        - set_fact: release={{ release | trim }}
        - debug: msg={{ release }}
    """)


def test_a_fact_set_only_when_undefined_is_then_defined(check):
    check.tasks("""
        - set_fact: release=3
          when: release is not defined
        - debug: msg={{ release }}
    """)


def test_an_input_may_be_set_as_a_fact_in_another_play(check):
    check.project("""
        - hosts: db
          tasks:
            - set_fact: release={{ release | lower }}
        - hosts: web
          tasks:
            - debug: msg={{ release }}
    """)


def test_an_input_may_be_passed_on_under_its_own_name(check):
    check.project("""
        - hosts: db
          roles:
            - {role: site, version: "{{ release }}"}
        - hosts: web
          tasks:
            - add_host: name=holder release={{ release }}
        -- roles/site/tasks/main.yml --
        - debug: msg={{ version }}
    """)


def test_a_fact_of_an_earlier_turn_of_a_loop_is_defined(check):
    check.tasks("""
        - include_tasks: part.yml
          loop: [1, 2]
        -- part.yml --
        - debug: msg={{ previous }}
          when: item > 1
        - set_fact: previous={{ item }}
    """)


def test_a_fact_of_an_earlier_turn_of_an_unknown_loop_may_be_defined(check):
    check.tasks("""
        - include_tasks: part.yml
          loop: "{{ releases }}"
          loop_control: {index_var: number}
        -- part.yml --
        - debug: msg={{ previous }}
          when: number > 0
        - set_fact: previous={{ item }}
    """)


def test_a_fact_of_a_custom_module_may_be_read(check):
    check.project("""
        - hosts: db
          vars: {cluster_id: 1}
          tasks:
            - ping:
        - hosts: web
          tasks:
            - cluster_facts:
            - debug: msg={{ cluster_id }}
    """)


def test_a_task_tagged_never_does_not_run(check):
    check.tasks("""
        - debug: msg={{ port }}
          tags: [never, debug]
        -- group_vars/db.yml --
        port: 5432
    """)


def test_an_empty_mapping_in_the_defaults_is_for_the_caller_to_fill(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        shop_tls: {}
        -- roles/shop/tasks/main.yml --
        - debug: msg={{ shop_tls.cert }}
          when: shop_tls | length > 0
        - debug: msg={{ shop_tls.cert }}
          when: shop_tls.enabled | default(false)
    """)


def test_numbered_and_paired_names_are_not_near_misses(check):
    check.tasks("""
        - debug: msg="{{ dns2 }} {{ max_size }} {{ new_password }} {{ node_b }}"
          vars: {dns1: a, min_size: 1, old_password: x, node_a: 1}
    """)


def test_the_mandatory_filter_declares_an_input(check):
    check.tasks("""
        - debug: msg={{ db_passwords | mandatory }}
          vars: {db_password: x}
    """)


def test_group_vars_beside_the_inventory_and_in_folders_count(check):
    check.project(
        """
        -- plays/site.yml --
        - hosts: app
          tasks:
            - debug: msg={{ port }}
        -- plays/group_vars/web/main.yaml --
        port: 80
        -- prod/group_vars/db.json --
        {"port": 5432}
        -- prod/hosts --
        [web]
        web1
        [db]
        db1
        [app:children]
        web
        db
    """,
        arguments="plays/site.yml -i prod",
        inventory=False,
    )


def test_localhost_sees_the_variables_of_all(check):
    check.project("""
        - hosts: web
          tasks:
            - debug: msg={{ hostvars.localhost.region }}
        - hosts: localhost
          tasks:
            - debug: msg={{ region }}
        -- group_vars/all.yml --
        region: east
    """)


def test_a_shared_role_may_read_what_only_one_caller_has(check):
    check.project("""
        - hosts: web
          roles: [shop]
        - hosts: db
          roles: [store]
        -- roles/shop/tasks/main.yml --
        - include_role: name=audit
        -- roles/store/tasks/main.yml --
        - include_role: name=audit
        -- roles/store/defaults/main.yml --
        store_shard: 1
        -- roles/audit/tasks/main.yml --
        - {command: whatami, register: kind}
        - debug: msg={{ store_shard }}
          when: kind.stdout == "store"
    """)


@pytest.mark.parametrize(
    "guard",
    [
        "{fail: msg=choose, when: [strict, release == 'CHANGE_ME']}",
        "assert: {that: release != 'CHANGE_ME'}",
    ],
)
def test_a_default_that_the_role_refuses_is_an_input(check, guard):
    check.project(f"""
        - hosts: web
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        release: CHANGE_ME
        strict: true
        builds: {{stable: 4}}
        -- roles/shop/tasks/main.yml --
        - {guard}
        - debug: msg={{{{ builds[release] }}}}
    """)


def test_a_default_that_passes_the_guard_is_a_value(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        release: beta
        builds: {stable: 4}
        -- roles/shop/tasks/main.yml --
        - assert: {that: release != 'CHANGE_ME'}
        - debug: msg={{ builds[release] }}  <- warning
    """)


@table("release mark", by_key=("2.18", ""), whole=("2.19", "  <- error"))
def test_with_items_over_a_mapping_differs_by_release(check):
    check.project("""
        - hosts: web
          vars: {disks: {}}
          tasks:
            - debug: msg={{ item.pool }}$mark
              with_items: "{{ disks }}"
        -- requirements.txt --
        ansible-core==$release.*
    """)


def test_a_shared_role_may_read_what_another_caller_has(check):
    check.project("""
        - hosts: web
          roles: [front]
        - hosts: db
          roles: [store]
        -- roles/front/tasks/main.yml --
        - include_role: name=units tasks_from=each
        -- roles/store/tasks/main.yml --
        - include_role: name=units
        -- roles/store/defaults/main.yml --
        store_shards: 4
        -- roles/units/tasks/main.yml --
        - debug: msg=units
        -- roles/units/tasks/each.yml --
        - debug: msg={{ store_shards }}
          when: ansible_hostname == "store"
    """)


def test_a_template_in_a_condition_is_no_setting_of_a_switch(check):
    check.project("""
        - hosts: web
          vars: {flavour: plain}
          tasks:
            - {ping: , when: "flavour == '{{ ansible_hostname }}'"}
            - {set_fact: unit=shop, when: flavour == 'plain'}
            - debug: msg={{ unit }}
    """)


@table(
    "name other level",
    another_stage=("{{ stage }}.yml", "test.yml", 'warning with "{{ stage }}.yml is test.yml"'),
    common_file=("{{ stage }}.yml", "common.yml", None),
    vault=("{{ stage }}.yml", "vault.yml", None),
)
def test_an_input_picks_a_file_of_variables_that_is_for_one_setting(check):
    check.project("""
        - hosts: web
          vars_files: ["stages/$name"]
          tasks:
            - debug: msg={{ shop_port }}  <- $level
        -- stages/live.yml --
        shop_port: 1
        -- stages/$other --
        mill_port: 1
    """)


def test_an_input_may_pick_the_folder_of_a_common_name(check):
    check.project("""
        - hosts: web
          vars_files: ["stages/{{ stage }}/main.yml"]
          tasks:
            - debug: msg={{ shop_port }}  <- warning with "{{ stage }}/main.yml is test/main.yml"
        -- stages/live/main.yml --
        shop_port: 1
        -- stages/test/main.yml --
        mill_port: 1
    """)


def stages(count):
    return [line for n in range(count) for line in (f"-- stages/s{n}.yml --", "mill_port: 1")]


@table("others level", six_files=(stages(5), "warning"), seven_files=(stages(6), None))
def test_of_many_files_that_fit_an_input_some_are_not_meant(check):
    check.project("""
        - hosts: web
          vars_files: ["stages/{{ stage }}.yml"]
          tasks:
            - debug: msg={{ shop_port }}  <- $level
        -- stages/live.yml --
        shop_port: 1
        $others
    """)


@table(
    "stop level",
    none=("ping:", 'warning with "tls is off"'),
    refused=("assert: {that: tls}", None),
    refused_by_a_fail=("{fail: , when: not tls}", None),
    only_that_play_ends=("{meta: end_play, when: not tls}", "warning"),
)
def test_a_setting_that_an_earlier_play_refuses_is_not_tried(check):
    check.project("""
        - hosts: web
          tasks:
            - $stop
        - hosts: web
          tasks:
            - {set_fact: port=443, when: tls}
            - debug: msg={{ port }}  <- $level
        -- group_vars/all.yml --
        tls: true
    """)


@table(
    "before condition",
    behind_a_switch=("ping:", "extras"),
    past_a_stop=("{meta: end_host, when: not extras}", "true"),
)
def test_a_feature_that_is_off_may_lack_a_fact_of_the_platform(check):
    check.project("""
        - hosts: web
          vars: {extras: false}
          tasks:
            - {set_fact: unit=shop, when: ansible_os_family == 'Debian'}
            - {ping: , when: ansible_os_family == 'RedHat'}
            - $before
            - {debug: "msg={{ unit }}", when: $condition}  <- warning with "extras is on"
    """)


def test_a_fact_whose_task_no_walk_runs_is_no_input(check):
    check.project("""
        - hosts: web
          vars: {extras: false, tls: false}
          tasks:
            - {set_fact: port=443, when: extras and tls and not extras}
            - debug: msg={{ port }}  <- warning
    """)


def test_a_skipped_task_may_make_the_condition_of_its_block_hold(check):
    check.tasks("""
        - {ping: , register: probe}
        - when: probe is skipped
          block:
            - {ping: , register: probe}
            - set_fact: port=443
        - debug: msg={{ port }}
    """)


@table(
    "read more level",
    a_renamed_result=("shop_list.rc", "# nothing", "warning with \"'shop_names'\""),
    a_habit_of_inputs=("shop_a ~ shop_b ~ shop_c", "# nothing", None),
    a_secret=("shop_password", "# nothing", None),
    shown_as_a_setting=("shop_zone", "# shop_zone: north", None),
)
def test_a_name_beside_one_that_nothing_reads(check):
    check.role("""
        - command: id
          register: shop_names
        - debug: msg={{ $read }}  <- $level
        -- roles/shop/defaults/main.yml --
        $more
    """)


@table(
    "read level",
    key_with_the_prefix=("ansible_facts['ansible_hostname']", "warning with \"'hostname'\""),
    misspelt_fact=("ansible_distribution_verison", "warning"),
    field_of_a_route=("ansible_default_ipv4.adress", "warning"),
    fact_of_windows=("ansible_user_sid", None),
    stat_left_out=("seen.exists", "error"),
    field_of_every_result=("many.results.stdout", "error"),
)
def test_facts_and_results(check):
    check.tasks("""
        - {stat: path=/, register: seen}
        - {command: id, loop: [1], register: many}
        - debug: msg="{{ $read }}"  <- $level
    """)


@table(
    "condition",
    by_its_status=("answer.status == 200 and answer.json.up",),
    by_a_test=("answer.json is defined and answer.json.up",),
    by_success=("answer is succeeded and answer.json.up",),
)
def test_a_retry_that_allows_for_no_answer(check):
    check.tasks("""
        - uri: url=http://db1/
          register: answer
          until: $condition
    """)


def test_a_host_that_stands_for_any_may_be_the_controller(check):
    check.project(
        """
        - hosts: all
          tasks:
            - set_fact: address=1
            - debug: msg={{ hostvars.localhost.address }}
        """,
        inventory=False,
    )


def test_a_name_that_comes_with_another_input(check):
    check.role("""
        - debug: msg={{ shop_proxy_port }}
          when: shop_proxy is defined
        -- roles/shop/defaults/main.yml --
        shop_spare: 1
    """)


@table(
    "between level",
    still_up=("debug: msg=up", None),
    restarted=("service: name=shop state=restarted", "warning"),
)
def test_a_retry_after_an_answer(check):
    check.tasks("""
        - uri: url=http://db1/
        - $between
        - uri: url=http://db1/
          register: answer
          until: answer.json.up  <- $level
    """)


@table(
    "condition first more level",
    on_another_platform=("ansible_pkg_mgr == 'apt'", "debug:", "", "warning"),
    yum_is_refused=(
        "ansible_pkg_mgr == 'apt'",
        "{fail: , when: ansible_pkg_mgr == 'yum'}",
        "",
        "note",
    ),
    failure_is_ignored=("ansible_pkg_mgr == 'apt'", "debug:", "ignore_errors: true", None),
    by_a_supplied_version=("shop_version is version('2.0', '>=')", "debug:", "", None),
    by_a_fact=("ansible_kernel is version('2.0', '>=')", "debug:", "", "warning"),
)
def test_a_name_that_is_set_for_all_runs_that_are_meant(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - $first
        - set_fact: shop_home=/srv
          when: $condition
        - debug: msg={{ shop_home }}  <- $level
          $more
    """)


@table("key level", passed=("sets", None), another=("other", "warning"))
def test_a_program_of_the_repository_passes_the_name(check):
    check.tasks("""
        - set_fact: sets=1
          when: ansible_os_family == 'Debian'
        - debug: msg={{ sets }}  <- $level
        -- cli/run.py --
        extra_vars["$key"] = 1
    """)


def test_a_sample_of_variables_is_replaced_by_its_user(check):
    check.project("""
        - hosts: web
          vars_files: [examples/site_vars.yml]
          tasks:
            - debug: msg={{ site.port }}
        -- examples/site_vars.yml --
        site: {name: a}
    """)


def test_an_unknown_inventory_that_turns_a_switch_on_supplies_more(check):
    check.project(
        """
        - hosts: db
          roles: [store]
        - hosts: web
          vars: {ship_logs: false}
          tasks:
            - debug: msg={{ store_version }}
              when: ship_logs
        -- roles/store/defaults/main.yml --
        store_version: 1
        """,
        inventory=False,
    )


def test_tasks_that_were_not_followed_may_set_what_hostvars_lacks(check):
    check.project("""
        - hosts: web
          vars: {address: ""}
          tasks:
            - include_tasks: "{{ lookup('pipe', 'pick') }}"
            - debug: msg={{ hostvars.web1.address }}
        -- tasks/probe.yml --
        - set_fact: address=1
    """)


def test_a_distribution_that_has_no_file_is_not_supported(check):
    check.role("""
        - include_vars: ubuntu.yml
          when: ansible_distribution == 'Ubuntu'
        - include_vars: el.yml
          when: ansible_os_family == 'RedHat'
        - debug: msg={{ shop_home }}
        -- roles/shop/vars/ubuntu.yml --
        shop_home: /srv
        -- roles/shop/vars/el.yml --
        shop_home: /opt
    """)
