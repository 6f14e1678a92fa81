---
- name: Set up the service registry
  hosts: registry
  become: true
  gather_facts: false
  roles:
    - registry

- name: Enrol the workers
  hosts: workers
  gather_facts: false
  roles:
    - worker
