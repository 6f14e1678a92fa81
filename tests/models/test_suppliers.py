"""Who may define a name that the walk has found undefined."""

from rules.tables import table

from lintrules.rules.undefined_variable import check as check_names

RULE = "undefined-variable"
FROM_THE_FIRST = "hostvars.web1.leader if inventory_hostname == 'web2' else 1"
VAULT = ["-- group_vars/web/vault.yml --", "$ANSIBLE_VAULT;1.1;AES256", "6162"]
ABSENT_ROLE = "include_role: name=acme.tools.shop"
UNKNOWN_TASKS = 'include_tasks: \'{{ lookup("env", "TASKS") }}\''
UNKNOWN_VARIABLES = 'include_vars: \'{{ lookup("env", "VARS") }}\''


@table(
    "gap files there known name level",
    vault_and_a_play_variable=("ping:", VAULT, "ping:", "", "own_port", "warning"),
    vault_and_a_secret=("ping:", VAULT, "ping:", "", "own_password", None),
    vault_and_another_groups=("ping:", VAULT, "ping:", "mill_port: 1", "mill_port", None),
    role_and_a_play_variable=(ABSENT_ROLE, "", "ping:", "", "own_port", "warning"),
    role_and_its_prefix=(ABSENT_ROLE, "", "ping:", "shop_port: 1", "shop_port", None),
    role_and_a_fact=(ABSENT_ROLE, "", "set_fact: leader=1", "", "leader", None),
    tasks_and_a_play_variable=(UNKNOWN_TASKS, "", "ping:", "", "own_port", "warning"),
    tasks_and_a_fact=(UNKNOWN_TASKS, "", "set_fact: leader=1", "", "leader", None),
    unknown_file=(UNKNOWN_VARIABLES, "", "ping:", "", "own_port", None),
    no_gap=("ping:", "", "ping:", "", "own_port", "error"),
)
def test_a_gap_explains_only_what_it_could_define(check):
    check.project("""
        - hosts: db
          vars: {own_port: 1, own_password: x}
          tasks:
            - $there
        - hosts: web
          tasks:
            - $gap
            - debug: msg={{ $name }}  <- $level
        -- group_vars/db.yml --
        $known
        $files
    """)


@table(
    "gap level",
    tasks=(UNKNOWN_TASKS, None),
    unknown_file=(UNKNOWN_VARIABLES, "note"),
    none=("ping:", "warning"),
)
def test_unfollowed_tasks_may_set_a_fact_in_the_other_runs(check):
    check.tasks("""
        - $gap
        - {set_fact: leader=1, when: ansible_processor_count == 2}
        - debug: msg={{ leader }}  <- $level
    """)


@table(
    "defaults variables name level",
    slip_for_an_own_default=("shop_password: x", "", "shop_pasword", "warning"),
    slip_for_another_secret=("", "shop_password: x", "shop_passwords", None),
    slip_for_no_secret=("", "shop_folder: x", "shop_foldr", "warning"),
)
def test_a_vault_explains_no_slip_for_a_roles_own_default(check):
    check.project("""
        - hosts: web
          vars: {$variables}
          roles: [shop]
        -- roles/shop/defaults/main.yml --
        $defaults
        -- roles/shop/tasks/main.yml --
        - debug: msg={{ $name }}  <- $level
        -- group_vars/web/vault.yml --
        $ANSIBLE_VAULT;1.1;AES256
        6162
    """)


@table(
    "there name level",
    fact=("set_fact: leader=1", "leader", 'warning with "nothing supplies it"'),
    play_variable=("ping:", "own_port", None),
)
def test_a_name_that_the_run_tests_for_is_an_input_unless_a_task_makes_it(check):
    check.project("""
        - hosts: db
          vars: {own_port: 1}
          tasks:
            - $there
            - {ping: , when: $name is defined}
        - hosts: web
          tasks:
            - debug: msg={{ $name }}  <- $level
    """)


@table("test level", tested=("shop_foldr is defined", None), not_tested=("true", "warning"))
def test_a_name_that_the_run_tests_for_is_no_slip(check):
    check.project("""
        - hosts: web
          vars: {shop_folder: /srv}
          tasks:
            - {ping: , when: $test}
            - debug: msg={{ shop_foldr }}  <- $level
    """)


