from rules.tables import table


def test_hosts_of_a_local_play_race_for_one_staged_file(check):
    check.project("""
        - hosts: web
          connection: local
          tasks:
            - copy: content={{ inventory_hostname }} dest=/tmp/a.conf
            - command: mv /tmp/a.conf /srv/{{ inventory_hostname }}.conf  <- error
    """)


def test_throttle_does_not_cure_the_race(check):
    check.project("""
        - hosts: web
          connection: local
          throttle: 1
          tasks:
            - copy: content=x dest=/tmp/a.conf
            - command: mv /tmp/a.conf /srv/{{ inventory_hostname }}.conf  <- error
    """)


def test_serial_two_does_not_cure_the_race(check):
    check.project("""
        - hosts: app
          connection: local
          serial: 2
          tasks:
            - copy: content=x dest=/tmp/a.conf
            - ansible.builtin.command:  <- error
                argv: [mv, /tmp/a.conf, "/srv/{{ inventory_hostname }}.conf"]
    """)


def test_hosts_with_one_address_in_a_yaml_inventory_race(check):
    check.tasks("""
        - copy: content=x dest=/tmp/a.conf
        - shell: cd /tmp && mv -f a.conf /etc/{{ inventory_hostname }}.conf  <- error
        -- hosts.yml --
        web:
          hosts:
            web1: {ansible_host: 10.0.0.5}
            web2: {ansible_ssh_host: 10.0.0.5}
    """)


def test_a_local_action_that_renders_per_host_content_is_overwritten(check):
    check.tasks(
        """
        - local_action: template src=a.j2 dest=/tmp/a.conf
        - copy: src=/tmp/a.conf dest=/tmp/b.conf  <- error
        -- templates/a.j2 --
        name {{ inventory_hostname }}
    """,
        become=False,
    )


def test_a_lookup_reads_the_content_of_another_host(check):
    check.tasks(
        """
        - copy: content={{ inventory_hostname }} dest=/tmp/name
          delegate_to: 127.0.0.1
        - copy: content="{{ lookup('file', '/tmp/name') }}" dest=/tmp/mine  <- error
    """,
        become=False,
    )


def test_hosts_delegated_to_one_machine_race(check):
    check.tasks("""
        - delegate_to: "{{ groups.lb[0] }}"
          block:
            - copy: content={{ inventory_hostname }} dest=/tmp/backend.cfg
            - command: mv /tmp/backend.cfg /etc/lb/{{ inventory_hostname }}.cfg  <- error
    """)


def test_a_download_on_the_controller_is_not_a_remote_source(check):
    check.tasks("""
        - get_url: url=https://example.com/a.tgz dest=/tmp/a.tgz
          delegate_to: localhost
          run_once: true
        - unarchive: src=/tmp/a.tgz dest=/opt remote_src=true  <- error
    """)


def test_a_download_on_the_host_is_not_a_controller_source(check):
    check.tasks("""
        - get_url: url=https://example.com/a.tgz dest=/tmp/a.tgz
        - unarchive: src=/tmp/a.tgz dest=/opt  <- error
    """)


def test_a_file_staged_by_the_first_host_alone_is_missing_on_the_others(check):
    check.tasks("""
        - copy: content=x dest=/tmp/key
          when: inventory_hostname == groups.web[0]
        - command: cp /tmp/key /etc/key  <- error
    """)


def test_a_file_staged_by_a_localhost_play_is_missing_on_the_hosts(check):
    check.project("""
        - hosts: localhost
          tasks:
            - copy: content=x dest=/tmp/a.conf
        - hosts: web
          tasks:
            - copy: src=/tmp/a.conf dest=/etc/a.conf remote_src=yes  <- error
    """)


def test_a_move_in_a_handler_races_too(check):
    check.project("""
        - hosts: web
          connection: local
          tasks:
            - copy: content=x dest=/tmp/a.conf
              notify: install
          handlers:
            - name: install
              command: mv /tmp/a.conf /srv/{{ inventory_hostname }}.conf  <- error
    """)


def test_a_partly_unknown_staging_path_equals_itself(check):
    check.project("""
        - hosts: web
          connection: local
          tasks:
            - copy: content=x dest=/tmp/{{ release }}.conf
            - command: mv /tmp/{{ release }}.conf /srv/{{ inventory_hostname }}.conf  <- error
    """)


