import pytest
from scratch_projects import restarting_play, rules_found, write_files


def test_systemctl_in_a_command_counts(check):
    check.tasks("""
        - command: systemctl restart shop-api.service  <- warning
    """)


def test_the_service_command_counts(check):
    check.tasks("""
        - shell: sudo service nginx restart  <- warning
    """)


def test_docker_restart_counts(check):
    check.tasks("""
        - command: docker restart shop-api  <- warning
    """)


def test_a_compose_restart_counts(check):
    check.tasks("""
        - community.docker.docker_compose_v2:  <- warning
            project_src: /srv/shop-api
            state: restarted
    """)


def test_supervisor_counts(check):
    check.tasks("""
        - community.general.supervisorctl: name=shop-api state=restarted  <- warning
    """)


def test_a_state_from_a_variable_counts(check):
    check.tasks("""
        - ansible.builtin.systemd_service:  <- warning
            name: shop-api
            state: "{{ wanted }}"
          vars: {wanted: restarted}
    """)


def test_a_role_gives_one_finding(check):
    check.project("""
        - hosts: web
          roles: [shop]
        - hosts: db
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - service: name=shop-api state=restarted  <- warning
        - service: name=shop-admin state=restarted
    """)


def test_a_sleep_is_no_wait(check):
    check.tasks("""
        - service: name=shop-api state=restarted  <- warning
        - wait_for: timeout=30
        - command: sleep 10
    """)


def test_a_wait_before_the_flush_is_too_early(check):
    check.project("""
        - hosts: web
          tasks:
            - copy: content=x dest=/etc/shop.conf
              notify: restart
            - wait_for: port=8080
          handlers:
            - name: restart
              service: name=shop-api state=restarted  <- warning
    """)


def test_a_rolling_play_with_percentages_is_an_error(check):
    check.project("""
        - hosts: app
          serial: [1, 50%]
          tasks:
            - service: name=shop-api state=restarted  <- error
    """)


def test_a_wait_in_the_next_play_is_too_late_for_a_rolling_play(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=shop-api state=restarted  <- error
        - hosts: web
          tasks:
            - wait_for: port=8080
    """)


def test_a_rolling_play_is_an_error_with_no_inventory(check):
    check.project(
        """
        - hosts: web
          serial: 1
          tasks:
            - service: name=shop-api state=restarted  <- error
    """,
        inventory=False,
    )


def test_serial_zero_is_not_rolling(check):
    check.project("""
        - hosts: web
          serial: "{{ batch | default(0) }}"
          tasks:
            - service: name=shop-api state=restarted  <- warning
    """)


def test_a_single_batch_is_not_rolling(check):
    check.project("""
        - hosts: web
          serial: 100%
          tasks:
            - service: name=shop-api state=restarted  <- warning
    """)


def test_a_notify_unit_that_may_not_be_deployed_is_no_wait(check):
    check.tasks("""
        - copy: src=shop-api.service dest=/etc/systemd/system/
          when: ansible_distribution == 'Debian'
        - systemd: name=shop-api state=restarted daemon_reload=yes  <- warning
        -- files/shop-api.service --
        [Service]
        Type=notify
    """)


def test_a_wait_for_another_known_service_does_not_count(check):
    check.tasks("""
        - service: name=nginx state=restarted  <- warning
        - wait_for: port=5432 host=db1
    """)


def test_post_tasks_wait_for_the_handlers_of_roles(check):
    check.project("""
        - hosts: web
          serial: 1
          roles: [shop]
          post_tasks:
            - local_action: wait_for host={{ inventory_hostname }} port=8080
        -- roles/shop/tasks/main.yml --
        - copy: content=x dest=/etc/shop.conf
          notify: restart
        -- roles/shop/handlers/main.yml --
        - name: restart
          service: name=shop-api state=restarted
    """)


def test_the_next_play_may_wait_for_a_play_that_is_not_rolling(check):
    check.project("""
        - hosts: web
          tasks:
            - service: name=shop-api state=restarted
        - hosts: web
          tasks:
            - wait_for: port=8080
    """)


def test_a_wait_inside_a_container_counts(check):
    check.project("""
        - hosts: db
          serial: 1
          tasks:
            - command: docker restart rabbitmq
            - command: docker exec rabbitmq rabbitmqctl wait /var/lib/rabbitmq/pid
    """)


def test_a_polled_command_counts(check):
    check.project("""
        - hosts: db
          serial: 1
          tasks:
            - service: name=shop-api state=restarted
            - command: /opt/shop/bin/healthcheck
              register: health
              until: health.rc == 0
              retries: 30
    """)


def test_a_shell_loop_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - shell: |
                systemctl restart shop-api
                until curl -sf http://localhost:8080/health; do sleep 1; done
    """)


