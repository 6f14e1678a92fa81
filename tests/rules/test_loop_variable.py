def test_item_with_no_loop_counts(check):
    check.tasks("""
        - apt: name={{ item }}  <- error
    """)


def test_item_in_a_condition_with_no_loop_counts(check):
    check.tasks("""
        - ping:
          when: item.enabled  <- error
    """)


def test_a_template_reads_item_with_no_loop(check):
    check.tasks("""
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {{ item.name }}  <- error
    """)


def test_item_ends_with_its_loop(check):
    check.tasks("""
        - debug: msg={{ item }}
          loop: [a]
        - debug: msg={{ item }}  <- error
    """)


def test_a_handler_does_not_see_the_item_of_its_notifier(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              loop: [a]
              notify: tell
          handlers:
            - name: tell
              debug: msg={{ item }}  <- error
    """)


def test_a_loop_in_an_included_role_hides_the_item_of_its_parameter(check):
    check.tasks("""
        - include_role: name=site
          vars:
            domain: "{{ item.domain }}"  <- error
          loop: [{domain: a}]
        -- roles/site/tasks/main.yml --
        - file: path=/srv/{{ domain }}/{{ item }} state=directory
          loop: [logs, html]
    """)


def test_a_hidden_item_that_gives_the_wrong_text_counts(check):
    check.tasks("""
        - include_tasks: site.yml.inc
          vars:
            domain: "{{ item }}"  <- error
          loop: [a, b]
        -- site.yml.inc --
        - file: path=/srv/{{ domain }}/{{ item }} state=directory
          loop: [logs, html]
    """)


def test_the_outer_item_is_back_after_an_inner_loop(check):
    check.tasks("""
        - include_tasks: part.yml
          loop: [{name: a, folders: [x]}]
        -- part.yml --
        - debug: msg={{ item }}
          loop: "{{ item.folders }}"
        - debug: msg={{ item.name }}
    """)


def test_a_fact_saves_the_outer_item(check):
    check.tasks("""
        - include_tasks: part.yml
          loop: [{name: a}]
        -- part.yml --
        - set_fact: site={{ item }}
        - debug: msg="{{ site.name }} {{ item }}"
          loop: [x]
    """)


def test_item_reaches_nested_includes_and_roles(check):
    check.tasks("""
        - include_role: name=site
          with_sequence: count=2
        -- roles/site/tasks/main.yml --
        - import_tasks: part.yml
        -- roles/site/tasks/part.yml --
        - block:
            - debug: msg={{ item }}
    """)


def test_a_lookup_of_a_collection_is_a_loop(check):
    check.tasks("""
        - debug: msg={{ item.path }}
          with_community.general.filetree: tree/
    """)


def test_task_vars_and_labels_see_the_item(check):
    check.tasks("""
        - debug: msg={{ doubled }}
          vars: {doubled: "{{ item * 2 }}"}
          loop: [1]
          loop_control: {label: "{{ item }}"}
          delegate_to: web{{ item }}
    """)


def test_the_caller_of_a_lone_role_may_loop(check):
    check.project(
        """
        -- roles/site/tasks/main.yml --
        - debug: msg={{ item.name }}
    """,
        inventory=False,
        arguments="roles/site",
    )


def test_a_read_deep_inside_a_modules_argument(check):
    check.tasks("""
        - k8s:  <- error
            definition:
              spec: {template: {spec: {containers: [{mounts: [{path: "/mnt/{{ item }}"}]}]}}}
    """)


def test_an_inner_loop_that_is_empty_so_far_would_hide_the_item(check):
    check.tasks("""
        - include_tasks: site.yml.inc
          loop: [a]
          vars:
            site: "{{ item }}"  <- warning
        -- site.yml.inc --
        - debug: msg="{{ site }} {{ item }}"
          loop: []
    """)
