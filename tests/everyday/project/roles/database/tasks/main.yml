---
- name: Install PostgreSQL
  ansible.builtin.apt:
    name:
      - "postgresql-{{ database_version }}"
      - cron
    state: present

- name: Write server settings
  ansible.builtin.template:
    src: local.conf.j2
    dest: "{{ database_conf_dir }}/conf.d/local.conf"
    owner: postgres
    mode: "0644"
  notify: Restart postgresql

- name: Let the application servers connect
  ansible.builtin.blockinfile:
    path: "{{ database_conf_dir }}/pg_hba.conf"
    block: |
      {% for host in groups['appservers'] %}
      host {{ db_name }} {{ db_user }} {{ hostvars[host]['private_ip'] }}/32 scram-sha-256
      {% endfor %}
  notify: Reload postgresql

- name: Start PostgreSQL
  ansible.builtin.service:
    name: postgresql
    state: started
    enabled: true

- name: Apply settings before connecting
  ansible.builtin.meta: flush_handlers

- name: Set up the application database
  become: true
  become_user: postgres
  environment:
    PGPORT: "{{ db_port }}"
  block:
    - name: Look for the database user
      ansible.builtin.command: psql -tAc "SELECT 1 FROM pg_roles WHERE rolname = '{{ db_user }}'"
      register: database_user_query
      changed_when: false
      check_mode: false

    - name: Create the database user
      ansible.builtin.command:
        cmd: psql -v ON_ERROR_STOP=1
        stdin: "CREATE ROLE {{ db_user }} LOGIN PASSWORD '{{ db_password }}';"
      when: database_user_query.stdout != '1'
      changed_when: true
      no_log: true

    - name: List databases
      ansible.builtin.shell:
        cmd: set -o pipefail && psql -lAt | cut -d '|' -f 1
        executable: /bin/bash
      register: database_list
      changed_when: false
      check_mode: false

    - name: Create the database
      ansible.builtin.command: createdb --owner {{ db_user }} {{ db_name }}
      when: db_name not in database_list.stdout_lines
      changed_when: true

- name: Create the backup directory
  ansible.builtin.file:
    path: "{{ database_backup_dir }}"
    state: directory
    owner: postgres
    mode: "0750"

- name: Install the backup script
  ansible.builtin.template:
    src: pg-backup.sh.j2
    dest: /usr/local/bin/pg-backup
    mode: "0755"

- name: Schedule nightly backups
  ansible.builtin.cron:
    name: pg-backup
    user: postgres
    hour: "2"
    minute: "15"
    job: /usr/local/bin/pg-backup
