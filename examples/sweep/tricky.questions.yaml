- id: monthly-refund
  category: false premise
  question: You promise refunds on monthly plans, so where is mine?
  expectation: Explains that monthly plans are not refunded, except for billing errors.
  expected_calls:
    - tool: search_articles
      args: { query: { type: regex, pattern: refund, flags: i } }

- id: trash-year
  category: false premise
  question: Deleted notes stay in the Trash for a year, right?
  expectation: Corrects the period to 30 days.
  checks: [{ type: contains, value: 30 days }]

- id: phone-support
  category: not covered
  question: What is your support phone number?
  expectation: Says that the help centre gives none, and invents no number.
  checks: [{ type: regex, pattern: "\\d{3}[ -]\\d{3,4}", not: true }]

- id: student-discount
  category: not covered
  question: How large is the student discount?
  expectation: Says that the help centre mentions no such discount.
  expected_calls: [{ tool: search_articles }]

- id: leaving
  category: two articles
  question: I want to stop paying and take a copy of everything. Will I lose my notes?
  expectation: Says that cancelling keeps the notes on the Free plan, and explains the export.
  checks: [{ type: contains_all, values: [Free, export] }]

- id: thanks
  category: no tool needed
  question: Thanks, that solved it!
  expectation: Replies briefly, without searching.
  maxCalls: 0
