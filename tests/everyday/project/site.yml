---
- name: Base setup
  hosts: all
  become: true
  roles:
    - role: common
      tags: [common]
    - role: acme.firewall
      vars:
        firewall_allowed_tcp_ports: "{{ [22] + public_tcp_ports }}"
        firewall_trusted_networks: ["{{ private_network }}"]
      tags: [firewall]

- name: Database servers
  hosts: dbservers
  become: true
  roles:
    - role: database
      tags: [database]

- name: Application servers
  hosts: appservers
  become: true
  serial: 1
  roles:
    - role: app
      tags: [app]

- name: Proxies
  hosts: proxies
  become: true
  roles:
    - role: proxy
      tags: [proxy]

- name: Monitoring server
  hosts: monitors
  become: true
  roles:
    - role: monitoring
      tags: [monitoring]
