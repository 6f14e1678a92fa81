from rules.tables import table

RULE = "become-unwritable-dest"


@table(
    "other level",
    relative_path=("copy: content=x dest=notes.txt", "warning"),
    temporary_path=("copy: content=x dest=/tmp/a", "warning"),
    in_a_home=("copy: content=x dest=/home/{{ me }}/a", "warning"),
    line_that_may_be_absent=("lineinfile: path=/etc/hosts line=old state=absent", "warning"),
    unknown_program=("command: report", "warning"),
    on_the_controller=("{copy: content=x dest=/etc/b, delegate_to: localhost}", "warning"),
    logs_in_as_root=("{copy: content=x dest=/etc/b, remote_user: root}", "warning"),
    becomes_another=(
        "{copy: content=x dest=/var/lib/shop/b, become: true, become_user: shop}",
        "warning",
    ),
    sudo_to_another=("shell: sudo -u shop touch /var/lib/shop/b", "warning"),
    needs_root_too=("copy: content=x dest=/etc/b", None),
)
def test_only_work_for_root_counts_against_a_habit(check):
    check.tasks(
        """
        - {apt: name=git, become: true}
        - copy: content=x dest=/etc/a  <- $level
        - $other
    """,
        become=False,
    )


@table(
    "second",
    by_become=("{apt: name=curl, become: true}",),
    by_sudo=("shell: sudo touch /etc/flag",),
)
def test_half_of_a_projects_work_makes_a_habit(check):
    check.tasks(
        """
        - {apt: name=git, become: true}
        - $second
        - copy: content=x dest=/etc/a  <- warning
        - copy: content=x dest=/etc/b  <- warning
    """,
        become=False,
    )


def test_the_habit_of_a_role_counts_for_the_project(check):
    check.project("""
        - hosts: web
          roles: [shop]
          tasks:
            - copy: content=x dest=/etc/a  <- warning
        -- roles/shop/tasks/main.yml --
        - {apt: name=git, become: true}
    """)


def test_a_role_keeps_its_habit_in_a_project_with_none(check):
    check.project("""
        - hosts: web
          roles: [shop]
          tasks:
            - copy: content=x dest=/etc/b
            - copy: content=x dest=/etc/c
        -- roles/shop/tasks/main.yml --
        - {apt: name=git, become: true}
        - copy: content=x dest=/etc/a  <- warning
    """)


@table(
    "first more level",
    one_slip=("{apt: name=git, become: true}", "", "warning"),
    most_of_its_work=("{apt: name=git, become: true}", "- copy: content=x dest=/etc/b", None),
)
def test_the_habit_of_a_role_on_its_own(check):
    check.role("""
        - $first
        - block:
            - copy: content=x dest=/etc/a  <- $level
            $more
    """)


def test_sudo_in_a_role_says_nothing_of_its_caller(check):
    check.role("""
        - {apt: name=git, become: true}
        - shell: sudo touch /etc/flag
        - shell: sudo touch /etc/mark
        - shell: sudo touch /etc/stamp
        - copy: content=x dest=/etc/a
        - copy: content=x dest=/etc/b
    """)


def test_escalating_on_other_machines_shows_nothing(check):
    check.project("""
        - hosts: db
          tasks:
            - {apt: name=git, become: true}
        - hosts: web
          tasks:
            - copy: content=x dest=/etc/a
    """)


def test_escalating_on_one_platform_shows_nothing(check):
    check.tasks(
        """
        - {apt: name=git, become: true, when: ansible_os_family == 'Debian'}
        - copy: content=x dest=/etc/a
    """,
        become=False,
    )


def test_a_block_in_a_task_file_lacks_become_once(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - {apt: name=git, become: true}
        - block:
            - copy: content=x dest=/etc/a  <- warning with "2 tasks need it"
            - copy: content=x dest=/etc/b
    """)
