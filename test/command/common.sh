#!/usr/bin/env bash
# Helpers for tests of the command. They run in a scratch folder, with the command as $1.
set -uo pipefail
clsolve=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
export XDG_CONFIG_HOME=$scratch/configuration CLSOLVE_NO_CACHE=1
passed=0
failed=0

check() {
  if "$@" >/dev/null; then
    ((++passed))
  else
    ((++failed))
    printf 'FAILED: %s\n  after: clsolve %s\n' "$*" "$last"
    cat out err
  fi
}

# expect STATUS ARGUMENT...: runs the command, leaving what it prints in `out` and `err`.
expect() {
  local wanted=$1
  shift
  last=$*
  "$clsolve" "$@" >out 2>err
  check test $? -eq "$wanted"
}

prints() { check grep -qF -- "$1" out; }
complains() { check grep -qF -- "$1" err; }
# To jq, a field that is missing or NaN is null, which is less than any number. This makes a bound on one fail.
strictly() { sed -E 's/((\.[a-z_]+|\.\[[0-9]+\])+) (<=?) /(\1 \/\/ infinite) \3 /g' <<<"$1"; }
json_has() { check jq -en "input | $(strictly "$1")" out; }

# solution_is FILE VALUE...: the numbers of an array file, to 1e-12.
solution_is() {
  local file=$1 IFS=,
  shift
  grep -v '^%' "$file" | tail -n +2 >numbers
  # shellcheck disable=SC2016 # $want is jq's.
  check jq -es --argjson want "[$*]" \
    'length == ($want | length) and ([., $want] | transpose | all(.[0] - .[1] | fabs < 1e-12))' numbers
}

# matrix FILE 'FORMAT FIELD SYMMETRY' LINE...
matrix() {
  local file=$1 banner=$2
  shift 2
  printf '%s\n' "%%MatrixMarket matrix $banner" "$@" >"$file"
}

finish() {
  echo "$passed checks held and $failed did not"
  ((failed == 0))
}
