---
database_max_connections: 300
database_backup_keep_days: 30
