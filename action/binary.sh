#!/usr/bin/env bash
# Gets the binary: from the release if the Action is used at a release's tag, else by building it.
#   plan      says where from, where to, and under which key a build is cached
#   install   puts it in $FOLDER, from $URL if that is set
set -euo pipefail

# The scanned repository's Cargo settings and toolchain file must not apply to our build.
cd "$GITHUB_ACTION_PATH"

plan() {
  local version target url="" key
  version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml | head -n 1)
  target=$(release_target)
  # Inside another composite action, the runner gives that action's repository and ref.
  if [[ -n $target && $ACTION_REF == "v$version" && $PWD == */"$ACTION_REPOSITORY/$ACTION_REF" ]]; then
    url="$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/sqlsieve-$target.tar.gz"
  fi
  # A build runs only on systems at least as new as the one that made it.
  key="sqlsieve-$RUNNER_OS-$RUNNER_ARCH-$({ system && sources; } | sha256)"
  printf '%s\n' "url=$url" "key=$key" "folder=$RUNNER_TEMP/$key" >>"$GITHUB_OUTPUT"
}

release_target() {
  case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) echo x86_64-unknown-linux-gnu ;;
    Linux-ARM64) echo aarch64-unknown-linux-gnu ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
  esac
}

system() {
  cat /etc/os-release 2>/dev/null || uname -r
}

sources() {
  find Cargo.toml Cargo.lock src grammars models/*.onnx docs/rules.md -type f -print0 |
    LC_ALL=C sort -z | xargs -0 tail -n +1
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

install() {
  if [[ -x $FOLDER/bin/sqlsieve ]]; then
    return
  elif [[ -n $URL ]]; then
    download
  elif command -v cargo >/dev/null; then
    cargo install --locked --path . --root "$FOLDER" --target-dir "$RUNNER_TEMP/sqlsieve-target"
  else
    fail "Building sqlsieve needs Rust. Install it in an earlier step, or use the Action at a release's tag."
  fi
}

download() {
  local expected
  mkdir -p "$FOLDER/bin"
  cd "$FOLDER"
  fetch "$URL" >archive.tar.gz || fail "Cannot download sqlsieve's release."
  expected=$(fetch "$URL.sha256" | cut -d ' ' -f 1) || fail "Cannot download the checksum of sqlsieve's release."
  [[ $(sha256 <archive.tar.gz) == "$expected" ]] || fail "The download does not match its checksum."
  tar -xzf archive.tar.gz -C bin
}

fetch() {
  curl --fail --silent --show-error --location --retry 3 "$1"
}

fail() {
  echo "::error title=sqlsieve::$1"
  exit 2
}

case $1 in
  plan) plan ;;
  install) install ;;
esac
