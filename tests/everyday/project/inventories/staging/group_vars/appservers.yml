---
app_version: "2.8.1"
app_log_level: DEBUG
app_features:
  bulk_export: true
  new_checkout: true
