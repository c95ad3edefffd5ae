#!/usr/bin/env bash
# Solves matrices of the SuiteSparse collection, from $CLSOLVE_TEST_DATA/matrices/NAME.mtx.gz.
if [[ ! -d ${CLSOLVE_TEST_DATA:-}/matrices ]]; then
  echo "skipped: set CLSOLVE_TEST_DATA to a folder that holds matrices/"
  exit 77
fi
data=$(realpath "$CLSOLVE_TEST_DATA")/matrices
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"

for name in west0479 orani678 young1c; do
  expect 0 solve "$data/$name.mtx.gz" --method lu --json
  json_has '.converged and .relative_residual <= 1e-8'
done
for name in sherman5 orsirr_1 memplus jnlbrng1; do
  expect 0 solve "$data/$name.mtx.gz" --method bicgstab --json
  json_has '.converged and .preconditioner == "ilu0" and .relative_residual <= 1e-8'
done
expect 1 solve "$data/west0479.mtx.gz" --method bicgstab
complains 'row 1 has no diagonal entry'

# The GPU shape is slow on a CPU, so it gets only those that need a method of each kind.
everything=("$data"/*.mtx.gz)
[[ ${CLSOLVE_SHAPE:-} != gpu ]] || everything=("$data"/{lund_a,e05r0500,impcol_a,young1c}.mtx.gz)
for file in "${everything[@]}"; do
  # The rounding of this one's entries would change its x by thousands.
  status=$([[ $file == *lhr07* ]] && echo 4 || echo 0)
  expect "$status" solve "$file" --json
  json_has '.relative_residual <= 1e-8 and .method != "lu" and .method != "cholesky"'
  expect "$status" solve "$file" --method direct --json
  json_has '.backward_error <= 1e-14'
done

finish