@table(
    "name manual level",
    default_of_another_role=("mill_port", "", "warning"),
    documented=("mill_port", "Set `mill_port` with the extras.", None),
    variable_of_another_play=("own_port", "", None),
)
def test_whoever_turns_a_switch_on_may_supply_a_name(check):
    check.project("""
        - hosts: db
          vars: {own_port: 1}
          roles: [mill]
        - hosts: web
          vars: {extras: false}
          tasks:
            - {debug: "msg={{ $name }}", when: extras}  <- $level
        -- roles/mill/defaults/main.yml --
        mill_port: 1
        -- roles/mill/tasks/main.yml --
        - ping:
        -- README.md --
        $manual
    """)


@table(
    "there name file level",
    play_variable=("ping:", "own_port", "notes/a.yml", 'warning with "no inventory defines it"'),
    in_a_groups_file=("ping:", "own_port", "sample/group_vars/a.yml", None),
    in_a_hosts_file=("ping:", "own_port", "sample/host_vars/a.yml", None),
)
def test_an_unknown_inventory_defines_what_a_sample_does(check):
    check.project(
        """
        - hosts: db
          vars: {own_port: 1}
          tasks:
            - $there
        - hosts: web
          tasks:
            - debug: msg={{ $name }}  <- $level
        -- $file --
        own_port: 2
        """,
        inventory=False,
    )


@table(
    "before after level",
    set_only_later=("ping:", "set_fact: leader=1", None),
    set_in_some_runs=(
        "{set_fact: leader=1, when: ansible_processor_count == 2}",
        "ping:",
        "warning",
    ),
)
def test_an_unknown_inventory_may_hold_a_fact_that_no_task_tries_to_set_first(check):
    check.project(
        """
        - hosts: web
          tasks:
            - $before
            - debug: msg={{ leader }}  <- $level
            - $after
        """,
        inventory=False,
    )


@table(
    "default level",
    off=("false", 'warning with "runs that skip the task"'),
    on=("true", 'warning with "runs that skip the task"'),
)
def test_a_fact_behind_a_switch_is_missing_when_that_is_off(check):
    check.project("""
        - hosts: web
          vars: {extras: $default}
          tasks:
            - {set_fact: leader=1, when: extras}
            - debug: msg={{ leader }}  <- $level
    """)


@table(
    "hosts serial name level",
    peers_fact=("web", 1, FROM_THE_FIRST, None),
    all_at_once=("web", 0, FROM_THE_FIRST, 'error with "hostvars has no"'),
    own_fact=("web", 1, "leader", 'error with "defines it elsewhere"'),
    own_fact_through_hostvars=("web", 1, "hostvars[inventory_hostname].leader", "error"),
    peers_inventory=("web", 1, "hostvars.web2.mill_port", "error"),
)
def test_an_earlier_batch_may_have_set_a_peers_fact(check):
    check.project("""
        - hosts: $hosts
          serial: $serial
          tasks:
            - debug: msg={{ $name }}  <- $level
            - set_fact: leader=1
        - {hosts: db, tasks: [ping: ]}
        -- group_vars/db.yml --
        mill_port: 1
    """)


PROBED = "ansible_processor_count == 2"


@table(
    "name condition manual level",
    certain=("mill_port", "true", "Set `mill_port`.", "error"),
    under_a_condition=("mill_port", PROBED, "", "warning"),
    documented=("mill_port", PROBED, "Set `mill_port`.", None),
    of_a_play=("own_port", PROBED, "Set `own_port`.", "warning"),
)
def test_a_condition_may_keep_a_read_to_those_who_supply_the_name(check):
    check.project("""
        - hosts: db
          vars: {own_port: 1}
          roles: [mill]
        - hosts: web
          tasks:
            - {debug: "msg={{ $name }}", when: $condition}  <- $level
        -- roles/mill/defaults/main.yml --
        mill_port: 1
        -- roles/mill/tasks/main.yml --
        - ping:
        -- README.md --
        $manual
    """)


def test_a_file_that_only_some_runs_load_is_named_as_the_cause(check):
    check.tasks("""
        - {include_vars: more.yml, when: ansible_processor_count == 2}
        - debug: msg={{ mill_port }}  <- warning with "load no file"
        -- more.yml --
        mill_port: 1
    """)


@table(
    "before more inputs",
    plain=("ping:", "", {"release"}),
    behind_a_switch=("ping:", ", when: extras | default(false)", set()),
    after_a_gap=(UNKNOWN_VARIABLES, "", set()),
)
def test_inputs_are_what_a_plain_run_certainly_lacks(check, walk):
    trace = walk("""
        - $before
        - {debug: "msg={{ release }}"$more}
    """)
    assert not any(check_names(trace))
    assert {fault.subject for fault in trace.inputs} == check.row["inputs"]
