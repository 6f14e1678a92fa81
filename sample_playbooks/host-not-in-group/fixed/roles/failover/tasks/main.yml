---
- name: Create the configuration folder
  ansible.builtin.file:
    path: /etc/keepalived
    state: directory
    mode: "0755"

- name: Write the failover settings
  ansible.builtin.template:
    src: keepalived.conf.j2
    dest: /etc/keepalived/keepalived.conf
    mode: "0644"
