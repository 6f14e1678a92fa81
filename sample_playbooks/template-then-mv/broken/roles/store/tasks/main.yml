---
- name: Create the configuration folder
  become: true
  throttle: 1
  ansible.builtin.file:
    path: "{{ store_conf_dir }}"
    state: directory
    mode: "0755"

- name: Render the member settings
  ansible.builtin.template:
    src: store.conf.j2
    dest: /tmp/store.conf
    mode: "0644"

- name: Move the settings into place
  become: true
  ansible.builtin.command: mv /tmp/store.conf {{ store_conf }}
  changed_when: true
