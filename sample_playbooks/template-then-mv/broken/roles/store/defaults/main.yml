---
store_conf_dir: /etc/store
store_conf: "{{ store_conf_dir }}/{{ inventory_hostname }}.conf"
