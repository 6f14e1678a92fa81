from rules.tables import table


def test_a_service_user_cannot_write_to_usr_local_bin(check):
    check.tasks("""
        - ansible.builtin.get_url:  <- error
            url: https://example.com/tool
            dest: /usr/local/bin/tool
          become_user: shop
    """)


def test_a_destination_under_args_counts(check):
    check.tasks("""
        - copy:  <- error
          args: {content: x, dest: /etc/shop.conf}
          become_user: shop
    """)


def test_the_user_of_a_role_entry_reaches_its_dependency(check):
    check.project("""
        - hosts: web
          become: true
          roles:
            - {role: shop, become_user: shop}
        -- roles/shop/meta/main.yml --
        dependencies: [base]
        -- roles/base/tasks/main.yml --
        - lineinfile: path=/etc/hosts line="10.0.0.1 db"  <- error
    """)


def test_the_user_may_come_from_ansible_cfg(check):
    check.tasks(
        """
        - copy: content=x dest=/etc/shop.conf  <- error
        -- ansible.cfg --
        [privilege_escalation]
        become = True
        become_user = shop
    """,
        become=False,
    )


def test_the_variable_ansible_become_beats_the_keyword(check):
    check.tasks("""
        - copy: content=x dest=/etc/shop.conf  <- error
        -- hosts.yml --
        web:
          hosts: {web1: }
          vars: {ansible_user: deploy, ansible_become: false}
    """)


def test_a_task_that_opts_out_of_become_writes_as_the_remote_user(check):
    check.project("""
        - hosts: web
          remote_user: deploy
          become: true
          tasks:
            - file: path=/opt/shop state=directory  <- error
              become: false
    """)


def test_the_old_sudo_user_keyword_counts(check):
    check.project("""
        - hosts: web
          sudo: yes
          sudo_user: shop
          tasks:
            - copy: content=x dest=/etc/shop.conf  <- error
        -- requirements.txt --
        ansible==2.8.0
    """)


def test_sudo_to_another_user_inside_a_command_counts(check):
    check.tasks("""
        - shell: sudo -u shop cp /tmp/shop.conf /etc/shop.conf  <- error
    """)


def test_tee_without_sudo_writes_as_the_task_user(check):
    check.tasks("""
        - shell: echo 1 | tee /etc/shop.flag  <- error
          become_user: shop
    """)


def test_a_loop_gives_one_finding(check):
    check.tasks("""
        - copy: content=x dest=/etc/{{ item }}  <- error
          with_items: [a.conf, b.conf]
          become_user: shop
    """)


def test_a_folder_made_by_mkdir_belongs_to_root(check):
    check.tasks("""
        - command: mkdir -p /srv/shop
        - unarchive: src=https://example.com/shop.tgz dest=/srv/shop remote_src=yes  <- error
          become_user: shop
    """)


def test_a_clone_cannot_go_into_a_folder_of_root(check):
    check.tasks("""
        - file: path=/srv/shop state=directory mode=0755
        - git: repo=https://example.com/shop.git dest=/srv/shop/code  <- error
          become_user: shop
    """)


def test_a_group_without_write_permission_does_not_help(check):
    check.tasks("""
        - user: name=shop groups=staff
        - file: path=/srv/shop state=directory group=staff mode=0750
        - copy: content=x dest=/srv/shop/a  <- error
          become_user: shop
    """)


def test_owning_the_file_does_not_let_lineinfile_into_its_folder(check):
    check.tasks("""
        - copy: content=x dest=/etc/shop.conf owner=shop
        - lineinfile: path=/etc/shop.conf line=y  <- error
          become_user: shop
    """)


def test_a_handler_has_its_own_user(check):
    check.project("""
        - hosts: web
          become: true
          tasks:
            - command: /bin/true
              notify: stamp
          handlers:
            - name: stamp
              file: path=/etc/shop.stamp state=touch  <- error
              become_user: shop
    """)


def test_a_write_that_does_not_escalate_like_its_neighbours_is_a_warning(check):
    check.tasks(
        """
        - copy: content=x dest=/etc/shop/a.conf
          become: true
        - copy: content=x dest=/etc/shop/b.conf  <- warning
    """,
        become=False,
    )


