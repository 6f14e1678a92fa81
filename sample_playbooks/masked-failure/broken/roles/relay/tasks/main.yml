---
- name: Write the relay settings
  ansible.builtin.template:
    src: relay.conf.j2
    dest: /etc/mail-relay.conf
    mode: "0644"

- name: Start the relay
  ansible.builtin.systemd_service:
    name: mail-relay
    state: started
  ignore_errors: true

- name: Send local mail through the relay
  ansible.builtin.copy:
    content: "localhost:{{ relay_port }}\n"
    dest: /etc/mail-route
    mode: "0644"
