---
- name: Clone the base image
  ansible.builtin.command: virt-clone --original {{ guest_base_image }} --name {{ guest_name }} --auto-clone
  changed_when: true

- name: Boot the guest
  ansible.builtin.command: virsh start {{ guest_name }}
  changed_when: true

- name: Wait for its SSH server
  ansible.builtin.wait_for:
    host: "{{ guest_name }}"
    port: 22
    search_regex: OpenSSH

- name: Add the guest to the inventory
  ansible.builtin.add_host:
    name: "{{ guest_name }}"
    groups: new_guests