def test_an_undecided_condition_makes_it_a_warning(check):
    check.tasks("""
        - copy: content=x dest=/etc/shop.conf  <- warning
          become_user: shop
          when: ansible_os_family == 'Debian'
    """)


def test_a_rescued_write_is_a_warning(check):
    check.tasks("""
        - block:
            - copy: content=x dest=/etc/shop.conf  <- warning
              become_user: shop
          rescue:
            - copy: content=x dest=/tmp/shop.conf
    """)


def test_an_unknown_login_user_may_be_root(check):
    check.tasks(
        """
        - copy: content=x dest=/etc/shop.conf
        - file: path=/opt/shop state=directory
    """,
        become=False,
    )


def test_a_shell_append_needs_only_the_file(check):
    check.tasks("""
        - copy: content=x dest=/etc/shop.conf owner=shop mode=0644
        - shell: echo y >> /etc/shop.conf
          become_user: shop
    """)


def test_a_user_may_write_to_the_home_that_the_run_gave_it(check):
    check.tasks("""
        - user: name=shop home=/opt/shop system=yes
        - git: repo=https://example.com/shop.git dest=/opt/shop/code
          become_user: shop
    """)


def test_parents_made_with_an_owner_belong_to_it(check):
    check.tasks("""
        - file: path=/srv/shop/releases/1 state=directory owner=shop
        - file: src=/srv/shop/releases/1 dest=/srv/shop/current state=link
          become_user: shop
    """)


def test_folders_given_in_a_loop_of_dicts_are_writable(check):
    check.tasks("""
        - file:
            path: "{{ item.path }}"
            owner: "{{ item.owner | default('root') }}"
            state: directory
          loop: [{path: /etc/shop}, {path: /var/lib/shop, owner: shop}]
        - copy: content=x dest=/var/lib/shop/a
          become_user: shop
    """)


def test_symbolic_and_sticky_modes_grant_access(check):
    check.tasks("""
        - file: path=/srv/a state=directory mode=a+rwx
        - file: path=/srv/b state=directory mode=1777
        - file: {path: /srv/c, state: directory, mode: 0777}
        - file: path=/srv/d state=directory
        - command: chmod o+w /srv/d
        - copy: content=x dest=/srv/{{ item }}/file
          loop: [a, b, c, d]
          become_user: shop
    """)


def test_an_acl_grants_access(check):
    check.tasks("""
        - file: path=/srv/shop state=directory
        - ansible.posix.acl: path=/srv/shop entity=shop etype=user permissions=rwx state=present
        - copy: content=x dest=/srv/shop/a
          become_user: shop
    """)


def test_a_primary_group_grants_access(check):
    check.tasks("""
        - user: name=shop group=www
        - file: path=/srv/shop state=directory group=www mode=2775
        - copy: content=x dest=/srv/shop/a
          become_user: shop
    """)


def test_an_archive_unpacked_with_an_owner_is_writable(check):
    check.tasks("""
        - unarchive: src=https://example.com/shop.tgz dest=/opt remote_src=yes owner=shop
        - copy: content=x dest=/opt/shop/conf/shop.conf
          become_user: shop
    """)


def test_install_d_gives_a_folder_away(check):
    check.tasks("""
        - command: install -d -o shop -g shop /srv/shop
        - copy: content=x dest=/srv/shop/a
          become_user: shop
    """)


def test_a_chown_relative_to_chdir_counts(check):
    check.tasks("""
        - file: path=/srv/shop state=directory
        - shell: chown -R shop:shop shop
          args: {chdir: /srv}
        - copy: content=x dest=/srv/shop/a
          become_user: shop
    """)


def test_the_same_unknown_owner_and_user_match(check):
    check.tasks("""
        - file: path=/srv/shop state=directory owner={{ shop_account }}
        - copy: content=x dest=/srv/shop/a
          become_user: "{{ shop_account }}"
    """)


def test_a_folder_given_to_the_login_user_is_writable_without_become(check):
    check.project("""
        - hosts: web
          remote_user: deploy
          tasks:
            - file: path=/srv/a state=directory owner={{ ansible_user }}
              become: true
            - file: path=/srv/b state=directory owner={{ ansible_user_id }}
              become: true
            - copy: content=x dest=/srv/{{ item }}/file
              loop: [a, b]
    """)


