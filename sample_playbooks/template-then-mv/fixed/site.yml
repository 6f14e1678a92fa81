---
- name: Configure the store cluster
  hosts: store
  gather_facts: false
  roles:
    - store