def test_a_fixed_path_in_a_role_is_a_warning_with_no_inventory(check):
    check.project(
        """
        - hosts: web
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - copy: content={{ inventory_hostname }} dest=/tmp/a.conf
        - shell: sudo mv /tmp/a.conf /etc/a.conf  <- warning
    """,
        inventory=False,
    )


def test_different_ports_on_one_address_are_different_machines(check):
    check.tasks("""
        - copy: content={{ inventory_hostname }} dest=/tmp/a.conf
        - command: mv /tmp/a.conf /etc/a.conf
        -- hosts.ini --
        [web]
        web1 ansible_host=127.0.0.1 ansible_port=2222
        web2 ansible_host=127.0.0.1 ansible_port=2200
    """)


def test_containers_are_different_machines(check):
    check.tasks("""
        - copy: content={{ inventory_hostname }} dest=/tmp/a.conf
        - command: mv /tmp/a.conf /etc/a.conf
        -- hosts.ini --
        [web]
        web[1:2] ansible_connection=community.docker.docker
    """)


def test_the_same_content_rendered_on_the_controller_may_be_copied_by_all(check):
    check.tasks("""
        - local_action: copy content=same dest=/tmp/a.conf
        - copy: src=/tmp/a.conf dest=/etc/a.conf
    """)


def test_a_host_variable_in_the_path_keeps_hosts_apart(check):
    check.tasks("""
        - copy: content={{ node_id }} dest=/tmp/{{ node_id }}.conf
        - command: mv /tmp/{{ node_id }}.conf /srv/{{ node_id }}.conf
        -- hosts.ini --
        [web]
        web1 node_id=1 ansible_connection=local
        web2 node_id=2 ansible_connection=local
    """)


def test_a_fetch_that_is_not_flat_keeps_hosts_apart(check):
    check.tasks("""
        - shell: hostname > /tmp/token
        - fetch: src=/tmp/token dest=/tmp/tokens
        - copy: src=/tmp/tokens/{{ inventory_hostname }}/tmp/token dest=/etc/token
    """)


def test_a_slurp_delegated_to_the_writer_finds_the_file(check):
    check.tasks("""
        - shell: make-token > /tmp/token
          run_once: true
          delegate_to: "{{ groups.db[0] }}"
        - slurp: src=/tmp/token
          delegate_to: "{{ groups.db | first }}"
    """)


def test_a_file_shipped_under_the_same_path_is_on_both_machines(check):
    check.project("""
        - hosts: localhost
          tasks:
            - get_url: url=https://example.com/a.tgz dest=/tmp/a.tgz
        - hosts: web
          tasks:
            - copy: src=/tmp/a.tgz dest=/tmp/
            - unarchive: src=/tmp/a.tgz dest=/opt remote_src=yes
    """)


def test_a_file_carried_by_scp_is_on_the_other_machine(check):
    check.project("""
        - hosts: lb
          tasks:
            - shell: tar czf /tmp/a.tgz /srv/site
            - command: scp /tmp/a.tgz {{ item }}:/tmp/a.tgz
              loop: "{{ groups.web }}"
        - hosts: web
          tasks:
            - unarchive: src=/tmp/a.tgz dest=/opt remote_src=yes
    """)


def test_a_file_carried_by_synchronize_is_on_the_other_machine(check):
    check.tasks("""
        - shell: tar czf /tmp/a.tgz /srv/site
          delegate_to: lb1
          run_once: true
        - ansible.posix.synchronize: src=/tmp/a.tgz dest=/tmp/a.tgz
          delegate_to: lb1
        - command: tar xzf /tmp/a.tgz -C /opt
    """)


def test_a_loop_that_delegates_to_every_host_stages_on_each(check):
    check.tasks("""
        - copy: content=x dest=/tmp/key
          run_once: true
          delegate_to: "{{ item }}"
          loop: "{{ ansible_play_hosts }}"
        - command: mv /tmp/key /etc/key
    """)


def test_a_system_file_edited_elsewhere_may_be_read_here(check):
    check.project("""
        - hosts: db
          tasks:
            - lineinfile: path=/etc/hosts line="10.0.0.1 a"
            - copy: content=x dest=/etc/resolv.conf
        - hosts: web
          tasks:
            - command: cp /etc/hosts /etc/resolv.conf /var/backups/
    """)


def test_a_file_on_a_shared_mount_is_on_every_machine(check):
    check.tasks("""
        - ansible.posix.mount: src=nas:/share path=/mnt/share fstype=nfs state=mounted
        - get_url: url=https://example.com/a.tgz dest=/mnt/share/a.tgz
          run_once: true
        - unarchive: src=/mnt/share/a.tgz dest=/opt remote_src=yes
    """)


