---
- name: Download the export in the background
  ansible.builtin.get_url:
    url: "{{ report_url }}"
    dest: "{{ report_download }}"
    mode: "0644"
    timeout: 600
  async: 900
  poll: 0
  register: report_job

- name: Create the site folder
  ansible.builtin.file:
    path: "{{ report_site }}"
    state: directory
    mode: "0755"

- name: Wait for the download
  ansible.builtin.async_status:
    jid: "{{ report_job.ansible_job_id }}"
  register: report_result
  until: report_result is finished
  retries: 180
  delay: 5

- name: Publish the export
  ansible.builtin.copy:
    src: "{{ report_download }}"
    dest: "{{ report_site }}/monthly.csv"
    remote_src: true
    mode: "0644"
