---
env_name: production
site_domain: orders.example.org
private_network: 10.10.0.0/24
public_tcp_ports: []
announce_deploys: true
monitoring_retention: 90d

db_password: "{{ vault_db_password }}"
app_secret_key: "{{ vault_app_secret_key }}"
chat_token: "{{ vault_chat_token }}"
