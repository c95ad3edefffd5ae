#!/usr/bin/env bash
# Multigrid, the block preconditioners and MINRES, with the files that describe the nodes.
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"

expect 0 solve poisson3d:16 --preconditioner amg --json
json_has '.method == "cg" and .preconditioner == "amg" and .iterations < 25 and .relative_error < 1e-6'
json_has '.multigrid | .rows[0] == 4096 and (.rows | length) > 1 and .coarsened'
expect 0 solve convection3d:10 --preconditioner amg
prints 'bicgstab with amg'
prints 'operator complexity'
expect 0 solve poisson3d:6 --method cg --preconditioner-precision single --json
json_has '.preconditioner == "ic0" and .multigrid == null'

# Two nodes of a plane body, and a constraint on the first unknown.
matrix body.mtx 'coordinate real symmetric' '4 4 7' '1 1 4' '2 1 1' '2 2 4' '3 1 -1' '3 3 4' '4 3 1' '4 4 4'
matrix saddle.mtx 'coordinate real symmetric' '3 3 3' '1 1 2' '2 2 4' '3 1 1'
matrix b.mtx 'array real general' '3 1' 5 8 1
matrix nodes.mtx 'array real general' '2 2' 0 1 0 0
matrix unknowns.mtx 'array integer general' '4 2' 0 0 1 1 0 0 0 0
matrix row.mtx 'array real general' '1 4' 1 1 1 1
matrix complex.mtx 'array complex general' '4 1' '1 0' '1 0' '1 0' '1 1'
for places in nodes.mtx unknowns.mtx; do
  expect 0 solve body.mtx --coordinates $places
  prints 'dense Cholesky'
  expect 0 solve body.mtx --coordinates $places --method cg --json
  json_has '.preconditioner == "amg" and .multigrid.block_size == 2 and .relative_error < 1e-8'
done
expect 0 solve body.mtx --near-null row.mtx --block-size 1
expect 0 solve body.mtx --preconditioner block-ilu --block-size 2 --json
json_has '.preconditioner == "block-ilu" and .iterations == 1'
for choice in '--method minres' '--preconditioner amg'; do
  # shellcheck disable=SC2086 # A flag and its value.
  expect 0 solve saddle.mtx -b b.mtx -o x.mtx $choice --tolerance 1e-14
  prints 'minres with schur'
  solution_is x.mtx 1 2 3
done

expect 2 solve body.mtx --near-null b.mtx
complains 'need 4 rows'
expect 2 solve body.mtx --near-null complex.mtx
complains 'complex.mtx: the near-null vectors must be real'
expect 2 solve body.mtx --block-size 3
complains 'blocks of 3 do not divide'
expect 0 solve body.mtx --coordinates nodes.mtx --preconditioner ilu0
complains 'no use for --coordinates'
expect 2 solve body.mtx --coordinates nodes.mtx --method qr
complains '--coordinates does not go with'
expect 2 solve body.mtx --coordinates nodes.mtx -o nodes.mtx
complains 'would replace the coordinates'
expect 2 solve convection3d:3 --method minres
complains 'MINRES needs a symmetric matrix'
finish

# The three edges of a triangle.
matrix edges.mtx 'coordinate real symmetric' '3 3 6' '1 1 2' '2 1 -1' '2 2 2' '3 1 1' '3 2 -1' '3 3 2'
matrix gradient.mtx 'coordinate integer general' '3 3 6' '1 1 -1' '1 2 1' '2 1 -1' '2 3 1' '3 2 -1' '3 3 1'
matrix corners.mtx 'array real general' '3 2' 0 1 0 0 0 1
expect 0 solve edges.mtx --gradient gradient.mtx --coordinates corners.mtx --method cg --json
json_has '.preconditioner == "amg" and .relative_error < 1e-8'
expect 2 solve edges.mtx --gradient gradient.mtx
complains 'a gradient needs coordinates'
