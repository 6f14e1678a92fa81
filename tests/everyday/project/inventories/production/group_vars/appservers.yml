---
app_version: "2.8.0"
app_features:
  bulk_export: true
  new_checkout: false
