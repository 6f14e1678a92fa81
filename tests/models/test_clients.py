from rules.tables import table

RULE = "dependency-not-ready"
START = "- service: name=grafana state=started"
RESTART = "- service: name=grafana state=restarted"
CALL = "- uri: url=http://localhost:3000/api"
WAIT = "- wait_for: port=3000"


@table(
    "restart address level",
    any_address=(RESTART, "0.0.0.0", "error"),
    own_fact=(RESTART, "{{ ansible_default_ipv4.address }}", "error"),
    result_of_a_command=(RESTART, "{{ peer.stdout }}", None),
    restarted_elsewhere=([RESTART, "  delegate_to: lb1"], "{{ ansible_fqdn }}", None),
)
def test_which_addresses_are_the_hosts_own(check):
    check.tasks("""
        - {command: cat /etc/peer, register: peer}
        $restart
        - uri: url=http://$address:3000/api  <- $level
    """)


def test_a_hosts_own_address_is_not_that_of_another(check):
    check.project("""
        - hosts: db
          tasks:
            - service: name=grafana state=restarted
        - hosts: web
          tasks:
            - uri: url=http://{{ ansible_fqdn }}:3000/api
    """)


def test_a_socket_is_on_the_same_machine(check):
    check.tasks("""
        - command: systemctl --no-block restart postgresql
        - command: psql -h /var/run/postgresql -c vacuum  <- warning
    """)


@table(
    "address wait level",
    no_wait=("vip.example.org", "", 'warning with "leads to that service"'),
    wait_on_the_service=("vip.example.org", WAIT, 'warning with "the way to it"'),
    wait_on_the_balancer=("vip.example.org", f"{WAIT} host=vip.example.org", None),
    wait_for_a_file=("vip.example.org", "- wait_for: path=/run/ready", None),
    partly_known=("{{ stage }}.example.org", "", None),
    another_host=("lb1", "", None),
)
def test_an_address_that_the_run_sets_up_leads_to_the_service(check):
    check.tasks("""
        - file: path=/etc/balancer state=directory
        - copy: {content: "bind $address:3000", dest: /etc/balancer/main.cfg}
        - service: name=grafana state=restarted
        $wait
        - uri: url=http://$address:3000/api  <- $level
    """)


@table(
    "module client level",
    both_unknown=("site_container", "command: docker exec vault setup", None),
    known_module=("docker_container", "command: docker exec vault setup", "error"),
    known_client=("site_container", "command: docker exec vault vault status", "warning"),
    from_outside=("site_container", "uri: url=http://localhost:8200", "warning"),
)
def test_any_wait_may_serve_an_unknown_program_in_an_unknown_container(check):
    check.tasks("""
        - $module: name=vault image=vault state=started
        - wait_for: port=5432
        - $client  <- $level
    """)


@table(
    "wait level",
    same_branch=("{wait_for: port=3000, when: blue}", None),
    other_branch=("{wait_for: port=3000, when: not blue}", "warning"),
    named_host=("wait_for: port=3000 host=localhost", None),
    other_service=("wait_for: port=5432", "warning"),
)
def test_which_waits_serve_a_client(check):
    check.tasks("""
        - service: name=grafana state=restarted
        - $wait
        - uri: url=http://localhost:3000/api  <- $level
          when: blue
    """)


@table(
    "before level",
    started=([START, WAIT], None),
    started_elsewhere=([START, "  delegate_to: lb1"], "warning"),
    another_started=("- service: name=cron state=started", "warning"),
    started_in_another_branch=([START, "  when: not blue"], "warning"),
    has_answered=(CALL, None),
    probed=([CALL, "  ignore_errors: true"], "warning"),
    may_refuse=(f"{CALL} status_code=200,-1", "warning"),
    asked_in_some_runs=([CALL, "  when: audit"], "warning"),
    another_has_answered=("- uri: url=http://localhost:9090", "warning"),
    answered_elsewhere=("- uri: url=http://db1:3000", "warning"),
    stopped_since=([CALL, "- service: name=grafana state=stopped"], "warning"),
    stop_came_first=(["- service: name=cron state=stopped", CALL], None),
)
def test_a_start_does_nothing_to_a_service_that_runs(check):
    check.tasks("""
        $before
        - {service: name=grafana state=started, when: blue}
        - uri: url=http://localhost:3000/api  <- $level
          when: blue
    """)


