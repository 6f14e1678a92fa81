---
# This machine is twice the size of app1.
proxy_weight: 2
