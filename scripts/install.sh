#!/bin/sh
# Installs evalsmith for the current user. Settings, all optional:
#   EVALSMITH_VERSION      the version to install, such as 0.1.0 (default: the latest)
#   EVALSMITH_INSTALL_DIR  where to put it (default: ~/.local/bin)
#   EVALSMITH_BASE_URL     the folder that holds the archives and SHA256SUMS: a mirror, or file:// for an air gap
#   EVALSMITH_REPOSITORY   the repository whose releases to use when there is no EVALSMITH_BASE_URL
set -eu

# Filled in by `deno task release`.
published_at=''

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

no_executable() {
  fail "there is no evalsmith executable for $1. Install Deno and use the portable bundle, evalsmith-portable.tar.gz."
}

target() {
  case $(uname -s) in
    Linux) system=unknown-linux-gnu ;;
    Darwin) system=apple-darwin ;;
    MINGW* | MSYS* | CYGWIN*) fail "on Windows, use install.ps1." ;;
    *) no_executable "$(uname -s)" ;;
  esac
  if ldd --version 2>&1 | grep -qi musl; then no_executable "Linux with musl, such as Alpine"; fi
  case $(uname -m) in
    x86_64 | amd64) echo "x86_64-$system" ;;
    aarch64 | arm64) echo "aarch64-$system" ;;
    *) no_executable "$(uname -m)" ;;
  esac
}

release_folder() {
  repository=${EVALSMITH_REPOSITORY:-$published_at}
  if [ -n "${EVALSMITH_BASE_URL:-}" ]; then
    printf '%s\n' "${EVALSMITH_BASE_URL%/}"
  elif [ -z "$repository" ]; then
    fail "this installer knows of no published release. Set EVALSMITH_BASE_URL (in the action, base-url) to a" \
      "release folder, or run \"deno task install\" in a clone."
  elif [ -n "$version" ]; then
    printf '%s\n' "$repository/releases/download/v$version"
  else
    printf '%s\n' "$repository/releases/latest/download"
  fi
}

# A mirror's address may hold a password, which must not reach a log.
shown() {
  printf '%s\n' "$1" | sed 's|://[^/]*@|://|'
}

download() {
  url=$base/$1
  if [ -f "${url#file://}" ]; then
    cp -- "${url#file://}" "$stage/$1"
  elif has curl; then
    # A download that starts encrypted may only be redirected to one that is too.
    curl --fail --silent --show-error --location --globoff --retry 2 --connect-timeout 30 \
      --proto-redir "=https,${url%%:*}" --output "$stage/$1" --url "$url"
  elif has wget; then
    wget -q -T 30 -O "$stage/$1" -- "$url"
  else
    fail "cannot get $(shown "$url"): it is no file here, and downloading needs curl or wget."
  fi || fail "cannot get $(shown "$url"). Check the address and the version."
}

sha256() {
  if has sha256sum; then
    sha256sum
  elif has shasum; then
    shasum -a 256
  else
    fail "checking the download needs sha256sum or shasum. Install one of them."
  fi
}

verify() {
  expected=$(tr -d '\r*' <"$stage/SHA256SUMS" | awk -v name="$1" '$2 == name { print tolower($1); exit }')
  [ -n "$expected" ] || fail "SHA256SUMS has no checksum for $1, so nothing was installed."
  actual=$(sha256 <"$stage/$1")
  [ "${actual%% *}" = "$expected" ] ||
    fail "$1 does not match its checksum in SHA256SUMS, so nothing was installed. Download it again."
}

main() {
  version=${EVALSMITH_VERSION:-latest}
  version=${version#v}
  case $version in
    latest) version= ;;
    *[!0-9A-Za-z.+-]* | [!0-9]*) fail "the version must be \"latest\" or look like 0.1.0." ;;
  esac
  archive=evalsmith-$(target).tar.gz
  base=$(release_folder)
  folder=${EVALSMITH_INSTALL_DIR:-$HOME/.local/bin}
  case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
  [ ! -d "$folder/evalsmith" ] || fail "$folder/evalsmith is a folder. Set EVALSMITH_INSTALL_DIR to another place."

  # Beside the destination, so that the last step is a rename within one file system.
  { mkdir -p "$folder" && stage=$(mktemp -d "$folder/.evalsmith-download-XXXXXX"); } ||
    fail "cannot write to $folder. Set EVALSMITH_INSTALL_DIR to a folder of yours."
  trap 'rm -rf "$stage"' EXIT
  trap 'exit 1' HUP INT TERM

  download SHA256SUMS
  download "$archive"
  verify "$archive"
  { (cd "$stage" && tar -xozf "$archive") && chmod 755 "$stage/evalsmith"; } ||
    fail "cannot unpack evalsmith from $archive, so nothing was installed."
  { reported=$("$stage/evalsmith" --version </dev/null) && [ -n "$reported" ]; } ||
    fail "the downloaded evalsmith does not run on this machine, so nothing was installed."
  case " $reported " in
    *" ${version:-$reported} "*) ;;
    *) fail "$(shown "$base") holds version $reported, not $version, so nothing was installed." ;;
  esac
  mv -f "$stage/evalsmith" "$folder/evalsmith"

  printf 'Installed evalsmith %s as %s\n' "$reported" "$folder/evalsmith"
  case :$PATH: in *:"$folder":*) ;; *) printf 'Add %s to your PATH.\n' "$folder" ;; esac
}

# Nothing runs before this line, so a script cut short on its way through a pipe does nothing.
main
