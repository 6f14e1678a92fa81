from rules.tables import table


def test_a_shell_job_in_a_role_counts(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - shell: reindex --all  <- warning
          async: 600
          poll: "0"
    """)


def test_polling_one_job_does_not_follow_another(check):
    check.tasks("""
        - command: reindex  <- warning
          async: 600
          poll: 0
          register: reindex
        - command: compact
          async: 600
          poll: 0
          register: compact
        - async_status: jid={{ compact.ansible_job_id }}
          register: job
          until: job.finished
          retries: 60
    """)


def test_cleaning_up_is_not_following(check):
    check.tasks("""
        - command: reindex  <- warning
          async: 600
          poll: 0
          register: reindex
        - async_status: jid={{ reindex.ansible_job_id }} mode=cleanup
    """)


def test_using_a_file_that_the_job_writes_is_an_error(check):
    check.tasks("""
        - shell: dump > /tmp/all.sql
          async: 600
          poll: 0
        - fetch: src=/tmp/all.sql dest=dumps  <- error
    """)


def test_accepted_beside_a_status_of_finished_work_is_only_tolerated(check):
    check.tasks("""
        - ansible.builtin.uri:
            url: https://api.example.com/exports
            method: POST
            status_code: [200, 202]
        - uri: url=https://api.example.com/exports method=POST status_code=202,409  <- warning
    """)


def test_a_pause_does_not_follow_an_accepted_request(check):
    check.tasks("""
        - uri: url=https://api.example.com/exports method=POST status_code=202  <- warning
        - pause: seconds=60
    """)


def test_async_that_polls_is_fine(check):
    check.tasks("""
        - command: reindex
          async: 600
        - command: compact
          async: 600
          poll: 5
    """)


def test_a_job_may_be_followed_in_a_later_play(check):
    check.project("""
        - hosts: web
          tasks:
            - command: reindex
              async: 600
              poll: 0
              register: reindex
        - hosts: web
          tasks:
            - ansible.builtin.async_status:
                jid: "{{ reindex['ansible_job_id'] }}"
              register: job
              until: job is finished
              retries: 60
    """)


def test_a_job_id_may_pass_through_a_fact_and_an_include(check):
    check.tasks("""
        - command: reindex
          async: 600
          poll: 0
          register: reindex
        - set_fact: jobs={{ [reindex.ansible_job_id] }}
        - include_tasks: follow.yml
          loop: "{{ jobs }}"
        -- follow.yml --
        - async_status: jid={{ item }}
          register: job
          until: job.finished
          retries: 60
    """)


def test_a_wait_for_the_output_follows_the_job(check):
    check.tasks("""
        - shell: dump > /tmp/all.sql
          async: 600
          poll: 0
        - wait_for: path=/tmp/all.sql search_regex=COMPLETE
        - fetch: src=/tmp/all.sql dest=dumps
    """)


def test_a_server_launched_in_the_background_is_followed_by_its_port(check):
    check.tasks("""
        - command: python3 -m http.server 8000
          async: 600
          poll: 0
        - wait_for: port=8000
    """)


def test_a_reboot_is_followed_by_a_local_wait(check):
    check.tasks("""
        - shell: sleep 2 && shutdown -r now
          async: 1
          poll: 0
        - local_action: wait_for host={{ inventory_hostname }} port=22 delay=20
    """)


def test_an_accepted_request_may_be_followed_by_a_command(check):
    check.tasks("""
        - uri: url=https://api.example.com/exports method=POST status_code=202
          register: export
        - command: exportctl status {{ export.json.id }}
          register: state
          until: "'done' in state.stdout"
          retries: 60
    """)


def test_a_handler_that_says_it_works_in_the_background(check):
    check.project("""
        - hosts: web
          tasks:
            - copy: content=on dest=/etc/lists.conf
              notify: [Refresh the lists in the background, Rebuild the index]
          handlers:
            - name: Refresh the lists in the background
              command: refresh-lists
              async: 1800
              poll: 0
            - name: Rebuild the index  <- warning
              command: rebuild-index
              async: 1800
              poll: 0
    """)


POLL = ["  register: seen", "  until: seen.finished", "  retries: 60"]
STATUS = "- async_status: jid={{ job.ansible_job_id }}"
LOOK = "- command: pgrep reindex"


@table(
    "then level",
    polled=([STATUS, *POLL], None),
    asked_once=(STATUS, "warning"),
    polled_until_it_starts=([STATUS, "  register: seen", "  until: seen.started"], "warning"),
    polled_until_both=([STATUS, "  register: s", "  until: s.started and s.finished"], None),
    polled_until_it_has_a_code=([STATUS, "  register: s", "  until: s.rc is defined"], None),
    polled_by_an_unknown_id=(["- async_status: jid=17.4", *POLL], None),
    lock_goes=("- wait_for: path=/run/reindex.lock state=absent", None),
    only_time_passes=("- wait_for: timeout=30", "warning"),
    process_seen_once=(LOOK, "warning"),
    process_polled=([LOOK, "  register: seen", "  until: seen.rc == 1"], None),
    process_watched=("- shell: while pgrep reindex; do sleep 5; done", None),
    only_a_sleep=("- command: sleep 5", "warning"),
)
def test_what_follows_a_job_to_its_end(check):
    check.tasks("""
        - {command: reindex, async: 600, poll: 0, register: job}  <- $level
        $then
    """)


def test_a_poll_is_not_for_a_job_that_registers_nothing(check):
    check.tasks("""
        - {command: reindex, async: 600, poll: 0}  <- warning
        - {async_status: jid=17.4, register: seen, until: seen.finished}
    """)


@table("jobs level", all=("job.results", None), only_the_first=("job.results[:1]", "warning"))
def test_each_job_of_a_loop_needs_its_poll(check):
    check.tasks("""
        - {command: "reindex {{ item }}", loop: [a, b], async: 9, poll: 0, register: job}  <- $level
        - async_status: jid={{ item.ansible_job_id }}
          loop: "{{ $jobs }}"
          register: seen
          until: seen.finished
    """)


def test_a_file_that_includes_itself_polls(check):
    check.tasks("""
        - {command: reindex, async: 600, poll: 0, register: job}
        - include_tasks: follow.yml
        -- follow.yml --
        - {async_status: "jid={{ job.ansible_job_id }}", register: seen}
        - {include_tasks: follow.yml, when: not seen.finished}
    """)


def test_a_wait_brings_no_failure_to_a_rescue(check):
    check.tasks("""
        - block:
            - {command: reindex, async: 600, poll: 0}  <- warning
            - wait_for: port=8000
          rescue:
            - debug: msg=failed
    """)


@table("wait level", port=("port=8000", "warning"), file=("path=/run/reindexed", None))
def test_a_wait_of_a_later_play_counts_only_for_a_file(check):
    check.project("""
        - hosts: web
          tasks:
            - {command: reindex, async: 600, poll: 0}  <- $level
        - hosts: web
          tasks:
            - wait_for: $wait
    """)


@table(
    "job path level",
    the_stream_itself=("dump > /tmp/all.sql", "/tmp/all.sql", "error"),
    another_file=("dump > /tmp/all.sql", "/tmp/done", None),
    one_of_two_streams=("dump > /tmp/all.sql; date > /tmp/done", "/tmp/all.sql", None),
    stream_and_a_copy=("cp /etc/a /tmp/a; dump > /tmp/all.sql", "/tmp/all.sql", None),
    stream_and_a_folder=("mkdir -p /tmp/a; dump > /tmp/all.sql", "/tmp/all.sql", "error"),
    no_stream=("mv /etc/a /tmp/all.sql", "/tmp/all.sql", None),
)
def test_a_streamed_file_is_there_before_the_job_ends(check):
    check.tasks("""
        - {shell: "$job", async: 600, poll: 0}
        - wait_for: path=$path
        - fetch: src=/tmp/all.sql dest=dumps  <- $level
    """)


@table(
    "name use level",
    plain=("all.sql", "slurp: src=/tmp/all.sql", "error"),
    log=("all.log", "slurp: src=/tmp/all.log", None),
    ignored=("all.sql", "slurp: src=/tmp/all.sql, ignore_errors: true", None),
    passed_over=("all.sql", "shell: cat /tmp/all.sql || true", None),
)
def test_which_reads_use_the_output_too_early(check):
    check.tasks("""
        - {shell: dump > /tmp/$name, async: 600, poll: 0, register: job}
        - {$use}  <- $level
        - {async_status: "jid={{ job.ansible_job_id }}", register: seen, until: seen.finished}
    """)


def test_a_read_before_the_job_or_in_other_runs_is_no_use(check):
    check.tasks("""
        - slurp: src=/tmp/all.sql
        - {shell: dump > /tmp/all.sql, async: 600, poll: 0, when: ansible_os_family == 'Debian'}
        - {slurp: src=/tmp/all.sql, when: ansible_os_family == 'RedHat'}
        - wait_for: path=/tmp/done
    """)


def test_a_clone_is_output_too(check):
    check.tasks("""
        - {command: git clone https://example.org/shop /srv/shop, async: 600, poll: 0}
        - slurp: src=/srv/shop/VERSION  <- error
    """)


def test_a_task_that_only_says_background_is_not_excused(check):
    check.tasks("""
        - {name: Reindex in the background, command: reindex, async: 600, poll: 0}  <- warning
    """)


def test_the_same_path_on_another_machine_is_another_file(check):
    check.tasks("""
        - {copy: content=a dest=/tmp/all.sql, delegate_to: lb1, run_once: true}
        - {shell: dump > /tmp/all.sql, async: 600, poll: 0}
        - {slurp: src=/tmp/all.sql, delegate_to: lb1}
        - wait_for: path=/tmp/done
    """)
