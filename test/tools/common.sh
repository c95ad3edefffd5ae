#!/usr/bin/env bash
# Helpers for tests of the scripts in tools/. They run in a scratch folder, on stand-ins for what the scripts call.
set -Eeuo pipefail
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"; cat out' ERR
# shellcheck disable=SC2034 # The tests use it.
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# stand_in FILE COMMANDS
stand_in() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# lacks PATTERN FILE
lacks() { [[ -f $2 ]] && ! grep -q -- "$1" "$2"; }
