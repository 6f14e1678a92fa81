---
public_tcp_ports: [80, 443]
proxy_hsts: true
proxy_aliases:
  - shop.example.org
