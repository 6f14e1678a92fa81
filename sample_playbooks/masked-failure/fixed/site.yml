---
- name: Configure the mail relay
  hosts: mail
  become: true
  gather_facts: false
  roles:
    - relay
