"""A user whom the files do not name may be root, unless the project's habits show otherwise."""

from rules.tables import table

RULE = "become-unwritable-dest"
PACKAGE = "apt: name=mill"
MANUAL = ["-- README.md --", "ansible-playbook --become site.yml"]


@table(
    "escalated task level",
    system_folder=(PACKAGE, "copy: content=x dest=/opt/a", 'warning with "tasks become root"'),
    folder_below_etc=(PACKAGE, "copy: content=x dest=/etc/shop/a", "warning"),
    other_work=(PACKAGE, "service: name=mill state=started", 'warning with "which takes root"'),
    other_work_on_a_delegate=(PACKAGE, "apt: name=shop\ndelegate_to: web1", None),
    new_top_folder=(PACKAGE, "file: path=/data state=directory", "warning"),
    new_folder_in_a_top_folder=(PACKAGE, "file: path=/data/shop state=directory", "warning"),
    deeper_folder=(PACKAGE, "file: path=/data/shop/logs state=directory", None),
    file_in_a_top_folder=(PACKAGE, "copy: content=x dest=/data/a", None),
    file_beside_one_of_root=(
        "copy: content=x dest=/data/b",
        "copy: content=x dest=/data/a",
        "warning",
    ),
    folder_that_root_made=(
        "file: path=/data/shop state=directory",
        "copy: content=x dest=/data/shop/a",
        'warning with "which this run gives to root"',
    ),
    file_below_an_empty_variable=(PACKAGE, "copy: content=x dest={{ base }}/a", None),
    move_out_of_the_top=(PACKAGE, "command: mv /a /tmp/a", "warning"),
    private_file=(PACKAGE, "slurp: src=/etc/shadow", 'warning with "may not read"'),
    removal=(PACKAGE, "file: path=/etc/a state=absent", 'warning without "something to remove"'),
)
def test_a_task_beside_one_that_escalates(check):
    check.project("""
        - hosts: web1
          vars: {base: ""}
          tasks:
            - become: true
              $escalated
            - become: false  <- $level
              $task
    """)


def test_a_folder_that_the_login_user_gave_to_root_shows_that_it_is_root(check):
    check.tasks(
        """
        - {apt: name=mill, become: true}
        - file: path=/data/shop/conf state=directory owner=root
        - copy: content=x dest=/data/shop/conf/a
    """,
        become=False,
    )


def test_the_nearest_task_that_writes_in_the_same_folder_is_shown(check):
    [found] = check.tasks(
        """
        - {copy: content=x dest=/etc/b, become: true}
        - {apt: name=mill, become: true}
        - copy: content=x dest=/etc/a  <- warning
    """,
        hosts="web1",
        become=False,
    )
    assert [each.at.line for each in found.related if "escalates" in each.message] == [3]


def test_the_nearest_task_that_does_the_same_work_is_shown(check):
    [found] = check.tasks(
        """
        - {apt: name=mill, become: true}
        - {copy: content=x dest=/etc/b, become: true}
        - apt: name=shop  <- warning
    """,
        hosts="web1",
        become=False,
    )
    assert [each.at.line for each in found.related if "escalates" in each.message] == [3]


@table("manual level", plain=("", "warning"), run_with_become=(MANUAL, None))
def test_the_manual_may_escalate_for_the_whole_run(check):
    check.project("""
        - hosts: web
          remote_user: deploy
          tasks:
            - apt: name=shop  <- $level
        $manual
    """)


@table(
    "hosts keywords manual level",
    localhost=("localhost", "become: true", "", "warning"),
    delegated=("web1", "become: true, delegate_to: localhost", "", "warning"),
    made_without_become=("localhost", "become: false", "", None),
    run_with_become=("localhost", "become: true", MANUAL, None),
    host_that_is_its_own_controller=("builder", "become: true", "", None),
)
def test_a_folder_that_root_makes_on_the_controller(check):
    check.project("""
        - hosts: $hosts
          tasks:
            - {file: path=/tmp/out state=directory owner=root, $keywords}
        - hosts: localhost
          tasks:
            - copy: content=x dest=/tmp/out/a  <- $level
        -- hosts.ini --
        web1
        builder ansible_connection=local
        $manual
    """)


def test_a_system_folder_of_the_controller_is_not_judged(check):
    check.project("""
        - hosts: localhost
          tasks:
            - {copy: content=x dest=/etc/b, become: true}
            - copy: content=x dest=/etc/a
    """)
