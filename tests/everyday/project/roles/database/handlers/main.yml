---
- name: Restart postgresql
  ansible.builtin.service:
    name: postgresql
    state: restarted

- name: Reload postgresql
  ansible.builtin.service:
    name: postgresql
    state: reloaded
