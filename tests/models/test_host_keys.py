from rules.tables import table

RULE = "host-key-checking"
OFF = "StrictHostKeyChecking no"


@table(
    "variable level",
    switched_off=("ansible_host_key_checking: false", "warning"),
    switched_on=("ansible_host_key_checking: true", None),
    another_switch=("debug_mode: false", None),
    ssh_option=("ansible_ssh_common_args: -o StrictHostKeyChecking=no", "warning"),
    another_ssh_option=("ansible_ssh_common_args: -o ForwardAgent=yes", None),
    option_of_another_program=("backup_args: -o StrictHostKeyChecking=no", None),
)
def test_a_variable_of_every_host(check):
    check.tasks("""
        - ping:
        -- group_vars/all.yml --
        $variable  <- $level
    """)


@table(
    "task level",
    users_file=(f'copy: {{content: "{OFF}\\n", dest: /root/.ssh/config}}', "warning"),
    system_line=(f"lineinfile: {{line: {OFF}, path: /etc/ssh/ssh_config}}", "warning"),
    users_line=(f"lineinfile: {{line: {OFF}, path: /root/.ssh/config}}", None),
    one_host=(f'copy: {{content: "Host ci\\n {OFF}", dest: /root/.ssh/config}}', None),
    another_file=(f"copy: {{content: {OFF}, dest: /root/notes.txt}}", None),
    only_a_mode=("file: path=/etc/ssh/ssh_config mode=0644", None),
)
def test_a_client_configuration_that_is_deployed(check):
    check.tasks("- $task  <- $level")


SCAN = "ssh-keyscan git.example.org"
KNOWN = "/etc/ssh/ssh_known_hosts"


@table(
    "before port after level",
    only_the_folder=("- file: path=/home/app/.ssh state=directory", 22, "", "warning"),
    folder_is_filled=(
        "- unarchive: src=https://example.org/k.tgz dest=/home/app/.ssh",
        22,
        "",
        None,
    ),
    folder_is_cloned=("- git: repo=https://example.org/k dest=/home/app/.ssh", 22, "", None),
    recorded_later=("", 22, f"- copy: content=k dest={KNOWN}", "warning"),
    recorded_elsewhere=(f"- {{copy: content=k dest={KNOWN}, delegate_to: lb1}}", 22, "", "warning"),
    scanned=(f"- shell: {SCAN} >> {KNOWN}", 22, "", None),
    scanned_on_another_port=(f"- shell: {SCAN} >> {KNOWN}", 2222, "", "warning"),
    scanned_on_its_port=(f"- shell: {SCAN} -p 2222 >> {KNOWN}", 2222, "", None),
    scanned_on_an_unknown_port=(f"- shell: {SCAN} -p {{{{ port }}}} >> {KNOWN}", 2222, "", None),
    copied_for_any_port=(f"- copy: content=k dest={KNOWN}", 2222, "", None),
    fetched_for_any_port=(f"- get_url: url=https://example.org/k dest={KNOWN}", 2222, "", None),
    for_that_user=("- copy: content=k dest=/home/app/.ssh/known_hosts", 22, "", None),
    for_another_user=("- copy: content=k dest=/home/bob/.ssh/known_hosts", 22, "", "warning"),
    for_root=("- copy: content=k dest=/root/.ssh/known_hosts", 22, "", "warning"),
    for_an_unknown_user=("- copy: content=k dest=/home/{{ who }}/.ssh/known_hosts", 22, "", None),
    tasks_not_followed=("- include_role: name=acme.tools.prepare", 22, "", None),
    switched_off_for_git=("- command: env GIT_SSH=/bin/wrapper true", 22, "", None),
)
def test_which_record_serves_a_clone(check):
    check.tasks("""
        $before
        - git: repo=ssh://git@git.example.org:$port/shop dest=/tmp/shop  <- $level
          become_user: app
        $after
    """)


def test_the_login_user_may_be_the_one_whose_keys_are_recorded(check):
    check.tasks(
        """
        - copy: content=k dest=/home/bob/.ssh/known_hosts
        - git: repo=git@git.example.org:shop dest=/tmp/shop
    """,
        become=False,
    )


def test_the_caller_of_a_role_may_record_the_key(check):
    check.role("- git: repo=git@git.example.org:shop dest=/tmp/shop")


@table(
    "before level",
    old_account=("", None),
    new_account=("- user: name=app", "warning"),
    adjusted_account=("- user: name=app groups=audio append=true", None),
    account_with_no_new_home=("- user: name=app create_home=false", None),
    keys_go_to_another=("- copy: content=k dest=/root/.ssh/known_hosts", "warning"),
)
def test_peers_may_have_met_before(check):
    check.tasks("""
        $before
        - command: scp /tmp/a backup:/tmp/a  <- $level
          become_user: app
    """)


@table(
    "before settings level",
    no_policy=("", "forks = 5", "warning"),
    checking_is_chosen=("", "host_key_checking = true", None),
    ssh_option=("", "ssh_args = -o StrictHostKeyChecking=accept-new", None),
    variable=("- add_host: name=a ansible_ssh_common_args=-C", "", None),
    key_is_scanned=("- command: ssh-keyscan gateway", "", None),
    file_is_written=("- get_url: url=https://example.org/k dest=~/.ssh/known_hosts", "", None),
    line_is_added=("- lineinfile: path=~/.ssh/known_hosts line=k", "", None),
    line_is_removed=("- lineinfile: path=~/.ssh/known_hosts regexp=a state=absent", "", "warning"),
    only_a_note=("- copy: content=known_hosts dest=/tmp/todo", "", "warning"),
)
def test_any_policy_covers_a_new_machine(check):
    check.project("""
        - hosts: localhost
          tasks:
            $before
            - {amazon.aws.ec2_instance: name=a, register: made}
            - command: uptime  <- $level
              delegate_to: "{{ made.instances[0].public_ip_address }}"
        -- ansible.cfg --
        [defaults]
        $settings
    """)


@table(
    "line at_line command at_command",
    no_policy=("RUN true", None, "ansible-playbook site.yml", "warning"),
    another_program=("RUN true", None, "serve", None),
    runs_locally=("RUN true", None, "ansible-playbook -c local site.yml", None),
    off_by_environment=(
        "ENV ANSIBLE_HOST_KEY_CHECKING=false",
        "warning",
        "ansible-playbook site.yml",
        None,
    ),
    off_by_option=(
        f"RUN echo {OFF} > /etc/ssh/ssh_config",
        "warning",
        "ansible-playbook site.yml",
        None,
    ),
)
def test_an_image(check):
    check.tasks("""
        - ping:
        -- Dockerfile --
        $line  <- $at_line
        CMD $command  <- $at_command
    """)
