"""A file that is staged on one machine, and used on another."""

from rules.tables import table

RULE = "template-then-mv"
ON_LB = "delegate_to: lb1, run_once: true"
FILE = "copy: content=x dest=/tmp/a"
CLONE = "git: repo=https://example.org/a.git dest=/tmp/a"
ARCHIVE = "unarchive: src=https://example.org/shop-1.tgz remote_src=true"


@table(
    "stage use level",
    argument=(FILE, "command: shopctl load /tmp/a", 'warning with "the program reads that file"'),
    option=(FILE, "shell: shopctl --from=/tmp/a", "warning"),
    argument_of_a_module=(FILE, "acme.shop.load: file=/tmp/a", None),
    argument_of_a_copier=(FILE, "command: scp lb1:/tmp/a /tmp/a", None),
    argument_on_another_machine=(FILE, "command: ssh lb1 shopctl load /tmp/a", None),
    argument_that_is_a_folder=(CLONE, "command: shopctl export /tmp/a", None),
    argument_that_a_command_wrote=("shell: date > /tmp/a", "command: shopctl save /tmp/a", None),
    argument_that_holds_the_file=(f"{FILE}/b", "command: shopctl export /tmp/a", None),
    clone_as_working_folder=(CLONE, "command: make chdir=/tmp/a", "error"),
    working_folder_that_holds_the_file=(f"{FILE}/b", "command: make chdir=/tmp/a", None),
    tmp_as_working_folder=(f"{ARCHIVE} dest=/tmp", "command: touch a chdir=/tmp", None),
    clone_outside_tmp=(CLONE.replace("/tmp", "/srv"), "command: make chdir=/srv/a", None),
    folder_that_holds_the_file=(f"{FILE}/b", "command: cp -r /tmp/a /srv/a", "error"),
    all_of_tmp=(FILE, "command: tar cf /srv/a.tar /tmp", None),
    file_of_a_clone=(CLONE, "slurp: src=/tmp/a/README", "error"),
    file_of_an_archive=(f"{ARCHIVE} dest=/tmp", "slurp: src=/tmp/shop-1/README", "error"),
    file_unlike_the_archive=(f"{ARCHIVE} dest=/tmp", "slurp: src=/tmp/mill/README", None),
    file_named_by_no_word=(f"{ARCHIVE} dest=/tmp", "slurp: src=/tmp/.lock", None),
    file_of_an_archive_that_tar_unpacks=(
        "command: tar xf /srv/shop.tar -C /tmp",
        "slurp: src=/tmp/shop/README",
        "error",
    ),
    hidden_file_and_hidden_archive=(
        "command: tar xf /srv/.shop.tar -C /tmp",
        "slurp: src=/tmp/.lock",
        None,
    ),
)
def test_what_counts_as_a_use(check):
    check.tasks("""
        - delegate_to: lb1
          run_once: true
          $stage
        - $use  <- $level
    """)


@table(
    "before level",
    removed_first=("- file: path=/tmp/a state=absent", "error"),
    made_here_too=("- file: path=/tmp/a state=directory", None),
)
def test_a_working_folder_that_is_cloned_elsewhere(check):
    check.tasks("""
        $before
        - git: repo=https://example.org/a.git dest=/tmp/a
          delegate_to: lb1
          run_once: true
        - command: make chdir=/tmp/a  <- $level
    """)


@table(
    "before after level",
    nothing=("", "", "error"),
    written_here=("", "- copy: content=x dest=/tmp/in/a", None),
    edited_here=("", "- lineinfile: path=/tmp/in/a line=x", "error"),
    edit_that_makes_it=("", "- lineinfile: path=/tmp/in/a line=x create=true", None),
    empty_folder=("- file: path=/tmp/in state=directory", "", "error"),
    cloned_around_it=("- git: repo=https://example.org/a.git dest=/tmp/in", "", None),
    folder_copied=("- copy: src=/srv/in dest=/tmp/in remote_src=true", "", None),
    unknown_name=("", "- copy: content=x dest=/tmp/in/{{ file }}", None),
    unknown_name_elsewhere=("", "- copy: content=x dest=/srv/{{ file }}", "error"),
    unknown_name_removed=("", "- file: path=/tmp/in/{{ file }} state=absent", "error"),
    unknown_name_on_another_machine=(
        "",
        f"- {{copy: 'content=x dest=/tmp/in/{{{{ file }}}}', {ON_LB}}}",
        "error",
    ),
    packed=("", "- copy: content=x dest=/tmp/in/a.gz", None),
    program_here=("", "- command: shopctl export /tmp/in", None),
    program_elsewhere=("", f"- {{command: shopctl export /tmp/in, {ON_LB}}}", "error"),
    pushed_from_there=("", f"- {{command: 'scp -r /tmp/in web1:/tmp', {ON_LB}}}", None),
)
def test_what_may_have_brought_the_file(check):
    check.tasks(
        """
        $before
        - {copy: content=x dest=/tmp/in/a, delegate_to: lb1}
        $after
        - slurp: src=/tmp/in/a  <- $level
    """,
        hosts="web1",
    )


