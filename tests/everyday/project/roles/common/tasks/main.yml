---
- name: Check the operating system
  ansible.builtin.assert:
    that:
      - ansible_facts['distribution'] == 'Debian'
      - ansible_facts['distribution_major_version'] | int == 12

- name: Install base packages
  ansible.builtin.apt:
    name: "{{ common_packages + common_extra_packages }}"
    state: present
    update_cache: true
    cache_valid_time: 3600

- name: Read the time zone
  ansible.builtin.command: timedatectl show --property=Timezone --value
  register: common_current_timezone
  changed_when: false
  check_mode: false

- name: Set the time zone
  ansible.builtin.command: timedatectl set-timezone {{ common_timezone }}
  when: common_current_timezone.stdout != common_timezone
  changed_when: true

- name: Manage admin accounts
  ansible.builtin.import_tasks: users.yml

- name: Configure sshd
  ansible.builtin.template:
    src: sshd.conf.j2
    dest: /etc/ssh/sshd_config.d/10-local.conf
    mode: "0644"
    validate: /usr/sbin/sshd -t -f %s
  notify: Reload ssh

- name: Bind the node exporter to the private address
  ansible.builtin.lineinfile:
    path: /etc/default/prometheus-node-exporter
    regexp: '^ARGS='
    line: 'ARGS="--web.listen-address={{ private_ip }}:{{ node_exporter_port }}"'
  notify: Restart node exporter
