from rules.tables import table


def test_an_ignored_start_counts(check):
    check.tasks("""
        - ansible.builtin.systemd: name=shop state=started  <- warning
          ignore_errors: true
    """)


def test_an_ignored_install_counts(check):
    check.tasks("""
        - apt: name=nginx  <- warning
          ignore_errors: yes
        - template: src=a.j2 dest=/etc/nginx/nginx.conf
        -- templates/a.j2 --
    """)


def test_a_download_that_cannot_fail_counts(check):
    check.tasks("""
        - get_url: url=https://example.com/a.tgz dest=/tmp/a.tgz  <- warning
          failed_when: false
        - unarchive: src=/tmp/a.tgz dest=/opt remote_src=yes
    """)


def test_ignore_errors_of_a_play_is_inherited(check):
    check.project("""
        - hosts: web
          ignore_errors: true
          tasks:
            - service: name=shop state=started  <- warning
    """)


def test_ignore_errors_passes_through_an_import(check):
    check.tasks("""
        - import_tasks: start.yml
          ignore_errors: true
        -- start.yml --
        - service: name=shop state=started  <- warning
    """)


def test_printing_the_result_is_no_test(check):
    check.tasks("""
        - service: name=shop state=started  <- warning
          register: start
          ignore_errors: true
        - debug: var=start
    """)


def test_a_test_for_change_is_no_test_for_failure(check):
    check.tasks("""
        - get_url: url=https://example.com/a.tgz dest=/tmp/a.tgz  <- warning
          register: download
          ignore_errors: true
        - unarchive: src=/tmp/a.tgz dest=/opt remote_src=yes
          when: download is changed
    """)


def test_failed_when_false_defeats_a_test_for_failure(check):
    check.tasks("""
        - wait_for: port=8080  <- warning
          register: up
          failed_when: false
        - fail: msg=down
          when: up is failed
    """)


def test_ignored_exhausted_retries_count(check):
    check.tasks("""
        - uri: url=http://localhost:8080/health  <- warning
          register: up
          until: up.status == 200
          retries: 30
          ignore_errors: true
    """)


def test_ignore_errors_does_not_pass_through_an_include(check):
    check.tasks("""
        - include_tasks: start.yml
          ignore_errors: true
        -- start.yml --
        - service: name=shop state=started
    """)


def test_a_task_may_opt_out_of_its_block(check):
    check.tasks("""
        - ignore_errors: true
          block:
            - service: name=shop state=started
              ignore_errors: false
    """)


def test_clean_ups_are_fine(check):
    check.tasks("""
        - ignore_errors: true
          block:
            - file: path=/tmp/a state=absent
            - apt: name=apache2 state=absent
            - shell: docker rm -f old; rm -rf /tmp/old
            - systemd: name=old state=stopped enabled=no
    """)


def test_a_tested_return_code_counts(check):
    check.tasks("""
        - command: systemctl start shop
          register: start
          failed_when: false
        - assert: {that: start.rc == 0}
    """)


def test_a_fallback_on_failure_counts(check):
    check.tasks("""
        - apt: name=shop-ng
          register: modern
          ignore_errors: true
        - apt: name=shop
          when: modern is not succeeded
    """)


def test_a_test_through_a_fact_counts(check):
    check.tasks("""
        - wait_for: port=8080
          register: up
          ignore_errors: true
        - set_fact: healthy={{ not up.failed }}
    """)


def test_a_test_of_looped_results_counts(check):
    check.tasks("""
        - service: name={{ item }} state=started
          loop: [shop, mill]
          register: starts
          ignore_errors: true
        - fail: msg=down
          when: starts.results | selectattr('failed') | list | length > 0
    """)


def test_a_selective_failed_when_is_no_mask(check):
    check.tasks("""
        - service: name=shop state=started
          register: start
          failed_when: start is failed and 'Could not find' not in start.msg
    """)


def test_logs_gathered_in_a_rescue_are_fine(check):
    check.tasks("""
        - block:
            - service: name=shop state=started
          rescue:
            - shell: journalctl -u shop > /tmp/shop.log
              ignore_errors: true
            - fetch: src=/tmp/shop.log dest=logs
              ignore_errors: true
            - fail: msg=down
    """)


