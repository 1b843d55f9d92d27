name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - name: Let the offline tests make a network namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install act, actionlint and shellcheck, run the tests and checks, and list what was skipped
        run: bash .ci/run

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - run: npx -y deno@2.9.6 task release --target x86_64-unknown-linux-gnu
      - name: Install that release through the action, and run the example
        uses: ./
        with:
          config: examples/evalsmith.yaml
          base-url: file://${{ github.workspace }}/dist/release

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag evalsmith .
      - run: docker run --detach --publish 127.0.0.1:3333:3333 --env EVALSMITH_HTTP_TOKEN=test evalsmith
      - run: curl --fail --retry 10 --retry-all-errors http://127.0.0.1:3333/healthz
