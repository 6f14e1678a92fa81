---
common_packages:
  - acl
  - ca-certificates
  - curl
  - prometheus-node-exporter
  - rsync
common_extra_packages: []
common_timezone: Etc/UTC
common_admins: []
common_former_admins: []
common_ssh_password_login: false