def test_backups_and_kept_output_are_fine(check):
    check.tasks("""
        - copy: src=/etc/shop.crt dest=/etc/shop.crt.old remote_src=true
          ignore_errors: true
        - shell: shopctl report > /var/tmp/report
          failed_when: false
    """)


def test_output_that_a_later_step_reads_counts(check):
    check.tasks("""
        - shell: shopctl export > /var/tmp/orders  <- warning
          failed_when: false
        - slurp: src=/var/tmp/orders
    """)


def test_output_that_is_only_collected_if_it_is_there(check):
    check.tasks("""
        - shell: dmesg > /tmp/kernel.txt
          failed_when: false
        - fetch: src=/tmp/kernel.txt dest=reports/
          failed_when: false
    """)


@table(
    "task level",
    wait=("wait_for: port=80", "warning"),
    reboot=("reboot: {}", None),
    guessed_wait=("command: /opt/wait-for-shop.sh", None),
    polled_request=("uri: 'url=http://localhost:81', retries: 5", "warning"),
    single_request=("uri: 'url=http://localhost:81'", None),
    retried_client=("command: psql -c vacuum, retries: 5", None),
    making_command=("command: shopctl create", "warning"),
    making_command_raw=("raw: shopctl create", None),
    other_command=("command: shopctl list", None),
    copy=("copy: content=a dest=/etc/a", "warning"),
    spare_copy=("copy: content=a dest=/etc/a.bak", None),
    copy_that_never_changes=("copy: content=a dest=/etc/a, changed_when: false", "warning"),
    copy_by_shell=("command: cp /etc/b /etc/a", "warning"),
    probe_by_shell=("command: cp /etc/b /etc/a, changed_when: false", None),
    optional_copy=("shell: cp /etc/b /etc/a || true", None),
    fetch=("fetch: src=/etc/a dest=/tmp/a flat=true", None),
    unknown_module=("shop_settings: dest=/etc/a src=b", None),
    clone=("git: 'repo=https://example.org/a dest=/srv/a'", "warning"),
    edit=("lineinfile: path=/etc/a line=b", None),
    edit_that_creates=("lineinfile: path=/etc/a line=b create=true", "warning"),
    folder=("file: path=/etc/a state=directory", None),
    redirected_download=("shell: 'curl https://example.org/a > /etc/a'", "warning"),
    redirected_copy=("shell: cat /etc/b > /etc/a", "warning"),
    output_of_a_script=("shell: /opt/report.sh > /etc/a", None),
)
def test_which_ignored_work_is_relied_on(check):
    check.tasks("""
        - {$task, ignore_errors: true}  <- $level
    """)


ASKS = "command: shopctl show, register: shown, failed_when: shown.rc != 0"


@table(
    "then level",
    checked=(ASKS, None),
    check_ignored=(f"{ASKS}, ignore_errors: true", "warning"),
    not_judged=("command: shopctl show", "warning"),
    other_program=(ASKS.replace("shopctl", "millctl"), "warning"),
    no_program=("ping: {}, failed_when: 1 == ansible_processor_count", "warning"),
    file_read=(ASKS.replace("shopctl show", "cat /etc/a"), "warning"),
)
def test_the_next_task_may_check_what_was_made(check):
    check.tasks("""
        - {command: shopctl create, ignore_errors: true}  <- $level
        - {$then}
    """)


@table(
    "name reader level",
    overwritten=("outcome", "outcome", "warning"),
    another_result=("other", "other", None),
    never_tested=("outcome", "ansible_facts", None),
)
def test_an_edit_counts_when_a_test_was_meant_for_it(check):
    check.tasks("""
        - {lineinfile: path=/etc/a line=b, ignore_errors: true, register: outcome}  <- $level
        - {command: shopctl list, ignore_errors: true, register: $name}
        - {debug: msg=failed, when: $reader is failed}
    """)


@table(
    "kind name level",
    notify=("notify", "shop", 'warning with "Type=notify"'),
    simple=("simple", "shop", 'warning without "Type=notify"'),
    another_service=("notify", "mill", 'warning without "Type=notify"'),
)
def test_a_notify_unit_is_named_for_its_own_start_only(check):
    check.tasks("""
        - copy: {content: "[Service]\\nType=$kind\\n", dest: /etc/systemd/system/shop.service}
        - systemd: name=shop state=started daemon_reload=true
        - {systemd: name=$name state=restarted, ignore_errors: true}  <- $level
    """)
