---
- name: Install the registry unit
  ansible.builtin.template:
    src: service-registry.service.j2
    dest: /etc/systemd/system/service-registry.service
    mode: "0644"

- name: Start the registry
  ansible.builtin.systemd_service:
    name: service-registry
    state: started
    enabled: true
    daemon_reload: true

- name: Wait for the registry
  ansible.builtin.wait_for:
    port: "{{ registry_port }}"
    timeout: 120