def test_a_download_unpacked_in_place_is_fine_with_no_inventory(check):
    check.tasks(
        """
        - get_url: url=https://example.com/a.tgz dest=/tmp/a.tgz
        - unarchive: src=/tmp/a.tgz dest=/opt remote_src=yes
    """,
        inventory=False,
    )


def test_hosts_that_take_turns_in_a_loop_do_not_race(check):
    check.project("""
        - hosts: web
          connection: local
          tasks:
            - include_tasks: stage.yml
              loop: "{{ ansible_play_hosts }}"
              when: item == inventory_hostname
        -- stage.yml --
        - copy: content={{ inventory_hostname }} dest=/tmp/a.conf
        - command: mv /tmp/a.conf /srv/{{ inventory_hostname }}.conf
    """)


def test_content_from_facts_is_a_warning(check):
    check.tasks("""
        - local_action: copy content={{ ansible_memtotal_mb }} dest=/tmp/a.conf
        - copy: src=/tmp/a.conf dest=/etc/a.conf  <- warning
    """)


def test_an_inventory_host_with_a_local_connection_is_the_controller(check):
    check.project("""
        - hosts: builder
          tasks:
            - shell: tar czf /tmp/a.tgz /srv/site
        - hosts: web
          tasks:
            - unarchive: src=/tmp/a.tgz dest=/opt
        -- hosts.ini --
        builder ansible_connection=local
        [web]
        web1
    """)


def test_a_delegate_named_by_its_address_is_the_same_machine(check):
    check.tasks("""
        - shell: make-token > /tmp/token
          delegate_to: 10.0.0.5
        - command: mv /tmp/token /etc/token
        -- hosts.ini --
        [web]
        web1 ansible_host=10.0.0.5
    """)


def test_groups_may_overlap_with_no_inventory(check):
    check.project(
        """
        - hosts: all
          tasks:
            - get_url: url=https://example.com/a.tgz dest=/tmp/a.tgz
        - hosts: web
          tasks:
            - unarchive: src=/tmp/a.tgz dest=/opt remote_src=yes
    """,
        inventory=False,
    )


def test_a_guard_on_the_first_host_holds_for_both_steps(check):
    check.project("""
        - hosts: web
          connection: local
          tasks:
            - copy: content=x dest=/tmp/a.conf
              run_once: true
            - command: mv /tmp/a.conf /srv/a.conf
              when: inventory_hostname == ansible_play_hosts[0]
    """)


def test_a_folder_copied_whole_brings_its_files(check):
    check.project("""
        - hosts: localhost
          tasks:
            - file: path=/tmp/bundle state=directory
            - copy: content=x dest=/tmp/bundle/a.conf
        - hosts: web
          tasks:
            - copy: src=/tmp/bundle dest=/tmp
            - command: cp /tmp/bundle/a.conf /etc/a.conf
    """)


def test_a_fetch_into_a_folder_lands_on_the_controller(check):
    check.tasks("""
        - shell: make-token > /tmp/token
          run_once: true
        - fetch: src=/tmp/token dest=/tmp/ flat=yes
          run_once: true
        - copy: src=/tmp/token dest=/etc/token
    """)


def test_a_folder_made_by_mktemp_is_the_hosts_own(check):
    check.project("""
        - hosts: web
          connection: local
          tasks:
            - command: mktemp -d
              register: scratch
            - copy: content={{ inventory_hostname }} dest={{ scratch.stdout }}/a.conf
            - command: mv {{ scratch.stdout }}/a.conf /srv/{{ inventory_hostname }}.conf
    """)


def test_a_random_suffix_keeps_hosts_apart(check):
    check.project("""
        - hosts: web
          connection: local
          tasks:
            - set_fact: staged=/tmp/a.{{ 999999 | random }}
            - copy: content={{ inventory_hostname }} dest={{ staged }}
            - command: mv {{ staged }} /srv/{{ inventory_hostname }}.conf
    """)


def test_different_login_users_have_different_homes(check):
    check.tasks(
        """
        - copy: content={{ inventory_hostname }} dest=~/a.conf
        - command: mv ~/a.conf ~/b.conf
        -- hosts.ini --
        [web]
        web1 ansible_host=10.0.0.5 ansible_user=one
        web2 ansible_host=10.0.0.5 ansible_user=two
    """,
        become=False,
    )


