"""What a user whom the files name may not do."""

from rules.tables import table

RULE = "become-unwritable-dest"
PRIVATE = "- file: path=/srv/shop state=directory mode=0700"
OPEN_FILE = "- copy: content=x dest=/srv/shop/a mode=0644"
GIVEN_THROUGH_A_LINK = [
    "- file: path=/srv/v1 state=directory",
    "- file: src=/srv/v1 path=/srv/now state=link",
    "- file: path=/srv/now/conf state=directory mode=0700",
    "- file: path=/srv/v1 owner=app recurse=true",
]
ROOTS_IN_TMP = "- copy: content=x dest=/tmp/a mode=0644"
OWN_FOLDER = "- file: path=/srv/shop state=directory owner=app"
AS_APP = """
    $before
    - $task  <- $level
      become_user: app
"""


@table(
    "keyword level",
    named=("become_user: app", "error"),
    uid_of_root=("become_user: '0'", None),
    unknown_name=("become_user: '{{ account }}'", None),
    unknown_escalation=("become: '{{ escalate }}'", None),
)
def test_who_is_judged(check):
    check.tasks("""
        - apt: name=shop
        - copy: content=x dest=/etc/a  <- $level
          $keyword
    """)


@table(
    "before task level",
    failure_that_the_script_passes_over=("", "shell: touch /etc/a || true", None),
    home_of_each_user=("- file: path=~/a state=directory mode=0700", "command: touch ~/a/b", None),
    share_that_ignores_owners=(
        "- file: path=/vagrant/logs state=directory",
        "command: touch /vagrant/logs/a",
        None,
    ),
    write_behind_a_link=(GIVEN_THROUGH_A_LINK, "command: touch /srv/now/conf/a", None),
    read_behind_a_link=(GIVEN_THROUGH_A_LINK, "slurp: src=/srv/now/conf/a", None),
    working_folder_behind_a_link=(GIVEN_THROUGH_A_LINK, "command: ls chdir=/srv/now/conf", None),
)
def test_what_is_not_judged(check):
    check.tasks(AS_APP)


def test_a_folder_of_the_checkout_keeps_its_owner(check):
    check.project("""
        - hosts: localhost
          tasks:
            - file: path={{ playbook_dir }}/out state=directory
              become: true
            - copy: content=x dest={{ playbook_dir }}/out/a
        -- out/README --
        Reports land here.
    """)


@table(
    "before task level",
    open_file_in_a_closed_folder=(
        [PRIVATE, OPEN_FILE],
        "slurp: src=/srv/shop/a",
        'error with "may not enter /srv/shop"',
    ),
    closed_working_folder=(PRIVATE, "command: ls chdir=/srv/shop", 'error with "cannot go there"'),
    home_of_root=("", "slurp: src=/root/a", 'error with "may not enter /root"'),
    private_file=(
        "- copy: content=x dest=/etc/a mode=0600",
        "slurp: src=/etc/a",
        'error with "may not read /etc/a, which this run gives to root with mode 0600"',
    ),
    private_file_of_the_system=("", "slurp: src=/etc/shadow", 'error with "may not read"'),
    open_file=("- copy: content=x dest=/etc/a", "slurp: src=/etc/a", None),
    move_out_of_a_folder_of_root=(
        "- copy: content=x dest=/etc/a owner=app",
        "command: mv /etc/a /tmp/a",
        'error with "may not move a file out of /etc"',
    ),
    move_of_anothers_file_in_tmp=(
        ROOTS_IN_TMP,
        "command: mv /tmp/a /tmp/b",
        'error with "may not move or replace /tmp/a"',
    ),
    mode_of_a_folder_that_may_not_be_there=(
        "- file: path=/srv/shop mode=0755",
        "slurp: src=/srv/shop/a",
        None,
    ),
    folder_below_an_unpacked_archive=(
        "- unarchive: src=https://example.org/a.tgz dest=/srv/shop mode=0755 remote_src=true",
        "slurp: src=/srv/shop/a",
        None,
    ),
    file_in_a_folder_that_was_there=(
        "- copy: src=/etc/hosts dest=/srv/shop mode=0644 remote_src=true",
        "slurp: src=/srv/shop/hosts",
        None,
    ),
)
def test_reading_and_entering(check):
    check.tasks(AS_APP)


