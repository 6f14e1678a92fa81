---
- name: Download the export in the background
  ansible.builtin.get_url:
    url: "{{ report_url }}"
    dest: "{{ report_download }}"
    mode: "0644"
    timeout: 600
  async: 900
  poll: 0

- name: Create the site folder
  ansible.builtin.file:
    path: "{{ report_site }}"
    state: directory
    mode: "0755"

- name: Publish the export
  ansible.builtin.copy:
    src: "{{ report_download }}"
    dest: "{{ report_site }}/monthly.csv"
    remote_src: true
    mode: "0644"
