---
- name: Deploy a release
  hosts: appservers
  become: true
  serial: 1
  max_fail_percentage: 0
  pre_tasks:
    - name: Check the version number
      ansible.builtin.assert:
        that:
          - app_version is match('^[0-9]+[.][0-9]+[.][0-9]+$')
        fail_msg: "Not a release number: {{ app_version }}"

    - name: Back up the database
      ansible.builtin.command: /usr/local/bin/pg-backup
      become_user: postgres
      delegate_to: "{{ groups['dbservers'] | first }}"
      changed_when: true
      when:
        - env_name == 'production'
        - inventory_hostname == ansible_play_hosts_all[0]

  tasks:
    - name: Install the release
      ansible.builtin.import_role:
        name: app
        tasks_from: release

  post_tasks:
    - name: Wait for the health check
      ansible.builtin.uri:
        url: "http://{{ private_ip }}:{{ app_port }}/healthz"
        return_content: true
      register: health
      until: health.status == 200
      retries: 12
      delay: 5

    - name: Announce the release
      ansible.builtin.uri:
        url: "https://chat.example.org/hooks/{{ chat_token }}"
        method: POST
        body_format: json
        body:
          text: "Orderdesk {{ app_version }} is live on {{ inventory_hostname }}"
        status_code: [200, 204]
      delegate_to: localhost
      become: false
      no_log: true
      when: announce_deploys | bool