@table(
    "before task level",
    folder_of_root=("", "command: touch /etc/a", 'error without "with mode"'),
    own_folder_that_is_read_only=(
        f"{OWN_FOLDER} mode=0555",
        "command: touch /srv/shop/a",
        'error with "with mode 0555"',
    ),
    folder_that_is_there=("- file: path=/srv/a state=directory", "command: mkdir -p /srv/a", None),
    clone_into_a_folder_of_root=(
        "- file: path=/srv/shop state=directory",
        "git: repo=https://example.org/a.git dest=/srv/shop",
        'error with "write in /srv/shop,"',
    ),
    copy_to_own_folder=(OWN_FOLDER, "copy: src=/etc/hosts dest=/srv/shop remote_src=true", None),
    copy_to_own_parent_folder=(
        "- file: path=/srv/shop/logs state=directory owner=app",
        "copy: src=/etc/hosts dest=/srv/shop remote_src=true",
        None,
    ),
    copy_to_own_home=(
        "- user: name=app home=/srv/shop",
        "copy: src=/etc/hosts dest=/srv/shop remote_src=true",
        None,
    ),
    archive_into_own_folder=(OWN_FOLDER, "command: tar xf /tmp/a.tar -C /srv/shop", None),
    archive_into_an_unknown_folder=(
        "",
        "command: tar xf /tmp/a.tar -C /srv/shop",
        'warning with "write in /srv/shop,"',
    ),
    tree_into_a_system_folder=(
        "- file: path=/usr/local/src owner=app",
        "copy: src=/tmp/tree/ dest=/usr/local/src remote_src=true",
        None,
    ),
    removal_of_own_folder=(
        OWN_FOLDER,
        "file: path=/srv/shop state=absent",
        'error with "write in /srv,"',
    ),
    removal_of_own_system_folder=(
        "- file: path=/usr/local/src owner=app",
        "file: path=/usr/local/src state=absent",
        'error with "write in /usr/local,"',
    ),
    own_file_in_place_of_a_folder=(
        [
            "- file: path=/srv/shop state=directory",
            "- file: path=/srv/shop state=absent",
            "- copy: content=x dest=/srv/shop owner=app",
        ],
        "copy: content=y dest=/srv/shop",
        'error with "write in /srv,"',
    ),
    own_file_in_a_folder_of_root=(
        "- file: path=/etc/shop.conf owner=app",
        "copy: content=y dest=/etc/shop.conf",
        'error with "write in /etc,"',
    ),
    new_tree_in_another_home=(
        "",
        "file: path=/home/bob/a/b state=directory",
        'warning with "write in /home/bob,"',
    ),
    new_tree_in_a_folder_of_root=(
        "- file: path=/srv/shop state=directory",
        "file: path=/srv/shop/a/b state=directory",
        'error with "write in /srv/shop,"',
    ),
    new_tree_in_a_folder_that_may_be_there=(
        "",
        "file: path=/srv/shop/a state=directory",
        'warning with "never gives"',
    ),
    new_tree_in_a_home_that_is_not_made=(
        "- user: name=app create_home=false",
        "file: path=/home/app/a state=directory",
        'error with "write in /home,"',
    ),
    new_tree_in_a_home_that_root_makes=(
        ["- user: name=app create_home=false", "- file: path=/home/app state=directory owner=app"],
        "file: path=/home/app/a state=directory",
        None,
    ),
)
def test_the_place_that_must_be_writable(check):
    check.tasks(AS_APP)


def test_the_login_user_has_a_home_whatever_a_task_says(check):
    check.project("""
        - hosts: web
          remote_user: deploy
          tasks:
            - {user: name=deploy create_home=false, become: true}
            - file: path=/home/deploy/a state=directory
    """)