def test_scratch_places_and_devices_are_open_to_all(check):
    check.tasks("""
        - shell: |
            report > /dev/null 2>/dev/stderr
            report > /var/tmp/a; report > /dev/shm/b; report > ~/c; report > $HOME/d
            flock /var/lock/shop.lock touch /run/lock/shop
          become_user: shop
    """)


def test_paths_inside_a_container_or_on_another_machine_are_not_judged(check):
    check.tasks("""
        - shell: docker exec shop sh -c 'echo 1 > /etc/flag'
          become_user: shop
        - command: docker cp /tmp/a shop:/etc/a
          become_user: shop
        - shell: ssh root@backup "mkdir /etc/shop"
          become_user: shop
    """)


def test_a_redirect_inside_a_sudo_shell_is_made_by_root(check):
    check.tasks("""
        - shell: sudo sh -c 'echo 1 > /etc/a' && echo 1 | sudo -E tee -a /etc/b
          become_user: shop
    """)


def test_a_database_user_may_write_to_the_folder_of_its_package(check):
    check.tasks("""
        - apt: name=postgresql
        - shell: pg_dumpall > /var/lib/postgresql/all.sql
          become_user: postgres
    """)


def test_check_mode_writes_nothing(check):
    check.tasks("""
        - lineinfile: path=/etc/hosts line="10.0.0.1 db"
          check_mode: true
          become_user: shop
    """)


def test_a_folder_given_away_on_this_host_only_is_writable_here(check):
    check.tasks(
        """
        - file: path=/srv/shop state=directory owner={{ account }}
        - copy: content=x dest=/srv/shop/a
          become_user: "{{ account }}"
        -- group_vars/web.yml --
        account: www
        -- group_vars/db.yml --
        account: store
    """,
        hosts="app",
    )


def test_a_write_through_a_link_lands_in_the_folder_of_the_user(check):
    check.tasks("""
        - file: path=/data/shop state=directory owner=shop
        - file: src=/data/shop dest=/opt/shop state=link
        - copy: content=x dest=/opt/shop/a
          become_user: shop
    """)


def test_a_chown_through_find_gives_the_tree_away(check):
    check.tasks("""
        - file: path=/srv/shop/logs state=directory
        - command: find /srv/shop -exec chown shop {} +
        - copy: content=x dest=/srv/shop/logs/a
          become_user: shop
    """)


def test_a_later_change_of_mode_keeps_the_owner(check):
    check.tasks("""
        - file: path=/var/lib/shop state=directory owner=shop
        - file: path=/var/lib/shop state=directory mode=0750
        - copy: content=x dest=/var/lib/shop/a
          become_user: shop
    """)


def test_a_user_of_the_host_does_not_apply_to_a_local_action(check):
    check.project("""
        - hosts: web
          become: true
          become_user: shop
          tasks:
            - local_action: copy content=x dest={{ playbook_dir }}/out-{{ inventory_hostname }}
              become: false
    """)


def test_a_task_may_return_to_root_inside_a_play_of_another_user(check):
    check.project("""
        - hosts: web
          become: true
          become_user: shop
          tasks:
            - copy: content=x dest=/etc/a
              become_user: root
            - copy: content=x dest=/etc/b
              vars: {ansible_become_user: root}
            - set_fact: ansible_become_user=root
            - copy: content=x dest=/etc/c
    """)


def test_a_heredoc_given_to_a_root_shell_is_run_by_root(check):
    check.tasks("""
        - shell: |
            sudo bash <<EOS
            echo 1 > /etc/a
            EOS
            sudo su -c "mkdir /etc/b"
            echo "mkdir /etc/c" | sudo sh
            cat <<EOS | sudo tee /etc/d
            a > /etc/e
            EOS
          become_user: shop
    """)


def test_mkdir_p_of_a_system_folder_changes_nothing(check):
    check.tasks("""
        - command: mkdir -p /usr/local/bin
          become_user: shop
        - file: path=/opt state=directory
          become_user: shop
    """)


def test_the_caller_of_a_lone_role_may_escalate(check):
    check.project(
        """
        -- ansible.cfg --
        [defaults]
        remote_user = deploy
        -- roles/banner/tasks/main.yml --
        - copy: content=hello dest=/etc/motd
        """,
        arguments=".",
    )