def test_one_address_behind_different_jump_hosts_is_two_machines(check):
    check.tasks("""
        - copy: content={{ inventory_hostname }} dest=/tmp/a.conf
        - command: mv /tmp/a.conf /etc/a.conf
        -- hosts.ini --
        [web]
        web1 ansible_host=10.0.0.5 ansible_ssh_common_args="-J gate-east"
        web2 ansible_host=10.0.0.5 ansible_ssh_common_args="-J gate-west"
    """)


def test_hosts_that_elect_one_writer_are_fine(check):
    check.tasks(
        """
        - {command: shopctl is-newest, register: newest}
        - copy: content={{ inventory_hostname }} dest=/tmp/leader
          delegate_to: localhost
          when: newest.stdout == "yes"
        - set_fact: leader={{ lookup('file', '/tmp/leader') }}
    """,
        become=False,
    )


def test_hosts_that_become_root_share_its_home(check):
    check.tasks("""
        - copy: content={{ inventory_hostname }} dest=~/a.conf
        - command: mv ~/a.conf ~/b.conf  <- error
        -- hosts.ini --
        [web]
        web1 ansible_host=10.0.0.5 ansible_user=one
        web2 ansible_host=10.0.0.5 ansible_user=two
    """)


def test_a_file_found_on_the_host_is_not_on_the_controller(check):
    check.tasks("""
        - {find: paths=/etc/shop/rules, register: found}
        - debug: msg={{ lookup('file', item.path) }}  <- error
          loop: "{{ found.files }}"
        - slurp: src={{ item.path }}
          loop: "{{ found.files }}"
    """)


def test_a_temporary_folder_of_the_controller_is_not_on_the_host(check):
    check.tasks("""
        - {tempfile: state=directory, register: work, delegate_to: localhost, run_once: true}
        - copy: content=x dest={{ work.path }}/a
          delegate_to: localhost
          run_once: true
        - copy: src={{ work.path }}/a dest=/etc/a
        - command: cp {{ work.path }}/a /etc/b  <- error
    """)


def test_a_shell_variable_is_followed(check):
    check.tasks("""
        - {copy: content=x dest=/tmp/a.conf, run_once: true}
        - shell: staged=/tmp/a.conf; install -m 600 "$staged" /etc/a.conf  <- error
    """)


def test_a_secret_name_does_not_hide_that_a_path_is_the_hosts_own(check):
    check.tasks("""
        - delegate_to: localhost
          vars: {node_token: "/tmp/{{ inventory_hostname }}"}
          block:
            - copy: content={{ inventory_hostname }} dest={{ node_token }}
            - command: mv {{ node_token }} /srv/{{ inventory_hostname }}
    """)


def test_a_key_that_the_user_module_generates_is_not_on_the_controller(check):
    check.tasks("""
        - user: name=shop generate_ssh_key=true
        - debug: msg={{ lookup('file', '/home/shop/.ssh/id_rsa.pub') }}  <- warning
        - slurp: src=/home/shop/.ssh/id_rsa.pub
    """)


def test_a_clone_on_the_controller_is_no_working_folder_on_the_host(check):
    check.tasks("""
        - git: repo=https://example.com/a.git dest=/tmp/a
          delegate_to: localhost
          run_once: true
        - command: make chdir=/tmp/a  <- error
    """)


def test_an_archive_in_tmp_does_not_bring_files_of_other_names(check):
    check.tasks("""
        - unarchive: src=https://example.com/shop-1.tgz dest=/tmp remote_src=true
        - copy: src=/tmp/licence.txt dest=/etc/licence.txt
        - copy: src=/tmp/shop-1/shop dest=/usr/bin/shop  <- error
    """)


@table(
    "stage use level",
    moved=("content=x", "command: mv /tmp/a /srv/a", 'error with "2 hosts stage /tmp/a"'),
    moved_whatever_the_content=(
        "content={{ ansible_kernel }}",
        "command: mv /tmp/a /srv/a",
        "error",
    ),
    moved_once=("content=x", "command: mv /tmp/a /srv/a\nrun_once: true", None),
    read=(
        "content={{ inventory_hostname }}",
        "slurp: src=/tmp/a",
        'error with "another\'s content"',
    ),
)
def test_what_hosts_on_one_machine_lose(check):
    check.tasks("""
        - copy: $stage dest=/tmp/a
          delegate_to: lb1
        - delegate_to: lb1  <- $level
          $use
    """)


