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
