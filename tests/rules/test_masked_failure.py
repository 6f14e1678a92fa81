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
