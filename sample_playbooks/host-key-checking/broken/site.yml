---
- name: Create a build guest
  hosts: hypervisors
  gather_facts: false
  roles:
    - guest

- name: Configure the new guest
  hosts: new_guests
  gather_facts: false
  roles:
    - workspace
