import pytest
from rules.tables import table

from lintrules.models.services import Services, Waiting, is_unit_of, unit_written

UNIT = "/etc/systemd/system/shop.service"
RESTART = "- service: name=shop state=restarted"


@pytest.fixture
def services(walk):
    return lambda text: walk(text).model(Services)


@pytest.fixture
def started(services):
    """The last start of the tasks."""
    return lambda text: services(text).starts[-1]


def test_which_paths_are_units():
    assert unit_written(UNIT) == unit_written(f"{UNIT}.d/limits.conf") == "shop"
    assert unit_written("/etc/systemd/system/default.target.wants") is None
    assert unit_written("/etc/shop.service") is None


def test_a_template_unit_serves_its_instances_only():
    assert is_unit_of("shop", "shop") and is_unit_of("shop@", "shop@eu")
    assert not is_unit_of("shop", "shopping") and not is_unit_of("shop@", "mill@eu")


@table(
    "before after ports",
    its_own_file=("- copy: content='port 81' dest=/etc/shop/main.conf", "", ["81"]),
    written_later=("", "- copy: content='port 81' dest=/etc/shop/main.conf", []),
    a_longer_name=("- copy: content='port 81' dest=/etc/shopping/main.conf", "", []),
    no_content=("- copy: src=/etc/a remote_src=true dest=/etc/shop/main.conf", "", []),
    a_backend=("- copy: content='port 5432' dest=/etc/shop/main.conf", "", []),
    in_other_runs=(
        "- {copy: content='port 81' dest=/etc/shop.conf, when: ansible_os_family == 'Suse'}",
        "",
        [],
    ),
    a_variable=("- set_fact: shop_http_port=82", "", ["82"]),
    a_variable_of_another_kind=("- set_fact: shop_report=82", "", []),
)
def test_where_its_ports_come_from(check, started):
    found = started("""
        $before
        - {service: name=shop state=restarted, when: ansible_os_family == 'Debian'}
        $after
    """)
    assert found.own_ports == check.row["ports"]


def test_the_file_of_another_host_gives_no_port(check):
    check.rule = "restart-without-wait"
    check.project("""
        - hosts: db1
          tasks:
            - copy: content='port 81' dest=/etc/shop.conf
        - hosts: web1
          tasks:
            - service: name=shop state=restarted
            - wait_for: port=82
    """)


def test_a_container_may_publish_the_port_of_a_backend(started):
    found = started("- docker_container: {name: shop, restart: true, ports: ['5432:5432']}")
    assert found.own_ports == ["5432"]


def unit(content, path=UNIT, more=""):
    return f'- {{copy: {{content: "{content}", dest: {path}}}{more}}}'


@table(
    "deploy kind",
    none=("", None),
    stated=(unit("Type=forking"), "forking"),
    not_stated=(unit("User=shop"), "simple"),
    perhaps=(unit("Type=notify", more=", when: ansible_os_family == 'Suse'"), "unknown"),
    drop_in_alone=(unit("User=shop", f"{UNIT}.d/a.conf"), None),
    content_unknown=(f"- copy: src=/etc/a remote_src=true dest={UNIT}", None),
    edited=(f"- lineinfile: path={UNIT} line=User=shop", None),
    a_socket=(unit("Type=notify", "/etc/systemd/system/shop.socket"), None),
    no_unit=(unit("Type=notify", "/etc/shop/main.conf"), None),
)
def test_the_type_of_its_unit(check, started):
    assert started(f"$deploy\n{RESTART}").unit_type == check.row["kind"]


@table(
    "before start blocks",
    unknown=("", RESTART, False),
    packaged=("", "- service: name=mysql state=restarted", True),
    named_by_a_variable=("", "- service: name={{ mysql_service }} state=restarted", True),
    own_unit=(
        unit("User=a", "/etc/systemd/system/mysql.service"),
        "- service: name=mysql state=restarted",
        False,
    ),
    in_a_container=("", "- command: docker restart mysql", False),
    socket=(unit("[Socket]", "/etc/systemd/system/shop.socket"), RESTART, True),
    notify=(unit("Type=notify"), RESTART, True),
    polls=(unit("ExecStartPost=/bin/wait-for-shop"), RESTART, True),
    says_so=("", "- command: docker compose up --wait shop", True),
)
def test_which_starts_return_only_when_ready(check, started):
    assert started("$before\n$start").blocks is check.row["blocks"]


@table(
    "start assumed",
    known_module=(RESTART, []),
    unknown_module=("- site_container: name=shop action=restart_container", ["the module"]),
    script=("- command: /opt/shop/bin/shop.sh restart", ["the command"]),
    script_in_the_background=("- shell: nohup shop --port 81 &", []),
)
def test_an_unknown_way_to_start_may_wait_by_itself(check, started):
    assert [" ".join(each.split()[:2]) for each in started("$start").assumptions] == check.row[
        "assumed"
    ]


@table(
    "before name has shows",
    unknown=("", "shop", True, False),
    well_known=("", "grafana", True, True),
    serving_name=("", "shop-api", True, True),
    with_a_port=("- set_fact: shop_port=81", "shop", True, True),
    one_shot=(unit("Type=oneshot"), "shop", False, False),
    background=("", "cron", False, True),
)
def test_whether_it_has_clients(check, started):
    found = started("$before\n- service: name=$name state=restarted")
    assert (found.has_clients, found.shows_clients) == (check.row["has"], check.row["shows"])


CHANGE = "- {copy: content=a dest=/etc/a, register: copied}"


