"""Hosts that stage a file on one machine, and whether each gets what it wrote."""

from rules.tables import table

RULE = "template-then-mv"
OWN = "copy: content={{ inventory_hostname }} dest=/tmp/a"
SAME = "copy: content=x dest=/tmp/a"
MOVE = "command: mv /tmp/a /srv/{{ inventory_hostname }}"
READ = "slurp: src=/tmp/a"


@table(
    "stage level",
    own_name=(OWN, "error"),
    own_fact=("copy: content={{ ansible_fqdn }} dest=/tmp/a", "error"),
    other_fact=("copy: content={{ ansible_kernel }} dest=/tmp/a", 'warning with "content differs"'),
    unknown_value=("copy: content={{ motto }} dest=/tmp/a", None),
    unknown_value_of_each=("copy: content={{ lookup('env', shop) }} dest=/tmp/a", "warning"),
    same=(SAME, None),
    own_address=("get_url: url=https://example.org/{{ shop }} dest=/tmp/a", "error"),
    same_address=("get_url: url=https://example.org/a dest=/tmp/a", None),
    own_template_with_equal_text=("template: src={{ shop }}.j2 dest=/tmp/a", None),
    same_addresses_in_a_loop=(
        "get_url: url=https://example.org/{{ item }} dest=/tmp/a\nloop: [a, b]",
        None,
    ),
    one_line_for_all=(
        "lineinfile: path=/tmp/a regexp=^shop line=shop={{ shop }} create=true",
        "error",
    ),
    a_line_for_each=("lineinfile: path=/tmp/a line={{ shop }} create=true", None),
    a_pattern_for_each=(
        "lineinfile: path=/tmp/a regexp=^{{ shop }} line={{ shop }} create=true",
        None,
    ),
    a_pattern_by_a_fact=(
        "lineinfile: path=/tmp/a regexp={{ ansible_fqdn }} line=x create=true",
        None,
    ),
)
def test_whether_the_content_differs(check):
    check.tasks("""
        - delegate_to: localhost
          $stage
        - copy: src=/tmp/a dest=/etc/a  <- $level
        -- hosts.ini --
        [web]
        web1 shop=a
        web2 shop=b
        -- templates/a.j2 --
        port 80
        -- templates/b.j2 --
        port 80
    """)


@table(
    "before level",
    unseen=("", "warning"),
    same=("- copy: content=x dest=/etc/a", None),
    own=("- copy: content={{ inventory_hostname }} dest=/etc/a", "error"),
    generated=("- openssl_privatekey: path=/etc/a", "error"),
    downloaded=("- get_url: url=https://example.org/a dest=/etc/a", "warning"),
)
def test_a_flat_fetch_has_the_content_of_its_source(check):
    check.tasks("""
        $before
        - fetch: src=/etc/a dest=/tmp/a flat=true
        - copy: src=/tmp/a dest=/etc/b  <- $level
    """)


def test_one_key_that_every_host_fetches_from_one_machine_cannot_differ(check):
    check.tasks("""
        - {openssl_privatekey: path=/etc/a, delegate_to: lb1, run_once: true}
        - {fetch: src=/etc/a dest=/tmp/a flat=true, delegate_to: lb1}
        - copy: src=/tmp/a dest=/etc/b
    """)


@table(
    "stage use level",
    moved=(SAME, MOVE, 'error with "only one host can move it"'),
    read=(SAME, READ, None),
    own_content=(OWN, READ, 'warning with "the first host\'s content"'),
    moved_once=(OWN, f"{MOVE}\nrun_once: true", None),
    read_once=(OWN, f"{READ}\nrun_once: true", None),
)
def test_a_file_that_is_staged_once_on_a_shared_machine(check):
    check.tasks("""
        - delegate_to: localhost
          run_once: true
          $stage
        - delegate_to: localhost  <- $level
          $use
    """)


def test_a_later_play_may_want_the_first_hosts_content(check):
    check.project("""
        - hosts: web
          tasks:
            - copy: content={{ inventory_hostname }} dest=/tmp/leader
              delegate_to: localhost
              run_once: true
        - hosts: db
          tasks:
            - copy: src=/tmp/leader dest=/etc/leader
    """)


def test_the_first_host_may_read_what_it_staged_for_itself(check):
    check.tasks("""
        - {copy: "content={{ inventory_hostname }} dest=/tmp/a", run_once: true}
        - slurp: src=/tmp/a
          when: inventory_hostname == 'web1'
    """)


def test_a_later_write_replaces_what_each_host_staged(check):
    check.tasks("""
        - delegate_to: localhost
          block:
            - copy: content={{ inventory_hostname }} dest=/tmp/a
            - copy: content=x dest=/tmp/a
            - slurp: src=/tmp/a
    """)


@table(
    "path stager reader level",
    absolute=("/tmp/a", "app", "root", "error"),
    one_home=("~/a", "app", "app", "error"),
    two_homes=("~/a", "app", "root", None),
)
def test_users_on_a_shared_machine(check):
    check.tasks("""
        - delegate_to: lb1
          block:
            - copy: content={{ inventory_hostname }} dest=$path
              become_user: $stager
            - slurp: src=$path  <- $level
              become_user: $reader
    """)


def test_a_relative_path_on_the_controller_is_the_same_for_all_users(check):
    check.tasks("""
        - copy: content={{ inventory_hostname }} dest=a.conf
          delegate_to: localhost
        - copy: src=a.conf dest=/etc/a.conf  <- error
          become: false
    """)


@table(
    "play stage use level",
    moved=("", SAME, MOVE, 'warning with "share a machine"'),
    own_content=("", OWN, READ, 'warning with "share a machine"'),
    content_that_may_differ=("", "copy: content={{ ansible_kernel }} dest=/tmp/a", READ, None),
    one_at_a_time=("serial: 1", SAME, MOVE, None),
    outside_tmp=("", "copy: content=x dest=/srv/a", "command: mv /srv/a /srv/b", None),
    unknown_name=("", SAME + "{{ id }}", "command: mv /tmp/a{{ id }} /srv/b", None),
    read_once=("", OWN, f"{READ}\nrun_once: true", None),
    on_the_controller=("connection: local", SAME, MOVE, 'warning with "more than one host"'),
    one_at_a_time_on_the_controller=("connection: local\nserial: 1", SAME, MOVE, None),
    one_host_on_the_controller=(
        "connection: local",
        f"{SAME}\nwhen: inventory_hostname == ansible_play_hosts[0]",
        f"{MOVE}\nwhen: inventory_hostname == ansible_play_hosts[0]",
        None,
    ),
    fetched=(
        "",
        "fetch: src=/etc/a dest=/tmp/a flat=true",
        "copy: src=/tmp/a dest=/etc/b",
        'warning with "more than one host"',
    ),
)
def test_hosts_that_no_inventory_lists(check):
    check.project(
        """
        - hosts: web
          $play
          tasks:
            - name: Stage
              $stage
            - name: Use  <- $level
              $use
    """,
        inventory=False,
    )


def test_a_file_staged_once_in_an_earlier_play_is_not_raced_for(check):
    check.project(
        """
        - hosts: web
          tasks:
            - {copy: content=x dest=/tmp/a, run_once: true}
        - hosts: leader
          tasks:
            - command: mv /tmp/a /srv/a
    """,
        inventory=False,
    )
