from tables import table

MODULE = """
from ansible.module_utils.basic import AnsibleModule
spec = dict(name=dict(required=True), state=dict(choices=["open", "shut"], default="open"))
{}
AnsibleModule(argument_spec=spec).exit_json()
"""
DOCUMENTED = '''
DOCUMENTATION = """
options:
  window: {choices: [daily, weekly]}
"""
main(extra=["windows"])
'''
SPECS = """
    -- roles/shop/meta/argument_specs.yml --
    argument_specs:
      main:
        options:
          shop_port: {type: int, required: true}
          shop_users: {type: list, options: {name: {required: true}}}
    -- roles/shop/tasks/main.yml --
    - debug: msg=up
"""


def with_module(tasks, source, path="library/gate.py"):
    return f"{tasks}\n-- {path} --\n{source}"


@table(
    "task level",
    misspelt=("file: {pth: /tmp/a, state: touch}", "error with \"'path'\""),
    by_an_alias=("apt: {pkg: curl, update-cache: true}", None),
    of_the_backend=("service: {name: cron, daemon_reload: true}", None),
    misspelt_for_any_manager=("package: {name: curl, sate: present}", "warning"),
    of_another_manager=("package: {name: curl, oldpackage: true}", None),
    state_of_another_manager=("package: {name: curl, state: emerged}", None),
    required_by_a_value=("getent: {key: root}", 'error with "database"'),
    arguments_from_a_variable=("{file: , args: '{{ anything }}'}", None),
    keyword_as_a_fact=("set_fact: {port: 1, when: other}", "warning"),
    of_an_absent_collection=("acme.site.file: {pth: /tmp/a, when: x}", None),
    never_run=("{file: {pth: /tmp/a}, loop: []}", 'warning with "some run gets to"'),
    maybe_omitted=("file: {path: /tmp/a, colour: '{{ c | d(omit) }}'}", None),
    misspelt_and_omitted=("file: {path: /tmp/a, onwer: '{{ c | d(omit) }}'}", "warning"),
    not_omitted=("{file: {path: /tmp/a, colour: '{{ c | d(omit) }}'}, vars: {c: 1}}", "error"),
    boolean_for_a_choice=("apt: {upgrade: true}", None),
)
def test_a_task(check):
    check.tasks("- $task  <- $level")


def test_a_misplaced_keyword_has_no_sequel(check):
    findings = check.tasks("""
        - command:
            cmd: echo {{ item }}
            with_items: [a]  <- error with "indented"
            register: out  <- error
        - debug: msg={{ out.results }}
    """)
    assert len(findings) == 2


def test_an_evaluated_value_names_the_hosts_that_have_it(check):
    [found] = check.tasks("""
        - file: path=/tmp/a state={{ kind }}  <- error with "folder"
        -- host_vars/web1.yml --
        kind: directory
        -- host_vars/web2.yml --
        kind: folder
    """)
    assert found.hosts == ("web2",)


def test_module_defaults_supply_and_are_judged(check):
    check.project("""
        - hosts: web
          module_defaults:
            file: {path: /tmp/a}
            stat: {colour: red}  <- error
          tasks:
            - file: state=touch
            - stat: path=/
    """)


def test_a_project_on_an_older_release_may_have_had_the_choice(check):
    check.tasks("""
        - apt: name=curl state=installed  <- note
        - apt: name=curl state=presnet  <- error
        -- requirements.txt --
        ansible==2.7.0
    """)


def test_a_spec_that_is_written_out_is_closed(check):
    tasks = "- gate: {name: a, size: 1}  <- error\n- gate: {state: shut}  <- error"
    check.tasks(with_module(tasks, MODULE.format("")))


def test_a_spec_that_code_adds_to_is_not(check):
    check.tasks(with_module("- gate: {size: 1}", MODULE.format("spec.update(more())")))


def test_an_action_may_take_more_than_its_module(check):
    tasks = with_module("- gate: {size: 1}", MODULE.format(""))
    check.tasks(with_module(tasks, "", "action_plugins/gate.py"))


def test_documentation_shows_only_near_misses(check):
    tasks = """
- acme.site.gate: {wnidow: daily}  <- warning
- acme.site.gate: {window: dayly}  <- warning
- acme.site.gate: {windows: 1, size: 1, window: hourly}"""
    path = "collections/ansible_collections/acme/site/plugins/modules/gate.py"
    check.tasks(with_module(tasks, DOCUMENTED, path))


@table(
    "given level",
    sound=("shop_port: '80'", None),
    not_a_number=("shop_port: http", "error"),
    no_option=("shop_port: 80, shop_prot: 80", "error"),
    entry_lacks_a_key=("shop_port: 80, shop_users: [{}]", "error"),
    absent=("tags: shop", "warning"),
)
def test_a_role(check):
    check.project(
        "\n    - hosts: web\n      roles:\n        - {role: shop, $given}  <- $level" + SPECS
    )


@table(
    "option other",
    not_validated=(", rolespec_validate: false", "# nothing"),
    asked_of_the_operator=("", "Pass `shop_port` to each run."),
)
def test_a_required_argument_is_not_missed(check):
    play = "\n    - hosts: web\n      tasks:\n        - import_role: {name: shop$option}"
    check.project(f"{play}{SPECS}    -- README.md --\n    $other\n")
