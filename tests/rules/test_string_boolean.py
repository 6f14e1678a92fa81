def test_a_quoted_default_counts(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        shop_tls: "false"
        -- roles/shop/tasks/main.yml --
        - ping:
          when: shop_tls  <- error
    """)


def test_an_extra_variable_is_a_string(check):
    check.tasks(
        """
        - ping:
          when: not purge  <- error
    """,
        arguments="site.yml -e purge=False",
    )


def test_a_key_value_fact_is_a_string(check):
    check.tasks("""
        - set_fact: purge=false
        - ping:
          when: purge and inventory_hostname == 'web1'  <- error
    """)


def test_a_role_parameter_counts_in_an_inline_if(check):
    check.project("""
        - hosts: web
          roles:
            - {role: shop, tls: "no"}
        -- roles/shop/tasks/main.yml --
        - debug: msg="{{ 'https' if tls else 'http' }}"  <- error
    """)


def test_ternary_takes_a_string_as_true(check):
    check.tasks("""
        - debug: msg="{{ tls | ternary('https', 'http') }}"  <- error
          vars: {tls: "off"}
    """)


def test_a_string_default_counts(check):
    check.tasks("""
        - ping:
          when: purge | default('no')  <- error
    """)


def test_a_field_of_an_item_counts(check):
    check.tasks("""
        - ping:
          when: item.enabled  <- error
          loop: [{enabled: "yes"}]
    """)


def test_an_assertion_counts(check):
    check.tasks("""
        - assert:
            that: ready  <- error
        -- hosts.ini --
        [web]
        web1 ready=yes
    """)


def test_unquoted_yaml_words_are_booleans(check):
    check.tasks("""
        - ping:
          when: a and not b and not c
          vars: {a: yes, b: no, c: off}
    """)


def test_json_extra_variables_are_booleans(check):
    check.tasks(
        """
        - ping:
          when: purge
    """,
        arguments='site.yml -e {"purge":false}',
    )


def test_a_templated_comparison_is_a_boolean(check):
    check.tasks("""
        - set_fact:
            first: "{{ inventory_hostname == 'web1' }}"
            cast: "{{ 'no' | bool }}"
        - set_fact: second={{ not first }}
        - ping:
          when: first or cast or second
    """)


def test_a_template_may_test_whether_text_is_empty(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
          vars: {banner: hello, proxy: ""}
        -- templates/a.j2 --
        {% if banner %}{{ banner }}{% endif %}{% if proxy %}{{ proxy }}{% endif %}
    """)


def test_a_setting_may_be_printed_when_it_is_set(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
          vars: {root_login: "no"}
        -- templates/a.j2 --
        {% if root_login %}PermitRootLogin {{ root_login }}{% endif %}
    """)


def test_keywords_and_module_arguments_convert_strings(check):
    check.tasks("""
        - service: name=shop enabled={{ flag }}
          become: "{{ flag }}"
          no_log: "{{ flag }}"
          when: flag is truthy(convert_bool=true) or flag in ['no', 'false']
          vars: {flag: "no"}
    """)


def test_the_text_of_a_condition_is_not_evaluated(check):
    check.tasks("""
        - debug: msg=up
          when: item.only  <- error with "{{ }}"
          loop: [{only: ansible_system == 'Linux'}]
    """)
