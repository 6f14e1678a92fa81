from rules.tables import table


def test_a_database_module_follows_a_restart(check):
    check.tasks(
        """
        - service: name=consul state=restarted
        - community.general.consul_kv: key=shop value=open  <- error
    """,
        hosts="db",
    )


def test_a_client_program_follows_a_start(check):
    check.tasks(
        """
        - apt: name=cassandra
        - service: name=cassandra state=started
        - shell: cqlsh -f /tmp/schema.cql  <- error
    """,
        hosts="db",
    )


def test_a_call_follows_a_new_container(check):
    check.tasks("""
        - community.docker.docker_container: {name: shop, image: shop, published_ports: ["8088:80"]}
        - uri: url=http://127.0.0.1:8088/setup method=POST  <- error
    """)


def test_a_call_follows_docker_run(check):
    check.tasks("""
        - command: docker run -d --name shop -p 8088:80 shop
        - command: wget -q http://localhost:8088/setup  <- error
    """)


def test_a_pause_is_no_wait(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - pause: seconds=10
        - uri: url=http://localhost:9200/shop method=PUT  <- error
    """)


def test_another_play_calls_the_host_by_name(check):
    check.project("""
        - hosts: db
          tasks:
            - service: name=elasticsearch state=restarted
        - hosts: web
          tasks:
            - uri: url=http://{{ groups.db[0] }}:9200/shop method=PUT  <- error
    """)


def test_the_controller_calls_the_host(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - local_action: uri url=http://{{ inventory_hostname }}:9200/shop method=PUT  <- error
    """)


def test_a_call_to_the_address_fact_of_another_host_counts(check):
    check.project(
        """
        - hosts: db
          tasks:
            - service: name=elasticsearch state=restarted
        - hosts: web
          tasks:
            - uri:  <- error
                url: http://{{ hostvars[groups['db'][0]].ansible_default_ipv4.address }}:9200/shop
    """,
        inventory=False,
    )


def test_an_unknown_port_variable_links_the_two(check):
    check.tasks("""
        - copy: content="port = {{ shop_port }}" dest=/etc/shop/shop.conf
        - service: name=shop state=restarted
        - uri: url=http://localhost:{{ shop_port }}/setup  <- error
    """)


def test_a_bare_until_retries_too_briefly(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - uri: url=http://localhost:9200/shop method=PUT  <- warning
          register: made
          until: made.status == 200
    """)


def test_a_wait_before_the_restart_does_not_count(check):
    check.tasks("""
        - wait_for: port=9200
        - service: name=elasticsearch state=restarted
        - uri: url=http://localhost:9200/shop method=PUT  <- error
    """)


def test_a_later_handler_uses_the_service(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              notify: changed
          handlers:
            - service: name=elasticsearch state=restarted
              listen: changed
            - uri: url=http://localhost:9200/shop method=PUT  <- error
              listen: changed
    """)


def test_a_wait_on_another_machine_does_not_count(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - wait_for: host=db1 port=9200
        - uri: url=http://localhost:9200/shop method=PUT  <- error
    """)


def test_packaged_units_that_block_are_their_own_wait(check):
    check.tasks("""
        - service: name={{ item }} state=restarted
          loop: [docker, mariadb]
        - community.mysql.mysql_db: name=shop
        - command: docker pull shop
    """)


def test_a_notify_unit_is_its_own_wait(check):
    check.tasks(r"""
        - copy:
            dest: /etc/systemd/system/shop.service
            content: "[Service]\nType=notify\nExecStart=/bin/shop --port 8088\n"
        - systemd: name=shop state=restarted daemon_reload=yes
        - uri: url=http://localhost:8088/setup
    """)


def test_the_old_process_answers_while_a_handler_is_pending(check):
    check.project("""
        - hosts: web
          tasks:
            - service: name=elasticsearch state=started
            - wait_for: port=9200
            - lineinfile: path=/etc/elasticsearch/jvm.options line=-Xmx1g
              notify: restart
            - uri: url=http://localhost:9200/shop method=PUT
          handlers:
            - name: restart
              service: name=elasticsearch state=restarted
    """)


def test_a_wait_inside_the_container_counts(check):
    check.tasks("""
        - command: docker restart rabbitmq
        - command: docker exec rabbitmq rabbitmqctl wait /var/lib/rabbitmq/pid
        - command: docker exec rabbitmq rabbitmqctl add_vhost shop
    """)


def test_retries_without_until_are_a_wait(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - uri: url=http://localhost:9200/shop method=PUT
          retries: 30
          delay: 2
    """)


def test_client_commands_that_need_no_server_are_fine(check):
    check.tasks("""
        - service: name={{ item }} state=restarted
          loop: [consul, vault, etcd, postgresql, kube-apiserver]
        - command: consul version
        - command: consul validate /etc/consul.d
        - command: vault -autocomplete-install
        - command: etcdctl version
        - command: psql --version
        - shell: kubectl completion bash > /etc/bash_completion.d/kubectl
        - command: kubectl config use-context admin
    """)


