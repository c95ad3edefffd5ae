#!/usr/bin/env bash
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"

expect 0 solve poisson3d:8 --json
json_has '.method == "cg" and .preconditioner == "ic0" and (.attempts | length == 1 and .[0].reason == "")'
expect 0 solve poisson3d:8 --method direct --json
json_has '.converged and .method == "direct" and .attempts[0].description == "sparse Cholesky, in minimum degree order"'
expect 0 solve convection3d:8 --method gmres --json
without_fill=$(jq .iterations out)
for method in auto gmres; do
  expect 0 solve convection3d:8 --method $method --fill 2 --json
  json_has ".converged and .preconditioner == \"ilu2\" and .iterations < $without_fill"
done
expect 0 solve convection3d:8 --method auto --preconditioner jacobi --json
json_has '.converged and .preconditioner == "jacobi"'

# A cyclic shift has nothing on its diagonal.
matrix shift.mtx 'coordinate real general' '4 4 4' '1 2 1' '2 3 2' '3 4 4' '4 1 8'
printf '2\n6\n16\n8\n' >b.txt
expect 0 solve shift.mtx -b b.txt -o x.mtx
prints 'matched'
solution_is x.mtx 1 2 3 4

echo precious >x.mtx
matrix unmatched.mtx 'coordinate real general' '4 4 6' '1 1 1' '1 3 1' '1 4 1' '2 2 1' '3 2 1' '4 4 1'
expect 1 solve unmatched.mtx -o x.mtx --json
complains 'structurally singular: row 3 cannot be matched'
json_has '(.converged | not)'
matrix free.mtx 'coordinate real symmetric' '4 4 7' '1 1 1' '2 1 -1' '2 2 2' '3 2 -1' '3 3 2' '4 3 -1' '4 4 1'
for method in auto direct; do
  expect 1 solve free.mtx --method $method -b b.txt -o x.mtx
  complains 'singular to working precision'
done
check grep -qx precious x.mtx

# A bar whose ends are held at 0 and 1 by a penalty, so that x is a straight line.
awk 'BEGIN {
  print "%%MatrixMarket matrix coordinate real symmetric\n41 41 81"
  for (i = 1; i <= 41; i++) print i, i, (i == 1 || i == 41 ? 1e30 : 2)
  for (i = 2; i <= 41; i++) print i, i - 1, -1 }' >penalty.mtx
matrix penalty-b.mtx 'coordinate real general' '41 1 1' '41 1 1e30'
for method in auto cg bicgstab gmres; do
  expect 0 solve penalty.mtx -b penalty-b.mtx --method $method --preconditioner jacobi -o line.mtx
  check jq -es 'to_entries | length == 41 and all(.value - .key / 40 | fabs < 1e-5)' <(tail -n 41 line.mtx)
done

expect 1 solve poisson3d:8 --max-iterations 2
complains 'a higher --max-iterations'
expect 3 solve poisson3d:20 --method direct --memory-limit 8M
complains 'no method fits in the memory allowed'
expect 0 solve poisson3d:20 --memory-limit 8M
expect 2 solve poisson3d:2 --method lu --memory-limit 1G
complains 'goes only with'
expect 2 solve poisson3d:2 --method direct --fill 1
complains 'goes only with'

# Timings are there only when they are asked for, and their shares add up.
expect 0 solve convection3d:6 --timings --json
json_has '.timings | (map(.share) | add - 1 | fabs) < 1e-9 and . == sort_by(-.seconds)'
# shellcheck disable=SC2016 # The variable is jq's.
json_has '.iterations as $n | .timings | any(.kernel == "bicgstab.half_step" and .launches == $n and .groups >= $n)'
expect 0 solve convection3d:6 --timings
check grep -qE '^spmv +[0-9]+ +[0-9]+ +[0-9.]+ +[0-9.]+%$' out
expect 0 solve convection3d:6 --json
json_has 'has("timings") | not'

finish
