---
- name: Write the billing settings
  ansible.builtin.template:
    src: billing.ini.j2
    dest: "{{ billing_conf_dir }}/billing.ini"
    mode: "0640"
