---
- name: Configure the front end
  hosts: frontend
  become: true
  gather_facts: false
  roles:
    - banner
    - role: failover
      when: inventory_hostname in groups['balancers']