def test_hosts_that_no_inventory_lists_are_not_counted(check):
    check.tasks(
        """
        - copy: content=x dest=/tmp/a
        - command: mv /tmp/a /srv/a  <- warning with "several hosts stage"
    """,
        inventory=False,
    )


@table(
    "use",
    by_a_pattern=("shell: mv /tmp/a* /srv/{{ inventory_hostname }}.conf",),
    by_one_host=("command: cp /tmp/a /srv/a.conf\nrun_once: true",),
)
def test_no_fix_renames_a_file_whose_reader_could_not_follow(check):
    [found] = check.tasks("""
        - copy: content={{ inventory_hostname }} dest=/tmp/a
          delegate_to: lb1
        - delegate_to: lb1  <- error
          $use
    """)
    assert found.fix is None


@table(
    "stage use level",
    staged_once=("run_once: true", "slurp: src=/etc/a", 'warning with "nothing else has put"'),
    staged_on_a_delegate=("delegate_to: lb1", "slurp: src=/etc/a", "warning"),
    used_on_a_delegate=("", "slurp: src=/etc/a\ndelegate_to: lb1", "warning"),
    used_on_the_controller=("", "copy: src=/etc/a dest=/etc/b", "warning"),
    staged_on_some_hosts=("when: inventory_hostname == 'web1'", "slurp: src=/etc/a", None),
)
def test_a_file_that_the_system_may_have_too(check):
    check.tasks("""
        - copy: content=x dest=/etc/a
          $stage
        - name: Use  <- $level
          $use
    """)


def test_another_role_may_mean_the_file_that_the_system_has(check):
    check.project("""
        - hosts: web
          roles: [shop]
          tasks:
            - slurp: src=/etc/a
        -- roles/shop/tasks/main.yml --
        - {copy: content=x dest=/etc/a, run_once: true}
    """)


@table(
    "stage use level",
    key_that_is_looked_up=(
        "openssh_keypair: path=/etc/ssh/a",
        "copy: src=/etc/ssh/a dest=/etc/b",
        "warning",
    ),
    key_on_other_hosts=("openssh_keypair: path=/etc/ssh/a", "slurp: src=/etc/ssh/a", None),
    setting_that_is_looked_up=("copy: content=x dest=/etc/a", "copy: src=/etc/a dest=/etc/b", None),
    file_in_tmp=("copy: content=x dest=/tmp/a", "slurp: src=/tmp/a", "error"),
    file_of_another_playbook=("copy: content=x dest=/srv/a", "slurp: src=/srv/a", None),
    file_that_is_looked_up=("copy: content=x dest=/srv/a", "copy: src=/srv/a dest=/etc/b", "error"),
)
def test_a_file_of_an_earlier_play_on_other_hosts(check):
    check.project("""
        - hosts: lb
          tasks:
            - $stage
        - hosts: web
          tasks:
            - $use  <- $level
    """)


def test_with_no_inventory_a_key_may_be_generated_on_the_controller(check):
    check.project(
        """
        - hosts: builder
          tasks:
            - openssh_keypair: path=/etc/ssh/a
        - hosts: web
          tasks:
            - copy: src=/etc/ssh/a dest=/etc/b
    """,
        inventory=False,
    )


@table(
    "stage use level",
    copy=("", "copy: src=/tmp/a dest=/etc/a", 'error with "set `remote_src: true`"'),
    script=("", "script: /tmp/a", 'error with "bring the file over"'),
    remote_copy=(
        "delegate_to: lb1",
        "copy: src=/tmp/a dest=/etc/a remote_src=true",
        'error with "bring the file over"',
    ),
)
def test_remote_src_is_advised_only_where_it_helps(check):
    check.tasks("""
        - copy: content=x dest=/tmp/a
          $stage
        - $use  <- $level
    """)


def test_remote_src_is_not_advised_for_a_name_that_was_never_staged(check):
    check.tasks("""
        - copy: content=x dest=/tmp/{{ inventory_hostname }}
          delegate_to: localhost
          run_once: true
        - copy: src=/tmp/{{ inventory_hostname }} dest=/etc/a  <- error without "remote_src"
    """)


def test_a_lone_role_may_be_run_on_the_controller(check):
    check.role("""
        - copy: content=x dest=/tmp/a
        - copy: src=/tmp/a dest=/etc/a  <- warning with "controller itself"
    """)
