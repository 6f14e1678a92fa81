---
- name: Reload ssh
  ansible.builtin.service:
    name: ssh
    state: reloaded

- name: Restart node exporter
  ansible.builtin.service:
    name: prometheus-node-exporter
    state: restarted
