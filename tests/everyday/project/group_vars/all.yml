---
app_port: 8300
db_name: orderdesk
db_user: orderdesk
db_port: 5432
node_exporter_port: 9100

common_admins:
  - name: mira
    groups: [adm, systemd-journal]
    keys_url: https://keys.example.org/mira.keys
  - name: tomas
    keys_url: https://keys.example.org/tomas.keys
common_former_admins:
  - jules
