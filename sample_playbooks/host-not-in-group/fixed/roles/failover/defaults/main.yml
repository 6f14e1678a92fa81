---
failover_address: 192.0.2.10
failover_interface: eth0
