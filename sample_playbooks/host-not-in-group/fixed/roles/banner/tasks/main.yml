---
- name: Set the login banner
  ansible.builtin.copy:
    content: "{{ inventory_hostname }} is managed by Ansible\n"
    dest: /etc/motd
    mode: "0644"
