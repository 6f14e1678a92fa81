- hosts: web
  gather_facts: false
  tasks:
    - name: Probe the old service
      command: /bin/false
      ignore_errors: true
    - name: Greet
      debug: msg=hello
    - name: Write the notice
      template: src=absent.j2 dest=/srv/shop/notice
