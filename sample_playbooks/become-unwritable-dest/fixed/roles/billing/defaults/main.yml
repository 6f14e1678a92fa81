---
billing_currency: EUR
billing_due_days: 30
