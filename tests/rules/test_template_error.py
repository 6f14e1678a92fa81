from rules.tables import table


def test_a_broken_condition_counts(check):
    check.tasks("""
        - ping:
          when: inventory_hostname = 'web1'  <- error
    """)


def test_a_broken_variable_counts_where_it_is_written(check):
    check.tasks("""
        - debug: msg={{ url }}
        -- group_vars/all.yml --
        url: "http://{{ inventory_hostname | }}"  <- error
    """)


def test_an_unknown_test_counts(check):
    check.tasks("""
        - ping:
          when: inventory_hostname is startingwith('web')  <- error
    """)


def test_version_compare_as_a_filter_was_removed(check):
    check.tasks("""
        - ping:
          when: ansible_distribution_version | version_compare('8', '>=')  <- error
    """)


def test_search_as_a_filter_was_removed(check):
    check.tasks("""
        - ping:
          when: inventory_hostname | search('web')  <- error
    """)


def test_an_unknown_filter_through_map_counts(check):
    check.tasks("""
        - debug: msg={{ groups.web | map('uppercase') | list }}  <- error
    """)


def test_an_unknown_builtin_filter_counts(check):
    check.tasks("""
        - debug: msg={{ groups.web | ansible.builtin.to_jsn }}  <- error
    """)


def test_a_go_template_in_a_command_counts(check):
    check.tasks("""
        - command: docker inspect -f '{{ .State.Running }}' shop  <- error
    """)


def test_a_shell_array_length_opens_a_comment(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        echo ${#names[@]}  <- error
    """)


def test_a_broken_included_template_counts(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% include 'b.j2' %}
        -- templates/b.j2 --
        {% if true %}a{% else if false %}b{% endif %}  <- error
    """)


def test_an_unknown_filter_in_an_untaken_branch_is_harmless(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% if false %}{{ 1 | nonesuch }}{% endif %}
    """)


def test_escaped_go_templates_are_fine(check):
    check.tasks("""
        - command: docker inspect -f '{{ '{{' }} .State.Running {{ '}}' }}' shop
        - command: docker inspect -f {% raw %}'{{ .Id }}'{% endraw %} shop
    """)


def test_filters_that_moved_to_collections_still_resolve(check):
    check.tasks("""
        - debug: msg="{{ '10.0.0.1' | ipaddr }} {{ {} | json_query('a') }}"
        - debug: msg="{{ 'a' | community.general.random_mac }} {{ [1] | ansible.builtin.flatten }}"
    """)


def test_delimiters_given_to_the_module_count(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
          args: {variable_start_string: "[[", variable_end_string: "]]"}
        -- templates/a.j2 --
        {{ $labels.instance }} [[ inventory_hostname ]]
    """)


def test_configured_extensions_add_tags(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- ansible.cfg --
        [defaults]
        jinja2_extensions = jinja2.ext.do,jinja2.ext.loopcontrols
        -- templates/a.j2 --
        {% set seen = [] %}{% for h in groups.web %}{% do seen.append(h) %}{% break %}{% endfor %}
    """)


def test_a_test_plugin_of_a_role_counts(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - ping:
          when: inventory_hostname is canary
        -- roles/shop/test_plugins/hosts.py --
        class TestModule:
            def tests(self):
                return dict(canary=lambda name: True)
    """)


def test_a_filter_that_the_configuration_above_names(check):
    check.project(
        """
        -- ansible.cfg --
        [defaults]
        filter_plugins = extras
        -- extras/networks.py --
        class FilterModule:
            def filters(self):
                return {"in_ranges": None}
        -- upkeep/ansible.cfg --
        [defaults]
        forks = 20
        -- upkeep/move.yml --
        - hosts: web
          tasks:
            - debug: msg={{ [] | in_ranges }}
        """,
        arguments="upkeep/move.yml",
    )


def test_an_escaped_quote_keeps_a_string_open(check):
    check.tasks(r"""
        - debug:
            msg: >-
              {{ 'the shop\'s token' ~ "a \"word\"" ~ 'ends in \\' }}
    """)


@table(
    "expression level",
    test_as_a_filter=("'a' | match('a')", 'error with "tests are no filters"'),
    unknown_filter=("'a' | uper", 'error without "tests are no filters"'),
)
def test_the_help_tells_a_test_from_a_slip(check):
    check.tasks("""
        - debug: msg={{ $expression }}  <- $level
    """)
