---
roles:
  - name: acme.firewall
    version: "1.4.2"
