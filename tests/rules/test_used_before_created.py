from rules.tables import table


def test_a_group_is_needed_by_a_user(check):
    check.tasks("""
        - user: name=shop group=shop  <- error
        - group: name=shop
    """)


def test_a_supplementary_group_is_needed_too(check):
    check.tasks("""
        - ansible.builtin.user: {name: shop, groups: [deployers], append: true}  <- error
        - ansible.builtin.group: {name: deployers}
    """)


def test_become_needs_its_user(check):
    check.tasks("""
        - command: migrate  <- error
          become_user: shop
        - user: name=shop
    """)


def test_an_authorized_key_needs_its_user(check):
    check.tasks("""
        - ansible.posix.authorized_key: user=shop key=x  <- error
        - user: name=shop
    """)


def test_chown_needs_a_user_made_by_useradd(check):
    check.tasks("""
        - command: chown shop /srv  <- error
        - command: useradd -r shop
    """)


def test_unarchive_needs_its_folder(check):
    check.tasks("""
        - unarchive: src=https://example.com/a.tgz dest=/opt/shop remote_src=yes  <- error
        - file: path=/opt/shop state=directory
    """)


def test_chdir_needs_a_folder_of_a_later_play(check):
    check.project("""
        - hosts: web
          tasks:
            - command: ls  <- warning
              args: {chdir: /opt/shop}
        - hosts: web
          tasks:
            - command: mkdir -p /opt/shop
    """)


def test_a_redirect_needs_its_folder(check):
    check.tasks("""
        - shell: date > /opt/shop/stamp  <- error
        - file: path=/opt/shop state=directory
    """)


def test_a_deeper_folder_makes_its_parents(check):
    check.tasks("""
        - file: path=/opt/shop/logs state=directory
        - copy: content=x dest=/opt/shop/a
        - file: path=/opt/shop state=directory mode=0750
    """)


def test_a_user_brings_its_group_and_home(check):
    check.tasks("""
        - user: name=shop home=/opt/shop
        - copy: content=x dest=/opt/shop/a group=shop
        - group: name=shop
        - file: path=/opt/shop state=directory
    """)


def test_modules_that_make_parents_need_no_folder(check):
    check.tasks("""
        - lineinfile: path=/opt/a/conf line=x create=yes
        - git: repo=https://example.com/b.git dest=/opt/b/code
        - community.general.ini_file: path=/opt/c/conf section=a option=b value=c
        - pip: name=shop virtualenv=/opt/d/venv
        - file: path=/opt/{{ item }} state=directory
          loop: [a, b, c, d]
    """)


def test_system_folders_and_accounts_exist(check):
    check.tasks("""
        - copy: content=x dest=/etc/{{ item }}/shop owner=nobody group=adm
          loop: [sudoers.d, cron.d, profile.d, logrotate.d, sysctl.d, security/limits.d, ssh]
        - file: path=/etc/{{ item }} state=directory
          loop: [sudoers.d, cron.d, profile.d, logrotate.d, sysctl.d, security/limits.d, ssh]
        - user: name=nobody shell=/bin/false
        - group: name=adm
    """)


def test_the_login_user_and_its_home_exist(check):
    check.project("""
        - hosts: web
          remote_user: deploy
          become: true
          tasks:
            - copy: content=x dest=/home/deploy/a owner=deploy group=deploy
            - user: name=deploy groups=sudo append=yes
            - group: name=deploy
    """)