@table(
    "before task level",
    replaced=(ROOTS_IN_TMP, "copy: content=y dest=/tmp/a", 'error with "move or replace"'),
    removed=(ROOTS_IN_TMP, "file: path=/tmp/a state=absent", 'error with "move or replace"'),
    only_looked_at=(ROOTS_IN_TMP, "file: path=/tmp/a", None),
    own_file=(f"{ROOTS_IN_TMP} owner=app", "copy: content=y dest=/tmp/a", None),
    copy_into_an_open_folder=(
        "- file: path=/tmp/drop state=directory mode=0777",
        "copy: src=/etc/hosts dest=/tmp/drop remote_src=true",
        None,
    ),
    in_an_open_folder=(
        ["- file: path=/srv/shop state=directory mode=0777", OPEN_FILE],
        "file: path=/srv/shop/a state=absent",
        None,
    ),
    in_own_sticky_folder=(
        [f"{OWN_FOLDER} mode=1777", OPEN_FILE],
        "file: path=/srv/shop/a state=absent",
        None,
    ),
    in_a_folder_of_unknown_mode=(
        ["- file: path=/srv/shop state=directory mode={{ wanted }}", OPEN_FILE],
        "file: path=/srv/shop/a state=absent",
        None,
    ),
    in_a_folder_that_was_there=(
        "- copy: content=x dest=/tmp/drop/a",
        "file: path=/tmp/drop/a state=absent",
        None,
    ),
)
def test_a_file_of_another_user(check):
    check.tasks(AS_APP)


@table(
    "before task level",
    new_file_given_away=(
        "",
        "copy: content=x dest=/tmp/a owner=bob",
        'warning with "does not have that owner already"',
    ),
    own_file_given_away=(
        f"{ROOTS_IN_TMP} owner=app",
        "file: path=/tmp/a owner=bob",
        'error with "only root may give to bob"',
    ),
    system_folder_given_away=("", "file: path=/opt owner=bob", 'warning with "owner already"'),
    given_to_itself=("", "copy: content=x dest=/tmp/a owner=app", None),
    given_to_an_unknown_owner=("", "copy: content=x dest=/tmp/a owner={{ account }}", None),
    owner_that_it_has=(f"{ROOTS_IN_TMP} owner=bob", "file: path=/tmp/a owner=bob", None),
    owner_of_what_is_removed=("", "file: path=/tmp/a state=absent owner=bob", None),
    owner_for_an_unknown_module=("", "acme.shop.export: dest=/tmp/a.csv owner=bob", None),
    mode_of_anothers_file=(
        ROOTS_IN_TMP,
        "file: path=/tmp/a mode=0600",
        'error with "change the mode of /tmp/a"',
    ),
    mode_that_it_has=(ROOTS_IN_TMP, "file: path=/tmp/a mode=0644", None),
    unknown_mode=(ROOTS_IN_TMP, "file: path=/tmp/a mode={{ wanted }}", None),
    mode_of_own_file=("- copy: content=x dest=/etc/a owner=app", "command: chmod 600 /etc/a", None),
    mode_that_a_system_folder_may_have=("", "file: path=/usr/local/src mode=2775", None),
    mode_of_a_replacement=(
        [OWN_FOLDER, OPEN_FILE],
        "copy: content=y dest=/srv/shop/a mode=0600",
        None,
    ),
)
def test_owners_and_modes(check):
    check.tasks(AS_APP)


@table(
    "before task level",
    unknown_module=("", "acme.shop.export: dest=/etc/a.csv", 'warning with "writes its dest"'),
    unknown_name_in_a_system_folder=(
        "",
        "copy: content=x dest=/etc/{{ file }}",
        'warning with "names no sub-folder"',
    ),
    unknown_name_in_a_new_folder=(
        "- file: path=/srv/shop state=directory",
        "copy: content=x dest=/srv/shop/{{ file }}",
        "error",
    ),
    removal_of_what_may_be_absent=(
        "",
        "file: path=/etc/a state=absent",
        'warning with "something to remove"',
    ),
    removal_of_what_a_package_brings=(
        "",
        "file: path=/etc/nginx state=absent",
        'warning with "something to remove"',
    ),
    removal_of_what_the_run_made=(
        "- copy: content=x dest=/etc/a",
        "file: path=/etc/a state=absent",
        "error",
    ),
    log_after_a_package=(
        "- apt: name=mill",
        "shell: date >> /var/log/a.log",
        'warning with "no package has made it"',
    ),
    log_with_no_package=("", "shell: date >> /var/log/a.log", "error"),
    replacement_after_a_package=("- apt: name=mill", "copy: content=x dest=/var/log/a", "error"),
    log_in_a_new_folder_after_a_package=(
        ["- apt: name=mill", "- file: path=/srv/shop state=directory"],
        "shell: date >> /srv/shop/a.log",
        "error",
    ),
    system_file_after_a_package=(
        "- apt: name=mill",
        "shell: date >> /etc/sudoers",
        'warning with "no package has made it"',
    ),
)
def test_what_a_refusal_assumes(check):
    check.tasks(AS_APP)


