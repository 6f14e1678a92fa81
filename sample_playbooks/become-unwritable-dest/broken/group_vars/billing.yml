---
billing_user: billing
billing_conf_dir: /etc/billing
