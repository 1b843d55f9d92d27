name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: bash .ci/run
      - run: npx -y deno@2.9.6 task release --tag "$GITHUB_REF_NAME" --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        # One for each target. The installer picks the runner's own archive.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      EVALSMITH_BASE_URL: ${{ github.workspace }}/dist/release
      EVALSMITH_INSTALL_DIR: ${{ github.workspace }}/dist/installed
      EVALSMITH_VERSION: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist/release
      - name: Let the offline tests make a network namespace
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os != 'Windows'
        run: sh dist/release/install.sh
      - if: runner.os == 'Windows'
        shell: powershell
        run: ./dist/release/install.ps1
      - run: npx -y deno@2.9.6 task test tests/e2e
        env:
          EVALSMITH_BIN: dist/installed/evalsmith${{ runner.os == 'Windows' && '.exe' || '' }}

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist/release
      # GitHub attests for a private repository only on Enterprise Cloud, and elsewhere fails the step.
      - uses: actions/attest-build-provenance@v3
        if: ${{ !github.event.repository.private }}
        with:
          subject-path: dist/release/*
      - run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      # Last, because the action at that tag downloads this release.
      - name: Move the major version's tag, such as v0
        run: git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
