# Copy this to .github/workflows/evalsmith.yml, and put the repository that hosts evalsmith in place of OWNER/evalsmith.
# It compares a pull request with main's stored result, for a suite that is too slow or costly to run twice.
name: evalsmith

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  workflow_dispatch: # github-workflow-weekly.yml starts it, to keep main's result stored.

permissions:
  contents: read
  actions: read # To download main's result.

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5

      # Install your system's dependencies here.

      # Only a first run goes without a baseline. A download that fails stops the job, so no drop slips through.
      - name: Fetch main's stored result
        id: main
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch main --status success --limit 100 \
            --json databaseId,event --jq 'map(select(.event != "pull_request"))[0].databaseId // empty')
          if [ -n "$run" ]; then
            gh run download "$run" --name evalsmith-result --dir "$RUNNER_TEMP/main"
            echo "result=$RUNNER_TEMP/main/result.json" >>"$GITHUB_OUTPUT"
          fi

      - id: evalsmith
        uses: OWNER/evalsmith@v0
        with:
          live: true
          baseline: ${{ steps.main.outputs.result || 'none' }}
          accept-changes: ${{ contains(github.event.pull_request.labels.*.name, 'accept-eval-changes') }}
          report-file: reports/result.json
          html-report: reports/report.html

      - name: Store the result, which on main is the next baseline
        if: ${{ !cancelled() && steps.evalsmith.outputs.report-file }}
        uses: actions/upload-artifact@v6
        with:
          name: evalsmith-result
          path: reports/result.json

      - name: Keep the HTML report
        if: ${{ !cancelled() && steps.evalsmith.outputs.html-report }}
        uses: actions/upload-artifact@v6
        with:
          name: evalsmith-report
          path: reports/report.html

      # Each run on main adds its result to the last run's, so the history outlives any one artifact.
      - name: Add the result to main's history
        if: ${{ !cancelled() && github.ref == 'refs/heads/main' && steps.evalsmith.outputs.report-file }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=evalsmith-history" --jq \
            '.artifacts | map(select(.expired == false and .workflow_run.head_branch == "main"
              and .workflow_run.head_repository_id == .workflow_run.repository_id))[0].workflow_run.id // empty')
          if [ -n "$run" ]; then gh run download "$run" --name evalsmith-history --dir history; fi
          mkdir -p history && cp reports/result.json "history/$GITHUB_SHA.json"
          evalsmith report history --report history/index.html --format markdown >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() && github.ref == 'refs/heads/main' && steps.evalsmith.outputs.report-file }}
        uses: actions/upload-artifact@v6
        with:
          name: evalsmith-history
          path: history

      # The action puts evalsmith on PATH. Exit code 1 only repeats the verdict.
      - name: Draw the JUnit file from the result
        if: ${{ !cancelled() && steps.evalsmith.outputs.report-file }}
        run: evalsmith report reports/result.json --report reports/junit.xml || [ $? -eq 1 ]

      - name: Publish the JUnit file
        if: ${{ !cancelled() && steps.evalsmith.outputs.report-file }}
        uses: mikepenz/action-junit-report@v6
        with:
          report_paths: reports/junit.xml
          annotate_only: true # Needs no write permission, so it also works for a fork's pull request.
