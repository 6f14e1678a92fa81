from rules.tables import table


def test_a_restart_straight_after_the_unit_counts(check):
    check.tasks("""
        - copy: content=x dest=/etc/systemd/system/shop.service
        - ansible.builtin.systemd_service: name=shop state=restarted  <- warning
    """)


def test_an_edited_packaged_unit_counts(check):
    check.tasks("""
        - lineinfile: path=/lib/systemd/system/shop.service line=Nice=1
        - command: systemctl restart shop  <- warning
    """)


def test_a_drop_in_counts(check):
    check.tasks("""
        - community.general.ini_file:
            path=/etc/systemd/system/shop.service.d/a.conf section=Service option=Nice value=1
        - service: name=shop.service state=restarted  <- warning
    """)


def test_a_reload_before_the_write_does_not_count(check):
    check.tasks("""
        - systemd: daemon_reload=yes
        - copy: content=x dest=/etc/systemd/system/shop.service
        - service: name=shop state=restarted  <- warning
    """)


def test_a_pending_reload_handler_is_too_late_for_a_task(check):
    check.project("""
        - hosts: web
          tasks:
            - copy: content=x dest=/etc/systemd/system/shop.service
              notify: reload
            - service: name=shop state=restarted  <- warning
          handlers:
            - name: reload
              systemd: daemon_reload=yes
    """)


def test_an_instance_of_a_template_unit_counts(check):
    check.tasks("""
        - copy: content=x dest=/etc/systemd/system/shop@.service
        - service: name=shop@1 state=restarted  <- warning
    """)


def test_a_reload_in_the_same_command_counts(check):
    check.tasks("""
        - copy: content=x dest=/etc/systemd/system/shop.service
        - shell: sudo systemctl daemon-reload && sudo systemctl restart shop
    """)


def test_a_reload_when_the_unit_changed_counts(check):
    check.tasks("""
        - copy: content=x dest=/etc/systemd/system/shop.service
          register: unit
        - systemd: daemon-reload=yes
          when: unit.changed
        - service: name=shop state=restarted
    """)


def test_a_reexec_counts(check):
    check.tasks("""
        - copy: content=x dest=/etc/systemd/system/shop.service
        - systemd: daemon_reexec=yes
        - service: name=shop state=restarted
    """)


def test_a_reload_by_another_service_task_counts(check):
    check.tasks("""
        - copy: content=x dest=/etc/systemd/system/shop.service
        - systemd: name=mill state=started daemon_reload=true
        - service: name=shop state=restarted
    """)


def test_a_reload_on_systemd_hosts_counts(check):
    check.tasks("""
        - copy: content=x dest=/etc/systemd/system/shop.service
        - command: systemctl daemon-reload
          when: ansible_service_mgr == 'systemd'
        - service: name=shop state=restarted
    """)


def test_an_environment_file_or_another_unit_needs_no_reload(check):
    check.tasks("""
        - copy: content=x dest=/etc/default/shop
        - copy: content=x dest=/etc/systemd/system/mill.service
        - copy: content=x dest=/etc/systemd/journald.conf
        - service: name={{ item }} state=restarted
          loop: [shop, systemd-journald]
    """)


def test_a_unit_on_other_hosts_needs_no_reload_here(check):
    check.project("""
        - hosts: db
          tasks:
            - copy: content=x dest=/etc/systemd/system/shop.service
        - hosts: web
          tasks:
            - service: name=shop state=restarted
    """)


@table(
    "before between level",
    package_between=("ping:", "package: name=mill", None),
    package_before=("package: name=mill", "ping:", "warning"),
    package_on_another_host=(
        "ping:",
        "{package: name=mill, when: inventory_hostname == 'web2'}",
        "warning",
    ),
    reload_on_another_host=(
        "ping:",
        "{systemd: daemon_reload=true, when: inventory_hostname == 'web2'}",
        "warning",
    ),
)
def test_only_a_later_reload_on_the_same_host_counts(check):
    check.tasks("""
        - $before
        - copy: content=[Service] dest=/etc/systemd/system/shop.service
        - $between
        - service: name=shop state=restarted  <- $level
    """)


def test_a_container_has_no_use_for_the_unit_of_its_name(check):
    check.tasks("""
        - copy: content=[Service] dest=/etc/systemd/system/shop.service
        - command: docker restart shop
    """)


def test_a_start_counts_when_its_reload_comes_too_late(check):
    check.project("""
        - hosts: web
          become: true
          handlers: [{name: reload, systemd: daemon_reload=true}]
          tasks:
            - {copy: "content=[Service] dest=/etc/systemd/system/shop.service", notify: reload}
            - service: name=shop state=started  <- note with "too late"
    """)
