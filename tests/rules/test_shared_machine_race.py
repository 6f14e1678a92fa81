from rules.tables import table


def test_a_block_edit_through_local_action_counts(check):
    check.tasks("""
        - local_action:  <- warning
            module: blockinfile
            path: /tmp/hosts
            marker: "# {mark} {{ inventory_hostname }}"
            block: "{{ inventory_hostname }}"
    """)


def test_edits_delegated_to_the_first_of_a_group_count(check):
    check.tasks("""
        - ansible.builtin.replace:  <- warning
            {path: /etc/lb.cfg, regexp: "#{{ inventory_hostname }}", replace: up}
          delegate_to: "{{ groups.lb[0] }}"
    """)


def test_hosts_with_one_address_count(check):
    check.tasks("""
        - lineinfile: path=/etc/ports line={{ inventory_hostname }}  <- warning
        -- hosts.ini --
        [web]
        web[1:2] ansible_host=10.0.0.5
    """)


def test_sed_in_place_counts(check):
    check.tasks("""
        - command: sed -i /{{ inventory_hostname }}/d /etc/lb.cfg  <- warning
          delegate_to: lb1
    """)


def test_a_clone_to_one_folder_counts(check):
    check.tasks("""
        - git: repo=https://example.com/shop.git dest=/tmp/shop  <- warning
          delegate_to: localhost
    """)


def test_known_hosts_on_the_controller_count(check):
    check.tasks(
        """
        - known_hosts: name={{ inventory_hostname }} key={{ host_key }}  <- warning
          delegate_to: localhost
    """,
        inventory=False,
    )


def test_different_content_to_one_file_counts(check):
    check.tasks("""
        - copy: content={{ inventory_hostname }} dest=/tmp/report  <- warning
          delegate_to: localhost
    """)


def test_a_loop_that_delegates_to_every_peer_counts(check):
    check.tasks("""
        - lineinfile: path=/etc/hosts line={{ inventory_hostname }}  <- warning
          delegate_to: "{{ item }}"
          loop: "{{ groups.db }}"
    """)


def test_run_once_with_a_loop_is_fine(check):
    check.tasks("""
        - lineinfile: path=/etc/lb.cfg line={{ item }}
          loop: "{{ ansible_play_hosts }}"
          delegate_to: lb1
          run_once: true
    """)


