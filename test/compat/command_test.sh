#!/usr/bin/env bash
# Frozen: a script that uses every subcommand, flag and JSON field of release 0.1.
stored=$(realpath "$(dirname "$0")/stored")
# shellcheck source=test/compat/common.sh
source "$(dirname "$0")/common.sh"
has_fields() { for name in "$@"; do json_has "has(\"$name\")"; done; }
matrix a.mtx 'coordinate real symmetric' '2 2 3' '1 1 4' '2 1 2' '2 2 5'
printf '%s\n' 8 12 >b.txt

expect 0 --version
expect 0 --help
expect 0 devices
expect 0 devices --json
json_has 'length > 0'
expect 0 info random:3 --json
has_fields rows cols entries storage field sum frobenius_norm symmetry lower_bandwidth upper_bandwidth \
  longest_row empty_rows zero_diagonals dominant_rows not_finite suggestion
expect 0 source --list --type complex-float --shape gpu --device 0
name=$(head -n 1 out)
expect 0 source "$name" --type complex-float --profile nvidia -o programs
expect 0 source "$name" --type complex-float --output programs
check test -s "programs/$name.cl"
expect 0 tune --device 0 --seconds 0 -o first.json
expect 0 tune --device 0 --seconds 0 --from first.json --output second.json

expect 0 solve a.mtx -b b.txt -x "$stored/solution.mtx" -o x.mtx --method cg --device 0 --profile second.json --json
solution_is x.mtx 1 2
json_has '.converged and .iterations == 0'
has_fields outcome message warnings matrix rows entries method preconditioner precision tolerance attempts \
  relative_residual backward_error relative_error columns shift reciprocal_condition fallback device shape seconds
expect 0 solve a.mtx --rhs b.txt --initial-guess b.txt --output x.mtx --method gmres --restart 5 --fill 1 \
  --tolerance 1e-14 --max-iterations 20 --plot history.svg --precision double --no-cache
solution_is x.mtx 1 2
for method in auto direct lu cholesky mixed bicgstab; do expect 0 solve a.mtx --method $method; done
for kind in ilu0 ic0 jacobi none; do expect 0 solve poisson3d:3 --preconditioner $kind; done
for part in lower upper unit-lower unit-upper; do expect 0 solve a.mtx --triangle $part; done
expect 0 solve convection3d:3 --precision single --memory-limit 512M
expect 1 solve poisson3d:9 --preconditioner none --max-iterations 1
expect 2 solve absent.mtx
expect 3 solve a.mtx --device 'no such device'
finish
