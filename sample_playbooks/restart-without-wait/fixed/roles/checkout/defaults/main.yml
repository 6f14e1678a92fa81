---
checkout_workers: 8
