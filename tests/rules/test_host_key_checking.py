def test_checking_switched_off_in_group_vars_of_all_counts(check):
    check.tasks("""
        - ping:
        -- group_vars/all.yml --
        ansible_ssh_common_args: -o StrictHostKeyChecking=no  <- warning
    """)


def test_checking_switched_off_in_the_inventory_counts(check):
    check.tasks("""
        - ping:
        -- hosts.ini --
        [web]
        web1
        [all:vars]
        ansible_host_key_checking=false  <- warning
    """)


def test_checking_switched_off_in_ssh_args_counts(check):
    check.tasks("""
        - ping:
        -- ansible.cfg --
        [ssh_connection]
        ssh_args = -o ControlMaster=auto -o StrictHostKeyChecking=no  <- warning
    """)


def test_checking_switched_off_in_an_image_counts(check):
    check.tasks("""
        - ping:
        -- Dockerfile --
        FROM python:3.12
        ENV ANSIBLE_HOST_KEY_CHECKING=False  <- warning
        CMD ansible-playbook -i hosts.ini site.yml
    """)


def test_an_entrypoint_with_no_policy_counts(check):
    check.tasks("""
        - ping:
        -- Dockerfile --
        FROM python:3.12
        ENTRYPOINT ansible-playbook -i hosts.ini site.yml  <- warning
    """)


def test_a_new_cloud_server_with_no_policy_counts(check):
    check.project(
        """
        - hosts: localhost
          tasks:
            - openstack.cloud.server: name=a image=debian flavor=small
              register: made
            - add_host: name={{ made.server.access_ipv4 }} groups=fresh  <- warning
        - hosts: fresh
          tasks:
            - ping:
    """,
        inventory=False,
    )


def test_a_policy_given_to_the_new_host_is_fine(check):
    check.project(
        """
        - hosts: localhost
          tasks:
            - openstack.cloud.server: name=a image=debian flavor=small
              register: made
            - add_host:
                name: "{{ made.server.access_ipv4 }}"
                groups: fresh
                ansible_ssh_extra_args: -o StrictHostKeyChecking=accept-new
        - hosts: fresh
          tasks:
            - ping:
    """,
        inventory=False,
    )


def test_a_key_scanned_by_a_shell_command_is_fine(check):
    check.project(
        """
        - hosts: localhost
          tasks:
            - openstack.cloud.server: name=a image=debian flavor=small
              register: made
            - add_host: name={{ made.server.access_ipv4 }} groups=fresh
            - shell: ssh-keyscan -H {{ made.server.access_ipv4 }} >> ~/.ssh/known_hosts
        - hosts: fresh
          tasks:
            - ping:
    """,
        inventory=False,
    )


def test_a_new_container_needs_no_key(check):
    check.project(
        """
        - hosts: localhost
          tasks:
            - community.docker.docker_container: name=a image=debian
            - add_host: name=a groups=fresh ansible_connection=docker
        - hosts: fresh
          tasks:
            - ping:
    """,
        inventory=False,
    )


def test_a_host_that_only_holds_variables_needs_no_key(check):
    check.tasks("""
        - add_host: name=holder token=x
        - debug: msg={{ hostvars.holder.token }}
    """)


def test_an_image_with_known_hosts_is_fine(check):
    check.tasks("""
        - ping:
        -- Dockerfile --
        FROM python:3.12
        COPY known_hosts /etc/ssh/ssh_known_hosts
        CMD ["ansible-playbook", "-i", "hosts.ini", "site.yml"]
    """)


def test_an_image_that_provisions_itself_is_fine(check):
    check.tasks(
        """
        - ping:
        -- Dockerfile --
        FROM python:3.12
        RUN ansible-playbook -c local site.yml
        CMD ["ansible-playbook", "site.yml"]
    """,
        hosts="localhost",
    )


def test_a_commented_setting_is_fine(check):
    check.tasks("""
        - ping:
        -- ansible.cfg --
        [defaults]
        # host_key_checking = False
        host_key_checking = True
    """)


def test_checking_switched_off_for_one_throwaway_host_is_fine(check):
    check.tasks("""
        - ping:
        -- host_vars/web2.yml --
        ansible_ssh_common_args: -o StrictHostKeyChecking=no
    """)