def test_a_sample_inventory_may_not_be_meant_for_a_play_that_never_escalates(check):
    check.project(
        """
        - hosts: all
          tasks:
            - lineinfile: path=/etc/sudoers line="deploy ALL=(ALL) ALL"  <- note
        -- inventory.sample.ini --
        [web]
        web1 ansible_user=deploy
        """,
        inventory=False,
    )


def test_a_program_cannot_undo_an_owner_that_is_set_after_it(check):
    check.tasks("""
        - command: prepare-tree /opt/shop
        - file: path=/opt/shop/conf state=directory owner=root mode=0750
        - copy: content=on dest=/opt/shop/conf/state  <- error
          become_user: shop
        - command: grant-access /opt/shop
        - copy: content=on dest=/opt/shop/conf/other
          become_user: shop
    """)


def test_a_play_that_makes_users_without_escalating_is_run_as_root(check):
    check.project("""
        - hosts: all
          tasks:
            - user: name={{ new_user }}
            - lineinfile: path=/etc/sudoers line="deploy ALL=(ALL) ALL"  <- warning
        -- hosts.ini --
        web1 ansible_user=deploy
    """)


def test_a_play_that_lost_its_become_is_one_finding(check):
    [found] = check.project("""
        - hosts: db
          become: true
          tasks:
            - apt: name=store
        - hosts: all
          tasks:
            - apt: name=shop
            - copy: content=x dest=/etc/shop.conf  <- warning
            - copy: content=x dest=/etc/default/shop
            - service: name=shop state=started
    """)
    assert "4 tasks need it" in next(r.message for r in found.related if r.at.line == 5)


def test_a_block_that_lost_its_become_is_one_finding(check):
    check.project("""
        - hosts: web
          remote_user: deploy
          tasks:
            - {apt: name=shop, become: true}
            - block:
                - copy: content=x dest=/etc/a  <- error
                - copy: content=x dest=/etc/b
            - copy: content=x dest=/etc/c  <- error
    """)


def test_a_role_that_escalates_here_and_there_is_run_with_become(check):
    plain = "".join(f"        - copy: content=x dest=/etc/{name}\n" for name in "abcd")
    escalated = "".join(f"        - {{apt: name=p{n}, become: true}}\n" for n in range(8))
    check.project(
        "        -- tasks/main.yml --\n" + escalated + plain, inventory=False, arguments="."
    )


def test_become_on_another_platform_says_nothing_of_this_one(check):
    check.tasks(
        """
        - copy: content=x dest=/etc/a
          become: true
          when: ansible_system == "Darwin"
        - copy: content=x dest=/etc/b
          when: ansible_system == "Linux"
    """,
        become=False,
    )


def test_a_private_file_of_the_caller_cannot_be_read_without_become(check):
    check.project(
        """
        -- tasks/main.yml --
        - {tempfile: {}, register: scratch}
        - fetch: src={{ scratch.path }} dest=/tmp/keys  <- warning
          become: false
    """,
        inventory=False,
        arguments=".",
    )


def test_a_folder_without_the_execute_bit_cannot_be_entered(check):
    check.tasks("""
        - file: path=/srv/shop state=directory mode=u=rwx,go=r
        - file: path=/srv/shop/data state=directory owner=shop
        - copy: content=x dest=/srv/shop/data/a  <- error
          become_user: shop
    """)


def test_a_home_that_root_made_first_stays_roots(check):
    check.tasks("""
        - file: path=/opt/shop state=directory
        - user: name=shop home=/opt/shop
        - copy: content=x dest=/opt/shop/a  <- error
          become_user: shop
    """)


def test_a_folder_that_root_makes_in_a_home_leaves_the_home_alone(check):
    check.tasks("""
        - file: path=/home/shop/logs/old state=directory
        - copy: content=x dest=/home/shop/a
          become_user: shop
    """)


def test_a_user_may_make_its_own_key_and_run_its_own_units(check):
    check.tasks("""
        - become_user: shop
          block:
            - user: name=shop generate_ssh_key=true
            - systemd: name=shop state=started scope=user
            - command: systemctl --user start shop
            - systemd: name=nginx
    """)


def test_unsafe_writes_need_only_the_file(check):
    check.tasks("""
        - copy: content=x dest=/etc/shop.conf owner=shop
        - lineinfile: path=/etc/shop.conf line=y unsafe_writes=true
          become_user: shop
    """)


