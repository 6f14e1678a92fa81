---
- name: See what a customer sees when the update ends
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Try each checkout server
      ansible.builtin.uri:
        url: http://localhost:{{ hostvars[item].checkout_port }}/
        status_code: [200, -1]
      loop: "{{ groups['checkout'] }}"
      register: answers

    - name: Require an answer
      ansible.builtin.assert:
        that: 200 in answers.results | map(attribute='status')
        fail_msg: no checkout server is answering
