---
- name: Create the service account
  ansible.builtin.user:
    name: "{{ billing_user }}"
    system: true

- name: Create the configuration folder
  ansible.builtin.file:
    path: "{{ billing_conf_dir }}"
    state: directory
    mode: "0755"
