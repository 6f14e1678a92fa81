---
env_name: staging
site_domain: orders.staging.example.org
private_network: 10.20.0.0/24
public_tcp_ports: []
announce_deploys: false

db_password: "{{ vault_db_password }}"
app_secret_key: "{{ vault_app_secret_key }}"
chat_token: "{{ vault_chat_token }}"
