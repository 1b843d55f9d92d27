# Copy this to .github/workflows/evalsmith-weekly.yml if your evalsmith.yml is github-workflow-stored.yml.
# GitHub deletes artifacts after a while, and a weekly run keeps main's result stored. The schedule has a file of its own
# because GitHub disables a scheduled workflow after 60 idle days, which must not turn off the pull-request gate.
name: evalsmith weekly

on:
  schedule:
    - cron: "17 4 * * 1"

permissions:
  actions: write # To start the other workflow.

jobs:
  refresh:
    runs-on: ubuntu-latest
    steps:
      - run: gh workflow run evalsmith.yml --ref main --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
