---
- name: Update the checkout servers one at a time
  hosts: checkout
  become: true
  gather_facts: false
  serial: 1
  roles:
    - checkout
