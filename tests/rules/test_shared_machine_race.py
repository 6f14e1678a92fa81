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
