#!/usr/bin/env bash
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"

expect 0 solve poisson3d:8 --json
json_has '.method == "direct" and (.attempts | length == 1 and .[0].reason == "" and .[0].rationale != "")'
expect 0 solve poisson3d:40 --json
json_has '.method == "cg" and .forward_error > .relative_error / 10 and .forward_error < 1e-5'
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
complains 'b is 8.4e-01 of its norm from any that has a solution'
check grep -qx precious x.mtx
printf '1\n0\n0\n-1\n' >through.txt
matrix constant.mtx 'array real general' '4 1' 2 2 2 2
for given in '' '--null-space constant.mtx'; do
  # shellcheck disable=SC2086 # A flag and its value.
  expect 0 solve free.mtx -b through.txt -o level.mtx $given --json
  json_has '.nullity == 1 and .inconsistency < 1e-15 and .warnings == []'
  solution_is level.mtx 1.5 0.5 -0.5 -1.5
done
expect 2 solve free.mtx --null-space b.txt
complains 'column 1 of the null space is no null vector'
expect 2 solve free.mtx --null-space constant.mtx -o constant.mtx
complains 'would replace the null space'

# The last digits of the data decide x, which is written but not called solved.
matrix close.mtx 'array real general' '3 3' .1 .4 .7 .2 .5 .8 .3 .6 .9
printf '.6\n1.5\n2.4\n' >sums.txt
for method in auto direct lu mixed; do
  expect 4 solve close.mtx -b sums.txt --method $method -o "doubted-$method.mtx" --json
  json_has '.outcome == "ill_conditioned" and (.converged | not) and .relative_residual < 1e-14'
  complains 'no correct digit'
  check test -s "doubted-$method.mtx"
done

# The limit is past before the solve begins, and then before a pipe that nobody writes is read.
expect 1 solve poisson3d:8 --time-limit 1e-9 -o x.mtx --json
json_has '.message | contains("time limit")'
mkfifo never.mtx
expect 1 solve never.mtx --time-limit 0.01 -o x.mtx --json
json_has '(.converged | not) and .message == "the time limit of 0.01 s was reached"'
check grep -qx precious x.mtx
expect 0 solve poisson3d:8 --time-limit 1e300
expect 2 solve poisson3d:8 --time-limit 0
complains '--time-limit must be'

if command -v script >/dev/null; then
  last='a solve on a terminal'
  script -qec "$(printf '%q' "$clsolve") solve poisson3d:8 --method cg" /dev/null >out
  check grep -qE '\[#* *\] +[0-9]+% iteration 1, residual' out
  check grep -q 'compiling kernels for their first use: cg' out
fi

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

expect 1 solve poisson3d:8 --fill 0 --max-iterations 2
complains 'a higher max_iterations'
expect 3 solve poisson3d:20 --method direct --memory-limit 8M
complains 'no method fitted in the memory limit'
expect 0 solve poisson3d:20 --memory-limit 8M
expect 2 solve poisson3d:2 --method mixed --memory-limit 1G
complains 'does not go with'
expect 2 solve poisson3d:2 --method direct --fill 1
complains 'goes only with'

# Timings are there only when they are asked for, and their shares add up.
expect 0 solve convection3d:6 --method bicgstab --componentwise false --estimate-error false --timings --json
json_has '.timings | (map(.share) | add - 1 | fabs) < 1e-9 and . == sort_by(-.seconds)'
# shellcheck disable=SC2016 # The variable is jq's.
json_has '.iterations as $n | .timings | any(.kernel == "bicgstab.half_step" and .launches == $n and .groups >= $n)'
expect 0 solve convection3d:6 --timings
check grep -qE '^sparse_residual +[0-9]+ +[0-9]+ +[0-9.]+ +[0-9.]+%$' out
expect 0 solve convection3d:6 --json
json_has 'has("timings") | not'

# The estimate is there for a singular matrix too, if its null vector is given.
matrix free.mtx 'coordinate real symmetric' '2 2 3' '1 1 1' '2 1 -1' '2 2 1'
matrix null.mtx 'array real general' '2 1' 1 1
expect 0 solve free.mtx --null-space null.mtx --json
json_has '.inconsistency < 1e-8 and .forward_error < 1e-5'

finish
