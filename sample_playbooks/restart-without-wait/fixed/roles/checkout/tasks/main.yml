---
- name: Write the checkout settings
  ansible.builtin.template:
    src: checkout.env.j2
    dest: /etc/default/checkout
    mode: "0644"
  notify: Restart checkout
