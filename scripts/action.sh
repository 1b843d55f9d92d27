#!/usr/bin/env bash
# The action's only step: finds or installs evalsmith, then runs `evalsmith action`, which does all the rest.
set -euo pipefail
# The runner reads the two streams apart, and a stop-commands line has to come before the text that it guards.
exec 2>&1
# The verdict is set even when evalsmith could not start, or was killed.
trap '[ $? -eq 0 ] || echo verdict=fail >>"$GITHUB_OUTPUT"' EXIT

install_evalsmith() {
  # shellcheck source=scripts/release/repository.env
  source "$GITHUB_ACTION_PATH/scripts/release/repository.env"
  export EVALSMITH_REPOSITORY=$REPOSITORY EVALSMITH_INSTALL_DIR=$1
  export EVALSMITH_BASE_URL=${INPUT_BASE_URL:-} EVALSMITH_VERSION=${INPUT_VERSION:-}
  if [ -z "$EVALSMITH_VERSION$EVALSMITH_BASE_URL" ]; then
    # Not github.action_ref, which may be a moving tag or a commit, and is wrong inside another action.
    EVALSMITH_VERSION=$(sed -n 's/^  "version": "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/deno.json")
  fi
  if [ "${RUNNER_OS:-}" = Windows ]; then
    # Windows PowerShell cannot load its own modules from the path that PowerShell 7 leaves behind.
    env -u PSModulePath powershell -NoProfile -ExecutionPolicy Bypass -File "$GITHUB_ACTION_PATH/scripts/install.ps1"
  else
    sh "$GITHUB_ACTION_PATH/scripts/install.sh"
  fi
}

fail() {
  echo "::error title=evalsmith::$1"
  exit 2
}

stop() {
  echo "::$token::"
  fail "$1"
}

# Messages from here on may repeat an input, which must not be read as a workflow command.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
if [ -n "${INPUT_BINARY:-}" ]; then
  binary=$INPUT_BINARY
  if [ -f "./$binary" ]; then binary=./$binary; fi
else
  folder=$RUNNER_TEMP/evalsmith-$token
  binary=$folder/evalsmith
  (PATH=$folder:$PATH install_evalsmith "$folder") || stop "evalsmith could not be installed. The log says why."
  echo "$folder" >>"$GITHUB_PATH"
fi
command -- "$binary" --version ||
  stop "The binary input does not name a working evalsmith. Check the path, and that the file is executable."
echo "::$token::"

command -- "$binary" action
# An empty file exits 0 too, and so may another program, or a wrapper that drops the environment and the gates in it.
grep -qx verdict=pass "$GITHUB_OUTPUT" ||
  fail "The program gave no verdict. The binary input must name evalsmith, and pass the step's environment on to it."
