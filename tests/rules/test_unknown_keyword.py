from tables import table


def test_a_misspelt_keyword_before_the_module_has_no_sequel(check):
    findings = check.tasks("""
        - regsiter: out  <- error with "'register'"
          command: id
        - debug: msg={{ out.rc }}
    """)
    assert len(findings) == 1


def test_an_argument_that_has_lost_its_indentation_is_not_also_missed(check):
    check.tasks("""
        - file:
            state: touch
          path: /tmp/a  <- error with "indent it"
    """)


def test_plays_roles_and_their_metadata(check):
    check.project("""
        - hosts: web
          when: true  <- error
          roles:
            - role: shop
              tag: shop  <- warning with "'tags'"
        -- roles/shop/meta/main.yml --
        dependency: []  <- error with "'dependencies'"
        -- roles/shop/tasks/main.yml --
        - debug: msg=up
    """)


@table("setting level", strict=("true", "error"), lenient=("false", None))
def test_the_setting_for_includes(check):
    check.tasks("""
        - include_tasks: more.yml
          become: true  <- $level
        -- more.yml --
        - debug: msg=up
        -- ansible.cfg --
        [defaults]
        invalid_task_attribute_failed = $setting
    """)


@table("how level", imported=("import_tasks", "error"), included=("include_tasks", "warning"))
def test_a_condition_protects_only_a_file_that_is_included(check):
    check.tasks("""
        - $how: more.yml
          when: ansible_os_family == 'Suse'
        -- more.yml --
        - debug: msg=up
          tag: x  <- $level
    """)
