# Copy this to .github/workflows/evalsmith.yml, and put the repository that hosts evalsmith in place of OWNER/evalsmith.
# Main scores itself, with its own cases, code and data, and the pull request is compared with that result.
name: evalsmith

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

jobs:
  evaluate:
    runs-on: ubuntu-latest
    # For a hosted model:
    # env: { OPENAI_API_KEY: "${{ secrets.OPENAI_API_KEY }}" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.base_ref }}
          path: main

      # Install your system's dependencies here, in both checkouts.

      - name: Score main
        uses: OWNER/evalsmith@v0
        # A case that fails on main blocks nothing. If main's result is missing or incomplete, the next step fails.
        continue-on-error: true
        with:
          config: main/evalsmith.yaml
          live: true
          reuse: true
          recording: recordings # Shared with the next step, so that a model is asked nothing twice.
          baseline: none
          report-file: ${{ runner.temp }}/main.json
          upload-summary: false

      - name: Compare the pull request with main
        id: evalsmith
        uses: OWNER/evalsmith@v0
        with:
          live: true
          reuse: true
          baseline: ${{ runner.temp }}/main.json
          accept-changes: ${{ contains(github.event.pull_request.labels.*.name, 'accept-eval-changes') }}
          report-file: reports/result.json
          html-report: reports/report.html

      - if: ${{ !cancelled() && steps.evalsmith.outputs.html-report }}
        uses: actions/upload-artifact@v6
        with:
          name: evalsmith-report
          path: reports
