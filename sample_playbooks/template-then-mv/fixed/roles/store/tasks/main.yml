---
- name: Create the configuration folder
  become: true
  throttle: 1
  ansible.builtin.file:
    path: "{{ store_conf_dir }}"
    state: directory
    mode: "0755"

- name: Render the member settings
  become: true
  ansible.builtin.template:
    src: store.conf.j2
    dest: "{{ store_conf }}"
    mode: "0644"
