---
- name: Create the build folder
  ansible.builtin.file:
    path: ~/builds
    state: directory
    mode: "0755"
