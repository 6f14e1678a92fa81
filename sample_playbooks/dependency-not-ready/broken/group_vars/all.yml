---
registry_port: 8500
registry_url: "http://{{ groups['registry'][0] }}:{{ registry_port }}"
