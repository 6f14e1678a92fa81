---
- name: Restart orderdesk
  ansible.builtin.systemd_service:
    name: orderdesk
    state: restarted
    daemon_reload: true
