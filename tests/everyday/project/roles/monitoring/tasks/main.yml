---
- name: Install Prometheus
  ansible.builtin.apt:
    name: prometheus
    state: present

- name: Set the retention time
  ansible.builtin.lineinfile:
    path: /etc/default/prometheus
    regexp: '^ARGS='
    line: 'ARGS="--storage.tsdb.retention.time={{ monitoring_retention }}"'
  notify: Restart prometheus

- name: Write targets, alerts and settings
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: "/etc/prometheus/{{ item }}"
    mode: "0644"
  loop:
    - nodes.json
    - alerts.yml
    - prometheus.yml
  notify: Restart prometheus

- name: Check the configuration
  ansible.builtin.command: promtool check config /etc/prometheus/prometheus.yml
  changed_when: false

- name: Start Prometheus
  ansible.builtin.service:
    name: prometheus
    state: started
    enabled: true
