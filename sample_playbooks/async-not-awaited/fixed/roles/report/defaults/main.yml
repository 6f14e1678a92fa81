---
report_url: http://localhost:8600/exports/monthly.csv
report_download: /var/tmp/monthly.csv
report_site: /srv/reports
