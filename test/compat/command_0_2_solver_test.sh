#!/usr/bin/env bash
# A script written against the flags and JSON fields for null spaces, errors and time limits.
# shellcheck source=test/compat/common.sh
source "$(dirname "$0")/common.sh"

matrix a.mtx 'coordinate real symmetric' '2 2 3' '1 1 1' '2 1 -1' '2 2 1'
matrix null.mtx 'array real general' '2 1' 1 1
expect 0 solve a.mtx --null-space null.mtx --time-limit 600 --json
json_has '.nullity == 1 and .inconsistency < 1e-8 and .forward_error < 1e-5 and (.emulated | not)'
json_has '(.attempts[0].rationale | length > 0) and (.columns[0] | has("forward_error") and has("inconsistency"))'
finish