@table(
    "before level",
    made_by_root=("- copy: content=x dest=/etc/a", None),
    removed_by_root=("- file: path=/etc/a state=absent", "error"),
    made_by_this_command_alone=("", "error"),
)
def test_creates_skips_a_command(check):
    check.tasks("""
        $before
        - command: touch /etc/a creates=/etc/a  <- $level
          become_user: app
    """)


@table(
    "task first second level",
    same_file=("copy: content=x dest=/etc/a", "root", "app", None),
    same_package=("apt: name=shop", "root", "app", None),
    root_comes_too_late=("copy: content=x dest=/etc/a", "app", "root", "error"),
    never_root=("copy: content=x dest=/etc/a", "app", "app", "error"),
    command_that_writes_again=("shell: date > /etc/a", "root", "app", "error"),
)
def test_a_task_that_runs_twice_may_find_its_work_done(check):
    check.tasks("""
        - {import_tasks: work.yml, become_user: $first}
        - {import_tasks: work.yml, become_user: $second}
        -- work.yml --
        - $task  <- $level
    """)


def test_work_that_root_did_on_another_host_is_still_to_do(check):
    check.tasks("""
        - copy: content=x dest=/etc/a  <- error
          become_user: "{{ 'root' if inventory_hostname == 'web1' else 'app' }}"
    """)


def test_other_content_than_root_wrote_is_still_to_write(check):
    check.tasks("""
        - copy: content={{ item }} dest=/etc/a  <- error
          become_user: "{{ item }}"
          loop: [root, app]
    """)


@table(
    "before task level",
    package=("- apt: name=mill", "apt: name=shop", 'warning with "install packages, which takes"'),
    account_of_another=("", "user: name=bob", 'warning with "needs root"'),
    own_account=("", "user: name=app", None),
    on_a_delegate=("", "apt: name=shop\ndelegate_to: lb1", "warning"),
    on_the_controller=("", "package: name=shop\ndelegate_to: localhost", None),
)
def test_work_that_takes_root(check):
    check.tasks("""
        $before
        - become_user: app  <- $level
          $task
    """)


@table(
    "play earlier tasks level",
    makes_users=("", "", "- user: name=deploy", 'warning with "run with that inventory"'),
    makes_no_users=("", "", "", "error"),
    users_of_another_play=("", "- user: name=bob", "", "error"),
    escalates_elsewhere=("", "", "- {user: name=bob, become: true}", "error"),
    only_another_play_escalates=("", "- ping:", "- user: name=deploy", "warning"),
    names_its_own_user=("vars: {ansible_user: deploy}", "", "- user: name=deploy", "error"),
)
def test_a_play_that_may_be_run_as_root_on_new_hosts(check):
    check.project("""
        - hosts: web1
          become: true
          tasks:
            $earlier
        - hosts: web1
          $play
          tasks:
            $tasks
            - copy: content=x dest=/etc/a  <- $level
        -- hosts.ini --
        web1 ansible_user=deploy
    """)


def test_sudo_to_a_user_does_not_depend_on_who_logs_in(check):
    check.project("""
        - hosts: web1
          tasks:
            - command: sudo useradd app
            - command: sudo -u app touch /etc/a  <- error
        -- hosts.ini --
        web1 ansible_user=deploy
    """)