def test_a_handler_runs_after_the_folder_is_made(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              notify: stamp
            - file: path=/opt/shop state=directory
          handlers:
            - name: stamp
              copy: content=x dest=/opt/shop/stamp
    """)


def test_a_folder_that_is_emptied_and_made_again_existed_before(check):
    check.tasks("""
        - shell: tar czf /tmp/old.tgz .
          args: {chdir: /opt/shop}
        - file: path=/opt/shop state=absent
        - file: path=/opt/shop state=directory
    """)


def test_a_use_guarded_by_a_stat_is_fine(check):
    check.tasks("""
        - stat: path=/opt/shop
          register: old
        - command: ./stop chdir=/opt/shop
          when: old.stat.exists
        - file: path=/opt/shop state=directory
    """)


def test_a_user_that_is_only_changed_existed_before(check):
    check.tasks("""
        - copy: content=x dest=/etc/a owner=ubuntu group=docker
        - user: name=ubuntu groups=docker append=yes
        - user: name=ubuntu shell=/bin/zsh
    """)


def test_a_numeric_owner_needs_no_account(check):
    check.tasks("""
        - file: path=/srv/shop state=directory owner=1500 group=1500
        - user: name=shop uid=1500
    """)


def test_unknown_packages_of_a_role_may_bring_its_folder(check):
    check.project("""
        - hosts: web
          roles: [ledger]
        -- roles/ledger/tasks/main.yml --
        - package: name={{ ledger_packages }}
        - copy: content=x dest=/etc/ledger/main.conf
        - file: path=/etc/ledger state=directory
    """)


def test_the_account_of_a_service_that_was_stopped_exists(check):
    check.tasks("""
        - service: name=ledger state=stopped
        - file: path=/var/lib/restored state=directory owner=ledger
        - user: name=ledger
    """)


def test_adding_a_made_user_to_a_group_does_not_show_that_it_was_there(check):
    check.tasks("""
        - file: path=/opt/ledger state=directory owner=clerk  <- error
        - user: name=clerk
        - user: name=clerk groups=adm append=true
    """)


@table(
    "use level",
    copy=("copy: content=a dest=/srv/shop/a", "error"),
    ignored=("copy: content=a dest=/srv/shop/a, ignore_errors: true", None),
    optional=("shell: cp /etc/a /srv/shop/a || true", None),
    on_the_controller=("synchronize: mode=pull src=/etc/a dest=/srv/shop/a", None),
    unknown_module=("shop_settings: src=b dest=/srv/shop/a", None),
    removal=("file: path=/srv/shop/a state=absent", None),
    makes_parents=("lineinfile: path=/srv/shop/a line=a create=true", None),
    working_folder=("command: ls chdir=/srv/shop", "warning"),
    working_folder_ignored=("command: ls chdir=/srv/shop, ignore_errors: true", None),
    on_another_machine=("copy: content=a dest=/srv/shop/a, delegate_to: lb1", None),
)
def test_which_uses_need_the_folder(check):
    check.tasks("""
        - {$use}  <- $level
        - file: path=/srv/shop state=directory
    """)


@table(
    "folder level",
    plain=("/srv/shop", "error"),
    stock=("/opt", None),
    relative=("shop/data", None),
    partly_known=("/srv/{{ stage }}", None),
    home_of_an_account_that_is_there=("/home/anna", None),
)
def test_which_folders_may_be_missing(check):
    check.tasks("""
        - copy: content=a dest=$folder/a  <- $level
        - file: path=$folder state=directory
    """)


@table(
    "before level",
    another_home=("user: name=mill", "error"),
    home_inside_it=("user: name=mill home=/srv/shop/home", None),
    program_names_it=("command: setup /srv/shop", None),
    package_of_its_name=("package: name=shop", None),
    service_of_its_name=("service: name=shop state=stopped", None),
    another_package=("package: name=mill", "warning"),
    another_program=("command: setup", "warning"),
)
def test_what_may_have_made_the_folder(check):
    check.tasks("""
        - $before
        - copy: content=a dest=/srv/shop/a  <- $level
        - file: path=/srv/shop state=directory
    """)


def test_a_home_is_missing_until_its_user_is_made(check):
    check.tasks("""
        - copy: content=a dest=/home/anna/a  <- error
        - user: name=anna
        - file: path=/home/anna state=directory
    """)


def test_the_homes_lie_in_a_folder_by_default(check):
    check.tasks("""
        - user: name=anna
        - copy: content=a dest=/home/anna/a
        - file: path=/home/anna state=directory
    """)


MAKE = "file: path=/srv/shop state=directory"
USE = "copy: content=a dest=/srv/shop/a"
ON_WEB, ON_DB = "when: inventory_hostname == 'web1'", "when: inventory_hostname == 'db1'"


@table(
    "first second level",
    made_on_another_host=(f"{MAKE}, {ON_DB}", f"{USE}, {ON_WEB}", "warning"),
    made_by_delegation=(f"{MAKE}, delegate_to: lb1", USE, None),
    used_by_delegation=(MAKE, f"{USE}, delegate_to: lb1", None),
    made_later_on_another_host=(f"{USE}, {ON_WEB}", f"{MAKE}, {ON_DB}", None),
)
def test_a_folder_that_the_play_makes_only_elsewhere(check):
    check.tasks(
        """
        - {$first}
        - {$second}  <- $level
        """,
        hosts="web1:db1",
    )


def test_a_folder_of_another_plays_hosts_shows_nothing(check):
    check.project("""
        - hosts: db
          tasks:
            - file: path=/srv/shop state=directory
        - hosts: web
          tasks:
            - copy: content=a dest=/srv/shop/a
    """)


@table(
    "use level",
    owner=("copy: content=a dest=/etc/a owner=shop", "error"),
    ignored=("copy: content=a dest=/etc/a owner=shop, ignore_errors: true", None),
    optional=("shell: chown shop /etc/a || true", None),
    removal=("file: path=/etc/a state=absent owner=shop", None),
    becomes_it=("command: setup, become_user: shop", "error"),
    logs_in_as_it=("command: setup, become: false, vars: {ansible_ssh_user: shop}", None),
    only_the_controller_writes=("fetch: src=/etc/a dest=/tmp/a, become_user: shop", None),
    on_another_machine=("copy: content=a dest=/etc/a owner=shop, delegate_to: lb1", None),
)
def test_which_uses_need_the_account(check):
    check.tasks("""
        - {$use}  <- $level
        - user: name=shop
    """)


def test_an_account_of_other_runs_or_of_an_unknown_name_is_not_missed(check):
    check.tasks("""
        - {copy: content=a dest=/etc/a owner=shop, when: ansible_os_family == 'Debian'}
        - copy: content=a dest=/etc/b owner={{ someone }}
        - {user: name=shop, when: ansible_os_family == 'RedHat'}
        - user: name={{ someone }}
    """)
