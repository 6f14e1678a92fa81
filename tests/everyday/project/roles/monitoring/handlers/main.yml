---
- name: Restart prometheus
  ansible.builtin.service:
    name: prometheus
    state: restarted
