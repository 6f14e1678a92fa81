---
- name: Register the worker
  ansible.builtin.uri:
    url: "{{ registry_url }}/workers/{{ inventory_hostname }}"
    method: PUT
