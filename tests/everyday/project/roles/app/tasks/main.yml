---
- name: Install runtime packages
  ansible.builtin.apt:
    name: [python3-venv, python3-packaging, python3-setuptools, libpq5]
    state: present

- name: Create the service account
  ansible.builtin.user:
    name: "{{ app_user }}"
    system: true
    home: /var/lib/orderdesk
    shell: /usr/sbin/nologin

- name: Create directories
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    owner: "{{ item.owner | default('root') }}"
    group: "{{ app_user }}"
    mode: "0750"
  loop:
    - path: "{{ app_root }}"
    - path: "{{ app_config_dir }}"
    - path: "{{ app_log_dir }}"
      owner: "{{ app_user }}"

- name: Write configuration
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: "{{ app_config_dir }}/{{ item }}"
    group: "{{ app_user }}"
    mode: "0640"
  loop:
    - config.toml
    - logging.ini
  diff: false
  notify: Restart orderdesk

- name: Install the service unit
  ansible.builtin.template:
    src: orderdesk.service.j2
    dest: /etc/systemd/system/orderdesk.service
    mode: "0644"
  notify: Restart orderdesk

- name: Install the release
  ansible.builtin.import_tasks: release.yml

- name: Start the service
  ansible.builtin.systemd_service:
    name: orderdesk
    state: started
    enabled: true
    daemon_reload: true