@table(
    "source level",
    from_that_path=("/tmp/a", None),
    from_another_path=("/tmp/b", "error"),
)
def test_a_file_that_was_sent_from_the_controller_is_still_there(check):
    check.tasks("""
        - copy: src=$source dest=/tmp/a
        - copy: src=/tmp/a dest=/etc/a  <- $level
    """)


def test_a_file_that_was_copied_on_another_machine_is_not_here(check):
    check.tasks("""
        - {command: cp /tmp/in/a /tmp/in/b, delegate_to: lb1, run_once: true}
        - command: cp -r /tmp/in /srv/in  <- error
    """)


@table(
    "checkout level",
    in_the_checkout=(["-- a.conf --", "port 80"], None),
    not_in_the_checkout=("", "error"),
)
def test_a_path_of_the_project_that_is_written_on_the_host(check):
    check.tasks("""
        - copy: content=x dest={{ playbook_dir }}/a.conf
        - slurp: src={{ playbook_dir }}/a.conf  <- $level
          delegate_to: localhost
        $checkout
    """)


def test_the_checkout_is_not_on_the_host(check):
    check.tasks("""
        - copy: content=x dest={{ playbook_dir }}/a.conf
          delegate_to: localhost
          run_once: true
        - slurp: src={{ playbook_dir }}/a.conf  <- error
        -- a.conf --
        port 80
    """)


@table(
    "before stage path level",
    new_file=("", "copy: content=x dest=/srv/a", "/srv/a", "error"),
    output_of_a_command=("", "shell: date > /srv/a", "/srv/a", "error"),
    appended_to=("", "shell: date >> /srv/a", "/srv/a", "warning"),
    edited=("", "lineinfile: path=/srv/a line=x", "/srv/a", "warning"),
    edited_in_tmp=("", "lineinfile: path=/tmp/a line=x", "/tmp/a", "error"),
    unknown_module=("", "acme.shop.export: dest=/srv/a.csv", "/srv/a.csv", "warning"),
    setting_in_etc=("", "copy: content=x dest=/etc/a", "/etc/a", "warning"),
    key_in_etc=("", "openssl_privatekey: path=/etc/a.key", "/etc/a.key", "error"),
    output_of_a_program_in_etc=("", "shell: shopctl token > /etc/a", "/etc/a", "error"),
    output_of_echo_in_etc=("", "shell: echo on > /etc/a", "/etc/a", "warning"),
    unknown_module_in_etc=("", "acme.shop.export: dest=/etc/a.csv", "/etc/a.csv", "warning"),
    file_in_usr=("", "copy: content=x dest=/usr/share/a", "/usr/share/a", "warning"),
    clone_in_usr=("", CLONE.replace("/tmp", "/usr/src"), "/usr/src/a/README", "error"),
    archive_in_usr=("", f"{ARCHIVE} dest=/usr/src", "/usr/src/shop-1/README", "warning"),
    in_a_home=("", "copy: content=x dest=/home/app/a", "/home/app/a", "error"),
    hidden_in_a_home=("", "copy: content=x dest=/home/app/.a", "/home/app/.a", "warning"),
    hidden_elsewhere=("", "copy: content=x dest=/srv/.a", "/srv/.a", "error"),
    below_a_tilde=("", "copy: content=x dest=~/a", "~/a", "warning"),
    named_as_a_mount=(
        "",
        "copy: content=x dest=/srv/{{ 'nf' + 's' }}/a",
        "/srv/{{ 'nf' + 's' }}/a",
        "warning",
    ),
    project_with_a_mount=(
        "- debug: msg=glusterfs",
        "copy: content=x dest=/srv/a",
        "/srv/a",
        "warning",
    ),
    after_a_program=("- command: shopctl init", "copy: content=x dest=/srv/a", "/srv/a", "warning"),
    after_its_package=(
        "- apt: name=shop",
        "copy: content=x dest=/srv/shop",
        "/srv/shop",
        "warning",
    ),
)
def test_whether_only_the_run_makes_the_file(check):
    check.tasks("""
        $before
        - delegate_to: lb1
          run_once: true
          $stage
        - slurp: src=$path  <- $level
    """)


