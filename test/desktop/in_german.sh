#!/usr/bin/env bash
# Runs a program under Xvfb in a decimal-comma locale, with empty caches and, on PoCL, two devices.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
localedef -i de_DE -f UTF-8 "$scratch/de_DE.UTF-8"
xvfb-run -a env LOCPATH="$scratch" LC_ALL=de_DE.UTF-8 XDG_CACHE_HOME="$scratch" XDG_RUNTIME_DIR="$scratch" \
  QT_QPA_PLATFORM=xcb POCL_DEVICES='pthread pthread' "$@"