def test_a_client_pointed_at_another_server_is_fine(check):
    check.tasks("""
        - service: name=postgresql state=restarted
        - command: psql -h warehouse.example.com -c 'select 1'
        - community.postgresql.postgresql_db: name=shop login_host=warehouse.example.com
    """)


def test_the_same_port_on_an_untouched_host_is_fine(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - uri: url=http://db1:9200/shop method=PUT
        - uri: url=http://localhost:9200/shop method=PUT
          delegate_to: db2
    """)


def test_a_start_that_only_makes_sure_of_a_service_that_has_answered_is_fine(check):
    check.tasks("""
        - uri: url=http://localhost:9200/
        - service: name=elasticsearch state=started
        - uri: url=http://localhost:9200/shop method=PUT
    """)


def test_a_probe_that_expects_a_refusal_is_fine(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - uri: {url: "http://localhost:9200/", status_code: [200, -1]}
    """)


def test_a_polling_script_is_a_wait(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - shell: timeout 120 bash -c 'while ! nc -z localhost 9200; do sleep 1; done'
        - uri: url=http://localhost:9200/shop method=PUT
    """)


def test_a_reload_keeps_the_service_up(check):
    check.tasks("""
        - service: name=nginx state=reloaded
        - uri: url=http://localhost/
    """)


def test_a_wait_on_another_port_of_the_same_service_counts(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - wait_for: port=9300
        - uri: url=http://localhost:9200/shop method=PUT
    """)


def test_a_client_sent_elsewhere_by_its_environment_is_fine(check):
    check.tasks("""
        - service: name=vault state=restarted
        - command: vault status
          environment: {VAULT_ADDR: "https://vault.example.com:8200"}
    """)


def test_a_command_in_a_new_container_needs_no_service(check):
    check.tasks("""
        - community.docker.docker_container: {name: shop, image: shop, ports: ["8088:80"]}
        - command: docker exec shop mkdir /data
    """)


def test_a_start_and_a_call_under_opposite_conditions_never_meet(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
          when: ansible_os_family == 'Debian'
        - uri: url=http://localhost:9200/shop method=PUT
          when: ansible_os_family != 'Debian'
    """)


def test_a_call_with_a_rescue_is_a_warning(check):
    check.tasks("""
        - service: name=elasticsearch state=restarted
        - block:
            - uri: url=http://localhost:9200/shop method=PUT  <- warning
          rescue:
            - debug: msg=later
    """)


def test_an_unknown_program_in_a_container_of_an_unknown_module(check):
    check.tasks("""
        - house_container: name=redis action=restart_container
        - command: docker exec redis prepare-folders  <- warning
        - house_container: name=memcached action=restart_container
        - wait_for: port=22
        - command: docker exec memcached prepare-folders
    """)


RAN_BEFORE = "was not running before"


@table(
    "before start level",
    bare=("ping:", "service: name=grafana state=started", f'warning with "{RAN_BEFORE}"'),
    installed=("package: name=grafana", "service: name=grafana state=started", "error"),
    configured=(
        "copy: content=a dest=/etc/grafana.ini",
        "service: name=grafana state=started",
        "error",
    ),
    container=("ping:", "docker_container: name=grafana", "error"),
    restarted=("ping:", "service: name=grafana state=restarted", "error"),
    forking=(
        "copy: content=Type=forking dest=/etc/systemd/system/grafana.service",
        "systemd: name=grafana state=restarted daemon_reload=true",
        'warning with "returns before"',
    ),
)
def test_what_shows_that_the_service_is_not_ready(check):
    check.tasks("""
        - $before
        - $start
        - uri: url=http://localhost:3000/api  <- $level
    """)


@table(
    "client level",
    ignored=("uri: 'url=http://localhost:3000', ignore_errors: true", None),
    passed_over=("shell: 'curl http://localhost:3000 || true'", None),
    brief=("uri: 'url=http://localhost:3000 method=PUT', retries: 2", 'warning with "only 10 s"'),
    single=("uri: 'url=http://localhost:3000'", 'error without "retries for"'),
)
def test_how_a_client_takes_a_refusal(check):
    check.tasks("""
        - service: name=grafana state=restarted
        - {$client}  <- $level
    """)


@table(
    "before level",
    old_process_serves=("- ping:", None),
    new_port=("- copy: content='port 3000' dest=/etc/grafana/a.ini", 'warning with "old process"'),
    new_unit=(
        "- copy: content=User=a dest=/etc/systemd/system/grafana.service",
        'error without "old"',
    ),
    packaged_too=(
        [
            "- package: name=grafana",
            "- copy: content=User=a dest=/etc/systemd/system/grafana.service",
        ],
        'warning with "old process"',
    ),
)
def test_a_pending_restart_leaves_an_old_process_or_none(check):
    check.project("""
        - hosts: web
          become: true
          handlers:
            - {name: restart, systemd: name=grafana state=restarted daemon_reload=true}
          tasks:
            - import_tasks: before.yml
            - {copy: content=a dest=/etc/grafana.ini, notify: restart}
            - uri: url=http://localhost:3000/api  <- $level
        -- before.yml --
        $before
    """)
