def test_a_notify_on_a_block_counts(check):
    check.project("""
        - hosts: web
          tasks:
            - notify: reload shop  <- error
              block:
                - command: /bin/true
    """)


def test_a_name_built_from_the_item_counts(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              loop: [shop, mill]
              notify: reload {{ item }}  <- error
          handlers:
            - name: reload shop
              ping:
    """)


def test_listen_is_not_templated(check):
    check.project("""
        - hosts: web
          vars: {unit: shop}
          tasks:
            - command: /bin/true
              notify: reload shop  <- error
          handlers:
            - ping:
              listen: reload {{ unit }}
    """)


def test_handlers_inside_a_dynamic_include_are_not_visible(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              notify: reload shop  <- error
          handlers:
            - include_tasks: more.yml
        -- more.yml --
        - name: reload shop
          ping:
    """)


def test_a_handler_may_notify_an_unknown_handler(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              notify: first
          handlers:
            - name: first
              command: /bin/true
              notify: second  <- error
    """)


def test_ignore_errors_does_not_help(check):
    check.tasks("""
        - command: /bin/true
          ignore_errors: true
          notify: reload shop  <- error
    """)


def test_the_wrong_role_prefix_counts(check):
    check.project("""
        - hosts: web
          roles: [shop]
          tasks:
            - command: /bin/true
              notify: "mill : reload"  <- error
        -- roles/shop/handlers/main.yml --
        - name: reload
          ping:
    """)


def test_handlers_of_a_later_role_and_of_an_imported_role_are_visible(check):
    check.project("""
        - hosts: web
          pre_tasks:
            - command: /bin/true
              notify: [reload shop, reload mill]
          roles: [shop]
          tasks:
            - import_role: name=mill
        -- roles/shop/handlers/main.yaml --
        - name: reload shop
          ping:
        -- roles/mill/handlers/main.yml --
        - name: reload mill
          ping:
    """)


def test_an_included_role_leaves_its_handlers_behind(check):
    check.tasks("""
        - include_role: {name: shop, handlers_from: extra}
        - command: /bin/true
          notify: reload shop
        -- roles/shop/handlers/extra.yml --
        - name: reload shop
          ping:
    """)


def test_handlers_in_a_block_and_lists_of_topics_answer(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              notify: [inner, two]
          handlers:
            - block:
                - name: inner
                  ping:
            - ping:
              listen: [one, two]
    """)


def test_a_task_that_never_changes_notifies_nothing(check):
    check.tasks("""
        - command: /bin/true
          changed_when: false
          notify: reload shop
    """)


def test_an_unknown_or_empty_name_is_fine(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              notify: reload {{ ansible_service_mgr }}
            - command: /bin/true
              notify: "{{ extra_handlers | default([]) }}"
          handlers:
            - name: reload systemd
              ping:
    """)


def test_the_caller_of_a_lone_role_may_supply_the_handler(check):
    check.project(
        """
        -- roles/vhost/tasks/main.yml --
        - command: /bin/true
          notify: "{{ vhost_handler }}"
    """,
        inventory=False,
        arguments="roles/vhost",
    )


def test_a_handler_name_may_use_role_defaults(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        unit: shop
        -- roles/shop/tasks/main.yml --
        - command: /bin/true
          notify: ["reload {{ unit }}", "shop : reload shop"]
        -- roles/shop/handlers/main.yml --
        - name: reload {{ unit }}
          ping:
    """)


def test_a_daemon_reload_notifies_nobody(check):
    check.tasks("""
        - systemd: daemon_reload=true
          notify: Restart shop
        - systemd: name=shop enabled=true daemon_reload=true
          notify: Restart shop  <- error
    """)


def test_a_list_that_differs_by_run_gives_the_names_of_each_arm(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              register: probe
            - command: /bin/true
              notify: "{{ ['reload shop'] if probe.stdout else [] }}"
            - command: /bin/true
              notify: "{{ ['reload shop', 'reload mill'] if probe.stdout else [] }}"  <- warning
          handlers:
            - name: reload shop
              ping:
    """)
