# The labels are model-labelled.
- id: annual-refund
  input: Can an annual plan be refunded?
  tags: [billing]
  relevant_ids: [refund-policy]
  expected_calls: [{ tool: search_articles }]
  checks: [{ type: contains, value: within 30 days }]
- id: declined-payment
  input: My payment was declined. When do you retry?
  tags: [billing]
  relevant_ids: [failed-payment]
  checks: [{ type: contains, value: "1, 3 and 7 days" }]
- id: reset-link
  input: When does the password reset link expire?
  tags: [account]
  relevant_ids: [reset-password]
  checks: [{ type: contains, value: 30 minutes }]
- id: lost-phone
  input: I lost my phone with the authenticator. How do I sign in?
  tags: [account]
  relevant_ids: [lost-authenticator]
  checks: [{ type: contains, value: recovery code }]
- id: restore-note
  input: How do I restore a deleted note?
  tags: [notes]
  relevant_ids: [restore-note]
  checks: [{ type: contains, value: Trash }]
- id: rate-limit
  input: How many requests a minute does the API allow?
  tags: [api]
  relevant_ids: [rate-limits]
  checks: [{ type: contains, value: 120 requests }]