UNIT = '{content: "[Service]", dest: /etc/systemd/system/grafana.service}'
PORT = '{content: "http_port = 3000", dest: /etc/grafana/grafana.ini}'
THEME = '{content: "theme = dark", dest: /etc/grafana/grafana.ini}'
PENDING = 'warning with "still pending"'
PATIENT = [CALL, "  register: reply", "  until: reply is success", "  retries: 30"]


@table(
    "before change between level",
    unit_changes=("", UNIT, "", 'error with "still pending"'),
    port_changes=("", PORT, "", PENDING),
    other_setting_changes=("", THEME, "", None),
    restarted_since=("", PORT, [RESTART, WAIT], None),
    restarted_before=([RESTART, WAIT], PORT, "", PENDING),
    old_process_made_sure_of=("", PORT, [START, WAIT], PENDING),
    first_start_of_a_unit=("", UNIT, [START, WAIT], None),
    first_start_of_a_package=("- apt: name=grafana", PORT, [START, WAIT], None),
    new_container=("", PORT, ["- docker_container: name=grafana image=grafana", WAIT], None),
)
def test_a_client_before_a_pending_restart(check):
    check.project("""
        - hosts: web
          tasks:
            $before
            - copy: $change
              notify: restart
            $between
            - uri: url=http://localhost:3000/api  <- $level
          handlers:
            - {name: restart, service: name=grafana state=restarted}
    """)


@table(
    "before after",
    client_comes_first=(CALL, ""),
    client_in_another_branch=("", [CALL, "  when: not blue"]),
    patient_client_of_a_first_start=("", PATIENT),
)
def test_a_client_that_no_pending_restart_concerns(check):
    check.project("""
        - hosts: web
          tasks:
            $before
            - copy: {content: "http_port = 3000", dest: /etc/grafana/grafana.ini}
              notify: restart
              when: blue
            $after
          handlers:
            - {name: restart, service: name=grafana state=restarted}
    """)


def test_patience_does_not_help_while_the_old_process_answers(check):
    check.project("""
        - hosts: web
          tasks:
            - service: name=grafana state=started
            - copy: {content: "http_port = 3000", dest: /etc/grafana/grafana.ini}
              notify: restart
            - uri: url=http://localhost:3000/api  <- warning without "it retries"
              register: reply
              until: reply is success
              retries: 30
          handlers:
            - {name: restart, service: name=grafana state=restarted}
    """)


def test_a_handler_may_ask_the_old_process_before_its_restart(check):
    check.project("""
        - hosts: web
          tasks:
            - copy: {content: "http_port = 3000", dest: /etc/grafana/grafana.ini}
              notify: [drain, restart]
          handlers:
            - {name: drain, uri: url=http://localhost:3000/drain}
            - {name: restart, service: name=grafana state=restarted}
    """)


def test_a_pending_restart_of_a_service_that_blocks_is_left_alone(check):
    check.project("""
        - hosts: web
          tasks:
            - copy: {content: "port = 3306", dest: /etc/mysql/my.cnf}
              notify: restart
            - mysql_db: name=shop login_port=3306
          handlers:
            - {name: restart, service: name=mysql state=restarted}
    """)


def test_a_role_on_its_own_starts_a_new_process(check):
    check.role("""
        - copy: {content: "http_port = 3000", dest: /etc/grafana/grafana.ini}
          notify: restart
        - service: name=grafana state=started
        - wait_for: port=3000
        - uri: url=http://localhost:3000/api
        -- roles/shop/handlers/main.yml --
        - {name: restart, service: name=grafana state=restarted}
    """)
