# Copy this to .github/workflows/sweep.yml. Set the repository variable EVALSMITH_BASE_URL to the folder that holds
# evalsmith's release files, and the secret OPENROUTER_API_KEY.
name: sweep

on: workflow_dispatch

permissions:
  contents: read

env:
  EVALSMITH_BASE_URL: ${{ vars.EVALSMITH_BASE_URL }}

defaults:
  run:
    shell: bash

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - name: Install evalsmith
        run: |
          curl -fsSL "$EVALSMITH_BASE_URL/install.sh" | EVALSMITH_INSTALL_DIR="$RUNNER_TEMP/bin" sh
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      # The cap is for all four shards together.
      - run: evalsmith sweep --shard ${{ matrix.shard }}/4 --max-cost 2
        env:
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
      # Kept after a failure too: the rows are paid for, and --resume can finish them.
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: results/runs_*.jsonl

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - name: Install evalsmith
        run: |
          curl -fsSL "$EVALSMITH_BASE_URL/install.sh" | EVALSMITH_INSTALL_DIR="$RUNNER_TEMP/bin" sh
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
      # Exits 2 if a shard or a row is missing, and 1 if the gate fails.
      - run: |
          evalsmith report shard-*/runs_*.jsonl --fail-under score=3.5 \
            --report sweep.html --format markdown >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: sweep.html
