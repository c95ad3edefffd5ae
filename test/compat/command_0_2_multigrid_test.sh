#!/usr/bin/env bash
# A script written against the flags and JSON fields of multigrid.
# shellcheck source=test/compat/common.sh
source "$(dirname "$0")/common.sh"

matrix a.mtx 'coordinate real symmetric' '2 2 3' '1 1 4' '2 1 1' '2 2 4'
matrix place.mtx 'array real general' '1 2' 0 0
matrix mode.mtx 'array real general' '2 1' 1 1
expect 0 solve a.mtx --method minres --preconditioner amg --preconditioner-precision single \
  --block-size 2 --coordinates place.mtx --near-null mode.mtx --json
json_has '.converged and .method == "minres" and .preconditioner == "amg"'
json_has '.multigrid | .rows == [2] and .entries == [4] and .block_size == 2 and .coarsened
  and .grid_complexity == 1 and .operator_complexity == 1'
for name in schur block-jacobi block-ilu block-ic; do
  expect 0 solve a.mtx --preconditioner $name --block-size 1
done
finish
