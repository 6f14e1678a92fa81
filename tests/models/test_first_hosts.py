from rules.tables import table

RULE = "run-once-host-dependent"


@table(
    "hosts condition level",
    group_comes_second=("web:db", "\"'db' in group_names\"", "warning"),
    group_comes_first=("db:web", "\"'db' in group_names\"", None),
    group_is_not_needed=("all", "force or 'db' in group_names", None),
    group_behind_a_name=("all", "is_db", None),
)
def test_a_group_decides_with_no_inventory(check):
    check.project(
        """
        - hosts: $hosts
          vars: {is_db: "{{ 'db' in group_names }}"}
          tasks:
            - command: migrate  <- $level
              run_once: true
              when: $condition
    """,
        inventory=False,
    )


@table(
    "hosts command level",
    names_the_host=("web", "enrol {{ inventory_hostname }}", "warning"),
    names_no_host=("web", "enrol everyone", None),
    play_of_one_host=("web[0]", "enrol {{ inventory_hostname }}", None),
)
def test_a_delegated_task_with_no_inventory(check):
    check.project(
        """
        - hosts: $hosts
          tasks:
            - command: $command  <- $level
              run_once: true
              delegate_to: localhost
    """,
        inventory=False,
    )
