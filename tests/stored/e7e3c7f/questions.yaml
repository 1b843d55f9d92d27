- id: window
  category: billing
  question: How long do refunds take?
  expectation: Says 30 days.
  snippets: [30 days]
  expected_calls: [{ tool: search_articles, args: { query: refund } }]
  checks: [{ type: contains, value: 30 days }, { type: grounded }]
  verify: [{ tool: search_articles, args: { query: refund, limit: 1 }, checks: [{ type: contains, value: refund }] }]
- id: follow-up
  turns:
    - { question: "Can I get a refund?", expected_calls: [{ tool: search_articles }] }
    - { question: "When?", checks: [{ type: rubric, value: Gives a time }] }
