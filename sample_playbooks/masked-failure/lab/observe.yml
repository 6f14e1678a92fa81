---
- name: See whether mail can leave
  hosts: mail
  gather_facts: false
  tasks:
    - name: Connect to the relay
      ansible.builtin.wait_for:
        port: 2525
        timeout: 5
        msg: mail goes to a relay that is down
