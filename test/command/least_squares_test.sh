#!/usr/bin/env bash
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"

# The line 1 + 2 t through t = 0, 1, 2, 3, with errors 1, -1, -1, 1.
matrix line.mtx 'array real general' '4 2' 1 1 1 1 0 1 2 3
printf '2\n2\n4\n8\n' >b.txt
expect 0 solve line.mtx -b b.txt -o x.mtx --json
solution_is x.mtx 1 2
json_has '.converged and .method == "qr" and .rows == 4 and .cols == 2 and .rank == 2'
json_has '(.residual_norm - 2 | fabs) < 1e-12 and .backward_error < 1e-15 and .warnings == []'
expect 0 solve line.mtx -b b.txt
prints '2 of 2'
prints '2 (2-norm)'
expect 2 solve line.mtx
complains 'no b is given'

# The shortest solution of a wide system, and of a square one of lower rank.
matrix wide.mtx 'coordinate real general' '2 3 3' '1 1 3' '1 3 4' '2 2 2'
printf '25\n2\n' >b2.txt
expect 0 solve wide.mtx -b b2.txt -o x.mtx
solution_is x.mtx 3 1 4
expect 0 solve wide.mtx -b b2.txt --json
json_has '.rank == 2 and .relative_error == null and .warnings == []'
matrix twice.mtx 'array real general' '2 2' 1 0 1 0
expect 0 solve twice.mtx -b b2.txt -o x.mtx --method qr --json
solution_is x.mtx 12.5 12.5
json_has '.rank == 1 and (.residual_norm - 2 | fabs) < 1e-12'
complains 'rank 1 to working precision, not 2'

matrix tiny.mtx 'array real general' '2 1' 1e-300 0
printf '1e300\n0\n' >huge.txt
expect 1 solve tiny.mtx -b huge.txt -o none.mtx
complains overflows
check test ! -e none.mtx
matrix vast.mtx 'coordinate real general' '90000 80000 1' '1 1 1'
matrix load.mtx 'coordinate real general' '90000 1 1' '1 1 1'
expect 0 solve vast.mtx -b load.mtx --json
json_has '.converged and .method == "direct" and .rank == 1 and .residual_norm == 0'
expect 3 solve vast.mtx -b load.mtx --memory-limit 1M
complains 'more than the memory allowed'
expect 2 solve line.mtx -b b2.txt
complains 'columns of 4'

finish