def test_another_playbook_may_give_the_folder_away(check):
    check.project(
        """
        - hosts: web
          become: true
          become_user: shop
          tasks:
            - copy: content=x dest=/opt/shop/a
            - copy: content=x dest=/opt/mill/a  <- warning
        -- setup.yml --
        - hosts: web
          become: true
          tasks:
            - file: path=/opt/shop state=directory owner=shop
    """,
        arguments=".",
    )


def test_a_cd_ends_with_its_subshell(check):
    check.tasks("""
        - shell: cd /tmp; (cd /etc && ls); touch a; sh -c 'cd /opt'; touch b
          become_user: shop
        - shell: (cd /etc && touch a)  <- error
          become_user: shop
    """)


def test_the_attributes_of_an_archive_are_not_those_of_its_folder(check):
    check.tasks("""
        - file: path=/srv/shop state=directory owner=shop mode=0755
        - unarchive: src=https://example.com/a.tgz dest=/srv/shop remote_src=yes mode=0644
        - copy: content=x dest=/srv/shop/a
          become_user: shop
    """)


def test_a_home_that_was_noted_before_root_gathered_facts_is_not_roots(check):
    check.project("""
        - hosts: web
          remote_user: deploy
          tasks:
            - set_fact: own_home={{ ansible_env.HOME }}
        - hosts: web
          remote_user: deploy
          become: true
          tasks:
            - {copy: "content=x dest={{ own_home }}/a", become: false}
    """)


def test_a_mode_without_its_zero_is_decimal_unless_it_is_text(check):
    check.tasks("""
        - file: {path: /srv/a, state: directory, owner: shop, mode: 775}
        - file: {path: /srv/b, state: directory, owner: shop, mode: "{{ wanted }}"}
          vars: {wanted: "775"}
        - file: {path: /srv/c, state: directory, owner: shop, mode: "{{ wanted }}"}
          vars: {wanted: 775}
        - become_user: shop
          block:
            - copy: content=x dest=/srv/a/file  <- error
            - copy: content=x dest=/srv/a/other
            - copy: content=x dest=/srv/b/file
            - copy: content=x dest=/srv/c/file  <- error
    """)


@table(
    "task level",
    module=("copy: content=x dest=/etc/a", 'error with "Destination /etc not writable"'),
    shell=("shell: date > /etc/a", 'error with "Permission denied"'),
    read=("slurp: src=/etc/shadow", 'error with "give it to that user"'),
    closed_folder=("copy: content=x dest=/root/a", 'error with "Permission denied"'),
    named_user=("copy: content=x dest=/etc/a", 'error with "shop may not write in /etc"'),
)
def test_what_a_refusal_says(check):
    check.tasks("""
        - $task  <- $level
          become_user: shop
    """)


def test_an_unnamed_user_is_called_the_login_user(check):
    check.tasks(
        """
        - {apt: name=shop, become: true}
        - copy: content=x dest=/etc/a  <- warning with "the login user may not write in /etc"
    """,
        become=False,
    )


def test_a_task_is_refused_once_whatever_else_it_would_do(check):
    check.tasks("""
        - command: cp /etc/shadow /etc/shadow.old  <- error with "may not write in /etc"
          become_user: shop
    """)


@table(
    "keywords command",
    become_user=("become: true\nbecome_user: shop", "touch"),
    sudo=("", "sudo -u shop touch"),
)
def test_tasks_that_choose_their_user_have_not_lost_a_become(check):
    check.project("""
        - hosts: web
          $keywords
          tasks:
            - command: $command /etc/a  <- error
            - command: $command /etc/b  <- error
    """)


def test_become_would_not_help_tasks_that_write_on_the_controller(check):
    check.project("""
        - hosts: localhost
          tasks:
            - {file: path=/tmp/out state=directory, become: true}
        - hosts: web1
          tasks:
            - fetch: src=/etc/hosts dest=/tmp/out/a flat=true  <- warning
            - fetch: src=/etc/motd dest=/tmp/out/b flat=true  <- warning
    """)


def test_a_write_that_an_assertion_rules_out_is_not_reported(check):
    check.project("""
        - hosts: web
          remote_user: deploy
          tasks:
            - assert: {that: ansible_os_family == 'Debian'}
            - copy: content=x dest=/etc/a
              when: ansible_os_family == 'RedHat'
    """)
