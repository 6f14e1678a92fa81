---
- name: Create admin accounts
  ansible.builtin.user:
    name: "{{ item.name }}"
    groups: "{{ item.groups | default(['adm']) }}"
    append: true
    shell: /bin/bash
  loop: "{{ common_admins }}"

- name: Create SSH directories
  ansible.builtin.file:
    path: "/home/{{ item.name }}/.ssh"
    state: directory
    owner: "{{ item.name }}"
    mode: "0700"
  loop: "{{ common_admins }}"

- name: Fetch public keys
  ansible.builtin.get_url:
    url: "{{ item.keys_url }}"
    dest: "/home/{{ item.name }}/.ssh/authorized_keys"
    owner: "{{ item.name }}"
    mode: "0600"
    force: true
  loop: "{{ common_admins }}"

- name: Give admins sudo
  ansible.builtin.copy:
    dest: /etc/sudoers.d/admins
    content: |
      {% for admin in common_admins %}
      {{ admin.name }} ALL=(ALL) NOPASSWD: ALL
      {% endfor %}
    mode: "0440"
    validate: /usr/sbin/visudo -cf %s

- name: Remove former admins
  ansible.builtin.user:
    name: "{{ item }}"
    state: absent
    remove: true
  loop: "{{ common_former_admins }}"