def test_a_socket_or_a_log_line_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=shop-api state=restarted
            - wait_for: path=/run/shop/shop.sock
            - service: name=mill-api state=restarted
            - wait_for: path=/var/log/mill.log search_regex=Started
    """)


def test_a_polled_container_health_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - community.docker.docker_container: name=shop image=shop restart=true ports=80:80
            - community.docker.docker_container_info: name=shop
              register: info
              until: info.container.State.Health.Status == 'healthy'
              retries: 30
    """)


def test_a_container_started_as_healthy_waits_itself(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - community.docker.docker_container:
                {name: shop, image: shop, restart: true, state: healthy, ports: ["80:80"]}
    """)


def test_a_wait_under_the_same_condition_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - copy: content=x dest=/etc/shop.conf
              register: settings
            - service: name=shop-api state=restarted
              when: settings is changed
            - wait_for: port=8080
              when: settings.changed
    """)


def test_a_wait_outside_check_mode_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=shop-api state=restarted
            - wait_for: port=8080
              when: not ansible_check_mode
    """)


def test_restarts_in_a_loop_may_be_awaited_in_a_loop(check):
    check.project("""
        - hosts: web
          serial: 1
          vars:
            services: {shop-api: 8080, mill-api: 8081}
          tasks:
            - service: name={{ item.key }} state=restarted
              with_dict: "{{ services }}"
            - wait_for: port={{ item.value }}
              with_dict: "{{ services }}"
    """)


def test_a_drop_in_with_type_notify_is_a_wait(check):
    check.tasks("""
        - copy:
            dest: /etc/systemd/system/shop-api.service.d/ready.conf
            content: |
              [Service]
              Type=notify
        - systemd: name=shop-api.service state=restarted daemon_reload=yes
    """)


def test_system_daemons_have_no_clients_to_wait_for(check):
    check.tasks("""
        - service: name={{ item }} state=restarted
          loop: [chronyd, auditd, systemd-journald, fail2ban, crond, filebeat, ntp, firewalld]
    """)


def test_packaged_units_that_block_are_their_own_wait(check):
    check.tasks("""
        - service: name={{ item }} state=restarted
          loop: [docker, mariadb, sshd]
    """)


def test_a_handler_notified_by_an_unchanging_task_never_runs(check):
    check.project("""
        - hosts: web
          tasks:
            - command: /bin/true
              changed_when: false
              notify: restart
          handlers:
            - name: restart
              service: name=shop-api state=restarted
    """)


def test_a_wait_that_comes_too_early_shows_that_the_service_has_clients(check):
    check.project("""
        - hosts: web
          tasks:
            - copy: content=x dest=/etc/checkout.conf
              notify: [restart, wait]
          handlers:
            - name: wait
              wait_for: port=8080
            - name: restart
              service: name=checkout state=restarted  <- warning
    """)


def test_a_health_check_without_retries_is_no_wait(check):
    check.tasks("""
        - service: name=shop-api state=restarted  <- warning
        - uri: url=http://localhost:8080/health
    """)


def test_a_wait_in_an_included_role_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=shop-api state=restarted
            - include_role: name=health
        -- roles/health/tasks/main.yml --
        - ansible.builtin.uri: url=http://localhost:8080/health
          register: health
          until: health.status == 200
    """)


def test_a_wait_on_the_balancer_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=shop-api state=restarted
            - community.general.haproxy: host={{ inventory_hostname }} state=enabled wait=yes
              delegate_to: lb1
    """)


def test_kubectl_wait_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=kube-apiserver state=restarted
            - command: kubectl wait --for=condition=Ready node/{{ inventory_hostname }}
              delegate_to: localhost
    """)