def test_what_find_lists_is_on_that_machine_alone(check):
    check.tasks("""
        - {find: paths=/etc/shop, register: found, delegate_to: lb1}
        - slurp: src={{ item.path }}  <- error with "is found on lb1"
          loop: "{{ found.files }}"
    """)


@table(
    "first second",
    a_program_may_have_made_it=(
        "command: shopctl load /srv/a",
        "debug: msg=done",
    ),
    it_may_be_edited_where_a_package_put_it=(
        "lineinfile: path=/srv/a line=y",
        "slurp: src=/srv/a",
    ),
)
def test_a_file_outside_tmp_may_be_on_the_host_too(check):
    check.tasks("""
        - {copy: content=x dest=/srv/a, delegate_to: lb1, run_once: true}
        - $first
        - $second
    """)


@table(
    "path staging use level",
    relative_on_the_host=("a.conf", "", "copy: src=a.conf dest=/etc/a", None),
    tilde_on_the_host=("~app/a", "", "copy: src=~app/a dest=/etc/a", "warning"),
    relative_on_a_delegate=("a.conf", "delegate_to: lb1", "slurp: src=a.conf", "warning"),
    below_an_unknown_folder=("{{ base }}/a", "", "copy: src={{ base }}/a dest=/etc/a", "warning"),
)
def test_a_path_that_is_not_absolute(check):
    check.tasks(
        """
        - copy: content=x dest=$path
          $staging
        - $use  <- $level
        -- files/a.conf --
        port 80
    """,
        hosts="web1",
    )


@table(
    "staging path use level",
    once=("run_once: true", "/tmp/a", "", 'warning with "for the first host only"'),
    both_once=("run_once: true", "/tmp/a", "run_once: true", None),
    once_on_a_shared_machine=(
        "run_once: true\ndelegate_to: localhost",
        "/tmp/a",
        "delegate_to: localhost",
        None,
    ),
    once_under_the_hosts_name=(
        "run_once: true\ndelegate_to: localhost",
        "/tmp/{{ inventory_hostname }}",
        "delegate_to: localhost",
        "warning",
    ),
    one_group=("when: \"'db' in group_names\"", "/tmp/a", "", 'warning with "on some hosts only"'),
    one_group_for_both=(
        "when: \"'db' in group_names\"",
        "/tmp/a",
        "when: \"'db' in group_names\"",
        None,
    ),
    one_group_on_a_shared_machine=(
        "when: \"'db' in group_names\"\ndelegate_to: localhost",
        "/tmp/a",
        "delegate_to: localhost",
        None,
    ),
    reader_with_a_condition_of_its_own=(
        "run_once: true",
        "/tmp/a",
        "when: inventory_hostname == leader",
        None,
    ),
)
def test_hosts_that_no_inventory_lists(check):
    check.tasks(
        """
        - copy: content=x dest=$path
          $staging
        - slurp: src=$path  <- $level
          $use
    """,
        inventory=False,
    )


def test_a_file_staged_once_is_there_for_a_later_play_of_one_host(check):
    check.project(
        """
        - hosts: web
          tasks:
            - {copy: content=x dest=/tmp/a, run_once: true}
        - hosts: leader
          tasks:
            - slurp: src=/tmp/a
    """,
        inventory=False,
    )


def test_run_once_withholds_nothing_in_a_play_of_one_host(check):
    check.tasks(
        """
        - {copy: content=x dest=/tmp/a, run_once: true}
        - slurp: src=/tmp/a
    """,
        hosts="web[0]",
        inventory=False,
    )


@table(
    "staging use level",
    in_every_run=("", "", "error"),
    in_other_runs=(
        "when: lookup('env', 'CI') == 'yes'",
        "when: lookup('env', 'CI') != 'yes'",
        None,
    ),
)
def test_a_name_that_only_the_first_host_stages(check):
    check.tasks("""
        - copy: content=x dest=/tmp/{{ inventory_hostname }}
          delegate_to: localhost
          run_once: true
          $staging
        - copy: src=/tmp/{{ inventory_hostname }} dest=/etc/a  <- $level
          $use
    """)


def test_a_file_that_is_staged_later_is_not_what_was_read(check):
    check.tasks("""
        - slurp: src=/tmp/{{ inventory_hostname }}
        - copy: content=x dest=/tmp/{{ inventory_hostname }}
          run_once: true
    """)
