from rules.tables import table

RULE = "restart-without-wait"
FILLER = "- debug: msg=a"


@table(
    "between level",
    five_tasks_later=([FILLER] * 4, None),
    six_tasks_later=([FILLER] * 5, "warning"),
)
def test_a_wait_in_another_role_counts_if_it_comes_soon(check):
    check.project("""
        - hosts: web
          roles: [shop, mill]
        -- roles/shop/tasks/main.yml --
        - service: name=shop state=restarted  <- $level
        -- roles/mill/tasks/main.yml --
        $between
        - wait_for: port=81
    """)


@table(
    "play tasks level",
    own_tasks=("", "tasks", None),
    next_play=("- hosts: web", "tasks", "warning"),
)
def test_the_plays_own_wait_counts_however_late(check):
    check.project("""
        - hosts: web
          roles: [shop]
        $play
          $tasks:
            - import_tasks: other.yml
            - wait_for: port=81
        -- roles/shop/tasks/main.yml --
        - service: name=shop state=restarted  <- $level
        -- other.yml --
        [ping: , ping: , ping: , ping: , ping: , ping: ]
    """)


def test_a_role_may_wait_for_a_restart_of_the_play(check):
    check.project("""
        - hosts: web
          pre_tasks:
            - service: name=shop state=restarted
          roles: [mill]
        -- roles/mill/tasks/main.yml --
        [ping: , ping: , ping: , ping: , ping: , ping: , wait_for: port=81]
    """)


def test_a_role_may_wait_late_for_its_own_restart(check):
    check.role("""
        [service: name=shop state=restarted, ping: , ping: , ping: , ping: , ping: , ping: ,
         wait_for: port=81]
    """)


@table(
    "before wait level",
    another_port=("", "wait_for: port=82", None),
    port_of_a_known_service=("", "wait_for: port=9090", "warning"),
    port_of_a_neighbour=(
        "- docker_container: {name: mill, ports: ['82:82']}",
        "wait_for: port=82",
        "warning",
    ),
    the_connection=("", "wait_for_connection: {}", "warning"),
)
def test_a_role_may_wait_on_a_port_that_its_settings_do_not_name(check):
    check.role("""
        $before
        - copy: content='port 81' dest=/etc/shop.conf
        - service: name=shop state=restarted  <- $level
        - $wait
    """)


@table(
    "wait level",
    request=("uri: 'url=http://localhost/health', retries: 9", None),
    request_to_another_port=("uri: 'url=http://localhost:82/health', retries: 9", "warning"),
    only_the_proxys_port=("wait_for: port=80", "warning"),
)
def test_a_request_may_pass_through_a_proxy(check):
    check.tasks("""
        - copy: content='port 81' dest=/etc/shop.conf
        - service: name=shop state=restarted  <- $level
        - {$wait}
    """)


@table(
    "restart wait level",
    same_change=("a is changed", "a is changed", None),
    fewer_changes=("a is changed or b is changed", "a is changed", "warning"),
    another_change=("a is changed or b is changed", "c is changed", None),
    most_changes=("a is changed or b is changed or c is changed", "a.changed or b.changed", None),
)
def test_a_wait_must_follow_each_change_that_restarts(check):
    check.tasks("""
        - {copy: content=a dest=/etc/a, register: a}
        - {copy: content=b dest=/etc/b, register: b}
        - {copy: content=c dest=/etc/c, register: c}
        - {service: name=shop state=restarted, when: $restart}  <- $level
        - {wait_for: port=81, when: $wait}
    """)


@table(
    "hosts restart wait level",
    first_host=("web", "false", "wait_for: port=81", "warning"),
    both_once=("web", "true", "wait_for: port=81", None),
    one_host=("web1", "false", "wait_for: port=81", None),
    shared_address=("web", "false", "wait_for: port=81 host=vip.example.org", None),
    delegated=("web", "false", "wait_for: port=81, delegate_to: lb1", None),
    health_of_the_cluster=("web", "false", "command: shopctl health, retries: 9", None),
)
def test_a_wait_that_runs_once_may_cover_only_the_first_host(check):
    check.project("""
        - hosts: $hosts
          tasks:
            - {service: name=shop state=restarted, run_once: $restart}  <- $level
            - {$wait, run_once: true}
    """)


@table(
    "before after fallback level",
    nothing_tries=("ping:", "ping:", "ping:", "warning"),
    a_later_try=("ping:", "command: shopctl status", "ping:", None),
    an_earlier_try=("command: shopctl status", "ping:", "ping:", "warning"),
    a_try_in_the_rescue=("ping:", "ping:", "command: shopctl status", "warning"),
)
def test_a_rescue_waits_only_if_something_finds_the_service_down(check):
    check.tasks("""
        - block:
            - $before
            - service: name=shop state=restarted  <- $level
            - $after
          rescue:
            - $fallback
            - wait_for: port=81
        - command: cleanup
    """)


HEALTH = "{name: Check the health, command: shopctl status"


@table(
    "before after level",
    nothing=("ping:", "ping:", "error"),
    health_check=("ping:", f"{HEALTH}}}", "warning"),
    other_program=("ping:", "command: shopctl status", "error"),
    earlier_check=(f"{HEALTH}}}", "ping:", "error"),
    check_that_is_off=("ping:", f"{HEALTH}, when: checks | default(false)}}", "error"),
    unplaced_port=("set_fact: shop_port=81", "wait_for: port=82", "warning"),
    port_of_another=("set_fact: shop_port=81", "wait_for: port=9090", "error"),
    the_connection=("ping:", "wait_for_connection:", "error"),
    unfollowed_after=("ping:", "include_role: name=acme.tools.absent", "warning"),
)
def test_what_may_be_the_wait_of_a_rolling_restart(check):
    check.project("""
        - hosts: web
          serial: 1
          vars: {checks: false}
          tasks:
            - $before
            - service: name=shop state=restarted  <- $level
            - $after
        - hosts: web
          tasks:
            - {name: Check the health, command: shopctl status}
    """)


@table(
    "name others level",
    two_services=("shop", "[]", "error"),
    three_services=("shop", "[service: name=atd state=restarted]", "warning"),
    shows_clients=("shop-api", "[service: name=atd state=restarted]", "error"),
)
def test_a_play_that_rolls_for_few_services_shows_their_clients(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=$name state=restarted  <- $level
            - service: name=cron state=restarted
          post_tasks: $others
    """)


@table(
    "own other level",
    same_role=("- service: name=shop state=stopped", "", 'warning without "finds the service"'),
    another_role=("", "- service: name=shop state=stopped", 'warning with "finds the service"'),
)
def test_a_stop_in_another_role_may_find_nothing_running(check):
    check.project("""
        - hosts: web
          roles: [mill, shop]
        -- roles/mill/tasks/main.yml --
        - ping:
        $other
        -- roles/shop/tasks/main.yml --
        $own
        - service: name=shop state=started  <- $level
    """)


@table("port level", its_own=(3000, None), another=(81, "error"))
def test_a_rolling_restart_needs_a_wait_on_its_own_host(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=grafana state=restarted  <- $level
            - wait_for: port=3000 host={{ inventory_hostname if $port == 3000 else 'db1' }}
    """)
