---
app_user: orderdesk
app_root: /opt/orderdesk
app_config_dir: /etc/orderdesk
app_log_dir: /var/log/orderdesk
app_release_dir: "{{ app_root }}/releases/{{ app_version }}"
app_archive_url: "https://releases.example.org/orderdesk/orderdesk-{{ app_version }}.tar.gz"
app_db_host: "{{ hostvars[groups['dbservers'][0]]['private_ip'] }}"
app_workers: "{{ ansible_facts['processor_vcpus'] * 2 }}"
app_log_level: INFO
app_features: {}