def test_serial_one_is_fine(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - lineinfile: path=/etc/lb.cfg line={{ inventory_hostname }}
              delegate_to: lb1
    """)


def test_a_throttled_block_is_fine(check):
    check.tasks("""
        - throttle: 1
          delegate_to: lb1
          block:
            - lineinfile: path=/etc/lb.cfg line={{ inventory_hostname }}
    """)


def test_one_fork_is_fine(check):
    check.tasks("""
        - lineinfile: path=/etc/lb.cfg line={{ inventory_hostname }}
          delegate_to: lb1
        -- ansible.cfg --
        [defaults]
        forks = 1
    """)


def test_a_condition_that_picks_one_host_is_fine(check):
    check.tasks(
        """
        - lineinfile: path=/etc/lb.cfg line=up
          delegate_to: localhost
          when: inventory_hostname == ansible_play_hosts[0]
    """,
        inventory=False,
    )


def test_each_host_may_have_its_own_delegate(check):
    check.tasks("""
        - lineinfile: path=/etc/guests line={{ inventory_hostname }}
          delegate_to: "{{ hypervisor }}"
        -- hosts.ini --
        [web]
        web1 hypervisor=metal1
        web2 hypervisor=metal2
    """)


def test_mkdir_p_and_own_files_are_fine(check):
    check.tasks("""
        - shell: mkdir -p /tmp/reports && date > /tmp/reports/{{ ansible_hostname }}
          delegate_to: localhost
    """)


def test_equal_content_is_fine(check):
    check.tasks("""
        - copy: content=same dest=/tmp/report
          delegate_to: localhost
    """)


def test_a_marker_that_every_host_removes_and_one_fills(check):
    check.tasks(
        """
        - command: pgrep leader
          register: probe
        - file: path=/tmp/leader state=absent  <- warning
          delegate_to: localhost
        - copy: content={{ inventory_hostname }} dest=/tmp/leader
          delegate_to: localhost
          when: probe.stdout != ""
        - debug: msg={{ lookup('file', '/tmp/leader') }}
    """,
        become=False,
    )


def test_an_unknown_host_is_not_reached_as_the_inventorys_are(check):
    check.project("""
        - hosts: "{{ chosen }}"
          tasks:
            - copy: content={{ inventory_hostname }} dest=/etc/identity
        -- hosts.ini --
        builder ansible_connection=local
    """)


@table(
    "task level",
    plain_mkdir=("command: mkdir /tmp/a", 'warning with "make /tmp/a"'),
    plain_rm=("command: rm /tmp/a", 'warning with "remove /tmp/a"'),
    mkdir_that_may_fail=("shell: mkdir /tmp/a || true", None),
    mkdir_whose_failure_is_ignored=("command: mkdir /tmp/a\nignore_errors: true", None),
    mkdir_under_a_condition=("command: mkdir /tmp/a\nwhen: ansible_memtotal_mb > 512", "warning"),
    own_content_under_a_condition=(
        "copy: content={{ inventory_hostname }} dest=/tmp/a\nwhen: ansible_local.shop.leads",
        None,
    ),
    one_file_moved=("command: mv /tmp/a /srv/a", 'warning with "move one file to /srv/a"'),
    own_file_moved=("command: mv /tmp/{{ ansible_hostname }} /srv/reports", None),
    one_file_copied=("command: cp /tmp/a /srv/a", None),
    archive=("command: tar xf /tmp/a.tar -C /srv/a", 'warning with "unpack into /srv/a"'),
    tree_of_equal_files=("copy: src=/tmp/a/ dest=/srv/a remote_src=true", None),
    appended_lines=("shell: echo {{ inventory_hostname }} >> /tmp/a", None),
    own_path_by_a_fact=("command: mkdir /tmp/{{ ansible_hostname }}", None),
    unknown_path=("command: mkdir /tmp/{{ release }}", "warning"),
)
def test_what_hosts_may_do_side_by_side(check):
    check.tasks("""
        - delegate_to: lb1  <- $level
          $task
    """)


@table(
    "before after level",
    remade=("", "- file: path=/tmp/a state=directory", 'warning with "remove and remake"'),
    made_before=("- file: path=/tmp/a state=directory", "", None),
    removed_again=("", "- file: path=/tmp/a state=absent", None),
    remade_once=("", "- {file: path=/tmp/a state=directory, run_once: true}", None),
)
def test_a_folder_that_every_host_removes(check):
    check.tasks("""
        - delegate_to: lb1
          block:
            $before
            - file: path=/tmp/a state=absent  <- $level
            $after
    """)


def test_a_later_play_may_remake_what_every_host_removed(check):
    check.project("""
        - hosts: web
          tasks:
            - {file: path=/tmp/a state=absent, delegate_to: lb1}
        - hosts: lb
          tasks:
            - file: path=/tmp/a state=directory
    """)


def test_a_staged_file_and_its_move_are_left_to_template_then_mv(check):
    check.tasks(
        """
        - delegate_to: localhost
          block:
            - copy: content={{ inventory_hostname }} dest=/tmp/a
            - command: mv /tmp/a /srv/a
    """,
        inventory=False,
    )


@table(
    "path inventory level",
    fixed=("/tmp/a", "", "warning"),
    variable_with_no_inventory=("/tmp/{{ shop }}", "", None),
    variable_with_a_sample_inventory=(
        "/tmp/{{ shop }}",
        ["-- inventory.sample.ini --", "[web]", "web[1:2]"],
        None,
    ),
)
def test_a_variable_that_the_real_inventory_may_set_for_each_host(check):
    check.tasks(
        """
        - command: mkdir $path  <- $level
          delegate_to: localhost
        $inventory
    """,
        inventory=False,
    )


def test_hosts_that_no_inventory_lists_have_their_own_machines(check):
    check.tasks("- command: mkdir /tmp/a", inventory=False)


@table("once level", each_host=("false", "warning"), one_host=("true", None))
def test_pip_on_the_controller(check):
    check.tasks("""
        - pip: name=netaddr  <- $level
          delegate_to: localhost
          run_once: $once
    """)
