---
monitoring_scrape_interval: 30s
monitoring_retention: 15d
monitoring_alertmanager: alerts.example.org:9093
monitoring_alerts:
  - name: HostDown
    expr: up == 0
    duration: 5m
  - name: DiskAlmostFull
    expr: node_filesystem_avail_bytes / node_filesystem_size_bytes < 0.1
    duration: 15m
