#!/usr/bin/env bash
# Holds the C interface to each recorded one. Functions may be added, but none changed or removed.
#   abi_test.sh LIBRARY      a shared library of the C functions alone, with debugging information
# To record a release: abidw --no-corpus-path --no-comp-dir-path --no-show-locs --drop-undefined-syms \
#   --exported-interfaces-only --short-locs --no-elf-needed --headers-dir include --drop-private-types LIBRARY | gzip -9n
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

compare() { abidiff --no-added-syms --no-architecture --suppressions "$here/opaque.suppr" "$@"; }

for recorded in "$here"/stored/c-*.abi.gz; do
  gunzip -c "$recorded" >"$scratch/old.abi"
  compare "$scratch/old.abi" "$1"
done

# A planted change of one argument's type is found.
sed "0,/name='int64_t' type-id='[^']*'/s//name='int64_t' type-id='$(
  sed -n "s/.*<type-decl name='int' .* id='\([^']*\)'.*/\1/p" "$scratch/old.abi" | head -n 1
)'/" "$scratch/old.abi" >"$scratch/changed.abi"
status=0
compare "$scratch/changed.abi" "$1" >/dev/null || status=$?
((status & 4))
