---
- name: Prepare the billing servers
  hosts: billing
  become: true
  gather_facts: false
  roles:
    - layout

- name: Deploy the billing service
  hosts: billing
  become: true
  become_user: "{{ billing_user }}"
  gather_facts: false
  roles:
    - billing