def test_a_wait_on_any_port_of_a_known_service_counts(check):
    check.project("""
        - hosts: db
          serial: 1
          tasks:
            - service: name=elasticsearch state=restarted
            - wait_for: port=9300
    """)


def test_a_wait_script_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=shop-api state=restarted
            - command: /usr/local/bin/wait-for-it.sh localhost:8080 -t 60
    """)


def test_a_unit_that_waits_after_its_start_counts(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - copy:
                dest: /etc/systemd/system/shop-api.service
                content: |
                  [Service]
                  ExecStart=/bin/shop
                  ExecStartPost=/bin/sh -c 'until curl -sf localhost:8080; do sleep 1; done'
            - systemd: name=shop-api state=restarted daemon_reload=yes
    """)


def test_a_wait_on_other_hosts_does_not_count(check):
    check.project("""
        - hosts: app
          tasks:
            - service: name=shop-api state=restarted  <- warning
            - wait_for: port=8080
              when: "'db' in group_names"
    """)


def test_no_block_defeats_a_notify_unit(check):
    check.tasks(r"""
        - copy:
            dest: /etc/systemd/system/shop-api.service
            content: "[Service]\nType=notify\n"
        - systemd: name=shop-api state=restarted daemon_reload=yes no_block=yes  <- warning
    """)


def test_a_wait_for_the_connection_is_no_wait_for_a_service(check):
    check.tasks("""
        - service: name=shop-api state=restarted  <- warning
        - wait_for_connection:
    """)


def test_a_stop_and_a_start_are_a_restart(check):
    check.tasks("""
        - shell: cd /opt/shop/bin && ./stop.sh; ./start.sh  <- warning
    """)


def test_a_start_alone_is_none(check):
    check.tasks("""
        - service: name=old-shop state=stopped
        - service: name=shop state=started
        - command: /opt/mill/bin/start.sh
    """)


def test_a_script_of_the_project_is_read(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - script: release.sh  <- error
        -- files/release.sh --
        #!/bin/sh
        systemctl restart shop
        sleep 5
    """)


def test_the_settings_may_say_that_a_service_has_no_clients(tmp_path):
    files = {"site.yml": restarting_play().replace("nginx", "sweeper")}
    assert rules_found(write_files(tmp_path, files)) == ["restart-without-wait"]
    write_files(tmp_path, {".lintrules.toml": "[services.sweeper]\nhas_clients = false\n"})
    assert rules_found(tmp_path) == []


def test_a_later_step_that_may_be_the_wait_keeps_it_a_warning(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=shop-api state=restarted  <- warning
            - name: Check its health
              command: /opt/shop/bin/probe
    """)


def test_one_of_many_unknown_services_of_a_rolling_play_is_a_warning(check):
    check.project("""
        - hosts: web
          serial: 1
          tasks:
            - service: name=one state=restarted  <- warning
            - service: name=two state=restarted
            - service: name=three state=restarted
    """)


@pytest.mark.parametrize(
    ("then", "verdict"),
    [("until nc -z localhost 8080; do sleep 1; done", ""), ("sleep 5", "<- warning")],
)
def test_a_deployed_script_is_read_though_its_folder_is_not_known(check, then, verdict):
    check.tasks(f"""
        - copy:
            dest: "{{{{ scratch }}}}/restart_shop.sh"
            content: |
              systemctl restart shop
              {then}
        - command: bash {{{{ scratch_of_peer }}}}/restart_shop.sh  {verdict}
    """)


def test_the_warning_stands_at_the_service_that_shows_clients(check):
    check.tasks("""
        - service: name=shop-applier state=restarted
        - service: name=shop-api state=restarted  <- warning
    """)


def test_a_restart_in_a_rescue_needs_no_wait(check):
    check.tasks("""
        - block: [command: upgrade]
          rescue: [service: name=grafana state=restarted]
    """)


def test_each_role_and_each_play_has_its_own_finding(check):
    check.project("""
        - hosts: web
          roles: [shop, mill]
          tasks:
            - service: name=grafana state=restarted  <- warning
        - hosts: db
          tasks:
            - service: name=vault state=restarted  <- warning
        -- roles/shop/tasks/main.yml --
        - service: name=shop state=restarted  <- warning
        -- roles/mill/tasks/main.yml --
        - service: name=mill state=restarted  <- warning
    """)
