---
database_version: 15
database_conf_dir: "/etc/postgresql/{{ database_version }}/main"
database_max_connections: 100
database_settings:
  work_mem: 8MB
  log_min_duration_statement: 500
database_backup_dir: /var/backups/postgresql
database_backup_keep_days: 7
