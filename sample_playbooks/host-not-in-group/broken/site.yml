---
- name: Configure the front end
  hosts: frontend
  become: true
  gather_facts: false
  roles:
    - banner
    - role: failover
