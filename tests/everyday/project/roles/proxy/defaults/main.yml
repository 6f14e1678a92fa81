---
proxy_aliases: []
proxy_hsts: false
proxy_max_body_size: 20m
proxy_cert_file: "/etc/ssl/certs/{{ site_domain }}.crt"
proxy_key_file: "/etc/ssl/private/{{ site_domain }}.key"
