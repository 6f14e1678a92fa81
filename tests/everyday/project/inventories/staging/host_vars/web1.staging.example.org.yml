---
public_tcp_ports: [80, 443]
app_workers: 2
