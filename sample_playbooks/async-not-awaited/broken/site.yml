---
- name: Publish the monthly report
  hosts: reports
  become: true
  gather_facts: false
  roles:
    - report
