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


def test_accepted_among_several_statuses_counts(check):
    check.tasks("""
        - ansible.builtin.uri:  <- warning
            url: https://api.example.com/exports
            method: POST
            status_code: [200, 202]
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
