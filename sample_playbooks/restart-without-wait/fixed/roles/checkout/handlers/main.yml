---
- name: Restart checkout
  ansible.builtin.service:
    name: checkout
    state: restarted

- name: Wait for checkout
  ansible.builtin.wait_for:
    port: "{{ checkout_port }}"
    timeout: 120
  listen: Restart checkout
