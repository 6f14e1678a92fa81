---
- name: Restart checkout
  ansible.builtin.service:
    name: checkout
    state: restarted
