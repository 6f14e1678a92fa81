---
- name: Install nginx
  ansible.builtin.apt:
    name: [nginx, openssl]
    state: present

- name: Create a first certificate
  ansible.builtin.command:
    cmd: >-
      openssl req -x509 -newkey rsa:3072 -nodes -days 365
      -subj /CN={{ site_domain }}
      -keyout {{ proxy_key_file }} -out {{ proxy_cert_file }}
    creates: "{{ proxy_cert_file }}"
  notify: Reload nginx

- name: Write the site
  ansible.builtin.template:
    src: site.conf.j2
    dest: /etc/nginx/sites-available/orderdesk.conf
    mode: "0644"
  notify: Reload nginx

- name: Enable the site
  ansible.builtin.file:
    src: /etc/nginx/sites-available/orderdesk.conf
    dest: /etc/nginx/sites-enabled/orderdesk.conf
    state: link
  notify: Reload nginx

- name: Disable the default site
  ansible.builtin.file:
    path: /etc/nginx/sites-enabled/default
    state: absent
  notify: Reload nginx

- name: Check the configuration
  ansible.builtin.command: nginx -t
  changed_when: false

- name: Start nginx
  ansible.builtin.service:
    name: nginx
    state: started
    enabled: true