@table(
    "before start is_one",
    start=("", "- service: name=shop state=started", False),
    after_its_stop=(
        "- service: name=shop state=stopped",
        "- service: name=shop state=started",
        True,
    ),
    after_another_stop=(
        "- service: name=mill state=stopped",
        "- service: name=shop state=started",
        False,
    ),
    after_a_stop_of_other_runs=(
        "- {service: name=shop state=stopped, when: ansible_os_family == 'Suse'}",
        "- {service: name=shop state=started, when: ansible_os_family == 'Debian'}",
        False,
    ),
    scripts_of_two_names=("- command: /opt/a/stop.sh", "- command: /opt/b/start.sh", True),
    commands_for_two_services=(
        "- command: systemctl stop mill",
        "- command: systemctl start shop",
        False,
    ),
    unknown_modules_for_two_services=(
        "- site_container: name=mill action=stop_container",
        "- site_container: name=shop action=start_container",
        False,
    ),
    brought_up=("", "- command: docker compose up -d", False),
    brought_up_on_change=(
        CHANGE,
        "- {command: docker compose up -d, when: copied is changed}",
        True,
    ),
    started_on_change=(CHANGE, "- {service: name=a state=started, when: copied is changed}", False),
)
def test_which_starts_are_restarts(check, started):
    assert started("$before\n$start").is_restart is check.row["is_one"]


@table(
    "start asked yes",
    its_container=("command: docker restart vault", (None, None, "vault"), True),
    another_container=("command: docker restart vault", (None, None, "shop"), False),
    no_container=("service: name=vault state=restarted", (None, None, "vault"), False),
    unknown_container=("command: docker restart shop", (None, None, "shop"), False),
    known_client_in_it=("command: docker restart shop", (None, "redis", "shop"), True),
    its_kind=("service: name=vault state=restarted", (None, "vault", None), True),
    another_kind=("service: name=vault state=restarted", (None, "redis", None), False),
    no_kind=("service: name=shop state=restarted", (None, None, None), False),
)
def test_which_clients_ask_it(check, started):
    assert started("- $start").is_asked_by(*check.row["asked"]) is check.row["yes"]


@table(
    "restart wait elsewhere",
    here=("", "wait_for: port=81", False),
    delegated=("", "wait_for: port=81, delegate_to: lb1", False),
    another_host=("", "wait_for: port=81 host=db1", True),
    itself=("", "wait_for: port=81 host=web1", False),
    loopback=("", "wait_for: port=81 host=localhost", False),
    outside_the_inventory=("", "wait_for: port=81 host=vip.example.org", False),
    no_port=("", "wait_for: path=/run/a host=db1", False),
    once=("", "wait_for: port=81 host=db1, run_once: true", False),
    restart_delegated=(", delegate_to: db1", "wait_for: port=81 host=db1", False),
)
def test_which_waits_ask_another_machine(check, services):
    found = services("- {service: name=shop state=restarted$restart}\n- {$wait}")
    assert found.starts[0].is_elsewhere(found.waits[0]) is check.row["elsewhere"]


@table(
    "before name port meant",
    any_port=("", "shop", "81", True),
    backend_of_an_unknown=("", "shop", "5432", True),
    backend_of_a_known=("", "grafana", "5432", False),
    other_port_of_a_known=("", "grafana", "81", True),
    not_its_own=("- set_fact: shop_port=82", "shop", "81", False),
    its_own_is_unknown=("- copy: content='port={{ p }}' dest=/etc/shop.conf", "shop", "81", True),
    unknown_port=("- set_fact: shop_port=82", "shop", "{{ p }}", True),
    of_another_service=("- service: name=grafana state=started", "shop", "3000", False),
)
def test_which_waits_may_be_meant_for_it(check, services):
    found = services("$before\n- service: name=$name state=restarted\n- wait_for: port=$port")
    assert found.starts[-1].may_be_meant_by(found.waits[0]) is check.row["meant"]


def test_a_wait_without_a_port_may_be_meant_for_it(services):
    found = services(f"- set_fact: shop_port=82\n{RESTART}")
    assert found.starts[0].may_be_meant_by(Waiting(found.starts[0].step))


def test_a_service_does_not_take_a_port_from_itself(services):
    found = services("- service: name=grafana state=restarted")
    assert not found.owner_of("3000", found.starts[0])


BRIEFLY = "register: r, until: r is success, retries: 2, delay: 1"


@table(
    "task waits holds_up",
    patient=("uri: 'url=http://a:81 method=POST', retries: 30", True, True),
    brief_get=(f"uri: 'url=http://a:81', {BRIEFLY}", True, True),
    brief_post=(f"uri: 'url=http://a:81 method=POST', {BRIEFLY}", False, True),
    single_get=("uri: 'url=http://a:81'", False, False),
    brief_client=(f"command: psql -c vacuum, {BRIEFLY}", False, True),
    brief_question=(f"command: psql -c select, changed_when: false, {BRIEFLY}", True, True),
    brief_request_to_anywhere=(
        f"uri: 'url=http://{{{{ a }}}} method=POST', {BRIEFLY}",
        False,
        False,
    ),
    download=(f"get_url: 'url=http://a:81/b dest=/tmp/b', {BRIEFLY}", False, False),
    retried_copy=(f"copy: content=a dest=/etc/a, {BRIEFLY}", False, False),
    retried_redirect=(f"shell: shopctl status > /tmp/a, {BRIEFLY}", True, True),
    retried_install=(f"package: name=shop, {BRIEFLY}", False, False),
    process=(f"command: pgrep shop, {BRIEFLY}", False, False),
    process_and_more=(f"shell: pgrep shop && shopctl status, {BRIEFLY}", True, True),
    unknown_module=(f"shop_info: name=a, {BRIEFLY}", True, True),
)
def test_which_retries_are_waits(check, services):
    found = services(f"{RESTART}\n- {{$task}}")
    assert bool(found.waits) is check.row["waits"]
    assert len(list(found.waits_after(found.starts[0]))) == check.row["holds_up"]
