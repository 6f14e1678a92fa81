---
relay_port: 2525
relay_upstream: smtp.example.com
