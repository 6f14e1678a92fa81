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

- name: Wait for the relay
  ansible.builtin.wait_for:
    port: "{{ relay_port }}"
    timeout: 60

- name: Send local mail through the relay
  ansible.builtin.copy:
    content: "localhost:{{ relay_port }}\n"
    dest: /etc/mail-route
    mode: "0644"
