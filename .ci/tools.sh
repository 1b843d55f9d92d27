# shellcheck shell=bash
# Sourced by .ci/run. Some tests need programs that npm does not have, and are skipped without them.

# Pinned where the package manager allows it, so that a new lint rule cannot fail an old commit.
PACKAGES=(act=0.2.87 actionlint=1.7.12 shellcheck=0.11.0)
TOOLS=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/evalsmith-tools

has() {
  command -v "$1" >/dev/null
}

# The package managers here that may have the program $1.
managers_for() {
  local manager
  for manager in micromamba conda brew; do
    if has "$manager"; then echo "$manager"; fi
  done
  if [ "$1" = shellcheck ] && has apt-get && [ "$(id -u)" = 0 ]; then echo apt-get; fi
}

# Usage: install_with MANAGER PROGRAM=VERSION
install_with() {
  local program=${2%=*}
  local limit=(env)
  if has timeout; then limit=(timeout 180); fi
  case $1 in
    micromamba | conda) "${limit[@]}" "$1" create -qy -p "$TOOLS/$program" --override-channels -c conda-forge "$2" ;;
    brew) "${limit[@]}" brew install "$program" ;;
    apt-get) "${limit[@]}" sh -c "apt-get update -qq; apt-get install -qqy --no-install-recommends $program" ;;
  esac
}

# Puts each program on PATH if it can. It never fails.
install_tools() {
  local package program manager log
  for package in "${PACKAGES[@]}"; do
    program=${package%=*}
    export PATH="$PATH:$TOOLS/$program/bin"
    for manager in $(managers_for "$program"); do
      if has "$program"; then break; fi
      echo "Installing $program with $manager"
      log=$(install_with "$manager" "$package" 2>&1 </dev/null) || echo "$log" | tail -n 5
    done
  done
}

why_not_installed() {
  local managers
  managers=$(managers_for "$1" | xargs)
  if [ -n "$managers" ]; then
    echo "$1 could not be installed with ${managers// /, }"
  else
    echo "$1 is not installed, and no package manager here has it"
  fi
}

# Usage: skipped TESTS REASON
skipped() {
  echo "Skipped $1: $2."
}

print_skipped() {
  local program
  has act || skipped "the action in a real workflow" "$(why_not_installed act)"
  has actionlint || skipped "linting the workflows" "$(why_not_installed actionlint)"
  has shellcheck || skipped "linting the shell scripts" "$(why_not_installed shellcheck)"
  unshare -rnm true 2>/dev/null ||
    skipped "the tests that run with no network, act's among them" "unshare is missing or may not make namespaces"
  has pwsh || skipped "the tests of install.ps1" "pwsh is not installed"
  for program in curl wget shasum tar zip unzip; do
    has "$program" || skipped "the installer and archive tests that use $program" "it is not installed"
  done
  [ -n "${EVALSMITH_REAL_DATA:-}" ] || skipped "the tests on public data sets" "EVALSMITH_REAL_DATA is not set"
}
