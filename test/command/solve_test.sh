#!/usr/bin/env bash
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"

matrix sparse.mtx 'coordinate real general' '3 3 7' '1 1 4' '1 2 -1' '2 1 -2' '2 2 4' '2 3 -1' '3 2 -2' '3 3 4'
matrix dense.mtx 'array real general' '3 3' 4 -2 0 -1 4 -2 0 -1 4
matrix b.mtx 'array real general' '3 1' 2 3 8
matrix b-coordinate.mtx 'coordinate real general' '3 1 3' '3 1 8' '1 1 2' '2 1 3'
printf '2\n3\n8\n' >b.txt

# Built-in problems and defaults.
expect 0 solve convection3d:8 --json
json_has '.converged and .method == "direct" and .preconditioner == "none" and .forward_error < 1e-12'
json_has '.rows == 512 and .entries == 3200 and .relative_residual <= 1e-8 and .relative_error < 1e-6'
json_has '(.device | length > 0) and (.seconds | keys == ["compile", "read", "setup", "solve"])'
expect 0 solve random:70 --json
json_has '.converged and .method == "lu" and .preconditioner == "none" and .backward_error < 1e-14'
expect 0 solve poisson3d:5 --preconditioner none --tolerance 1e-3
prints 'bicgstab, double precision'
prints '(tolerance 0.001)'

# Each method and each form of right-hand side gives the same solution.
for b in b.mtx b-coordinate.mtx b.txt; do
  for arguments in sparse.mtx dense.mtx 'sparse.mtx --method direct' 'sparse.mtx --method lu' 'dense.mtx --method bicgstab'; do
    rm -f x.mtx
    # shellcheck disable=SC2086
    expect 0 solve $arguments -b $b -o x.mtx
    solution_is x.mtx 1 2 3
  done
done

# Three right-hand sides, one of them zero.
matrix several.mtx 'array real general' '3 3' 2 3 8 0 0 0 4 -2 0
for method in auto lu mixed bicgstab gmres; do
  expect 0 solve sparse.mtx --method $method -b several.mtx -o x.mtx --json
  solution_is x.mtx 1 2 3 0 0 0 1 0 0
  json_has '.converged and (.columns | length == 3 and all(.converged)) and .columns[1].relative_residual == 0'
done

# Each iterative method with each preconditioner, and a guess.
for method in cg bicgstab gmres; do
  for preconditioner in ilu0 ic0 jacobi; do
    expect 0 solve poisson3d:6 --method $method --preconditioner $preconditioner -o guess.mtx --json
    json_has ".converged and .method == \"$method\" and .preconditioner == \"$preconditioner\" and .iterations > 2"
  done
  expect 0 solve poisson3d:6 --method $method --initial-guess guess.mtx --json
  json_has '.converged and .iterations == 0'
done
matrix kershaw.mtx 'array real symmetric' '4 4' 3 -2 0 2 3 -2 0 3 -2 3
expect 0 solve kershaw.mtx --method cg --json
json_has '.converged and .preconditioner == "ic0" and .shift == 0.256'

# The plot has a point for the start and for each iteration, and is drawn after a failure too.
expect 1 solve poisson3d:8 --method gmres --restart 2 --max-iterations 3 --plot history.svg
check grep -qE 'points="([0-9.]+,[0-9.]+ ){4}"' history.svg
cp sparse.mtx $'<a&b>\xff\x01.mtx'
expect 0 solve $'<a&b>\xff\x01.mtx' -b several.mtx --plot history.svg
check grep -qF $'<title>&#60;a&#38;b&#62;\xef\xbf\xbd .mtx' history.svg
check test "$(grep -c '<polyline' history.svg)" = 3

for a in sparse.mtx dense.mtx; do
  for case in 'lower 0.5 1 2.5' 'upper 0.8125 1.25 2' 'unit-lower 2 7 22' 'unit-upper 13 11 8'; do
    read -r triangle x1 x2 x3 <<<"$case"
    expect 0 solve $a --triangle "$triangle" -b b.txt -o x.mtx
    solution_is x.mtx "$x1" "$x2" "$x3"
  done
done

matrix complex-b.mtx 'array complex general' '3 1' '2 4' '3 -2' '8 0'
expect 0 solve dense.mtx -b complex-b.mtx -o x.mtx
solution_is x.mtx 1 1 2 0 3 0

matrix three.mtx 'array real general' '1 1' 3
echo 1 >one.txt
expect 0 solve three.mtx -b one.txt -o x.mtx
check grep -qx 0.3333333333333333 x.mtx

# The precision's limit is a warning.
expect 0 solve poisson3d:8 --precision single --tolerance 1e-12 --json
json_has '(.converged | not) and .outcome == "precision_limit" and .backward_error < 1e-6'
complains 'warning:'
expect 0 solve random:70 --precision single --tolerance 1e-12
complains 'single precision allows no better'

# Single precision rounds the second diagonal entry, on whose last digits x depends.
matrix delicate.mtx 'array real general' '2 2' 1 1 1 1.00000125
printf '1\n0\n' >push.txt
expect 4 solve delicate.mtx -b push.txt --precision single --tolerance 1e-6 --json
json_has '.forward_error > 0.005 and .error_bound == null'

# Cholesky, mixed precision and the condition estimate. This matrix's is 1 / (6 * 3/7).
matrix spd.mtx 'coordinate real symmetric' '3 3 5' '1 1 4' '2 1 -1' '2 2 4' '3 2 -1' '3 3 4'
printf '2\n4\n10\n' >spd-b.txt
for method in lu cholesky mixed; do
  expect 0 solve spd.mtx --method $method -b spd-b.txt -o x.mtx --json
  solution_is x.mtx 1 2 3
  json_has ".method == \"$method\" and (.reciprocal_condition - 7 / 18 | fabs) < 1e-6 and .warnings == []"
done
expect 0 solve random:70 --method mixed --json
json_has '.fallback == "none" and .iterations > 0 and .backward_error < 2e-15'
matrix close.mtx 'array real general' '2 2' 1 1 1 1.0000000001
expect 0 solve close.mtx --method mixed
prints 'double (bad_pivot)'
matrix closer.mtx 'array real general' '2 2' 1 1 1 1.0000000000000002
expect 0 solve closer.mtx
complains 'the rounding of b decides x'
expect 0 solve random:200 --method mixed --tolerance 3e-16 --json
json_has '.converged'
matrix vast.mtx 'array real general' '2 2' 1e308 0 1e308 1e308
printf '1e308\n1e308\n' >vast-b.txt
expect 0 solve vast.mtx -b vast-b.txt --json
json_has '.converged and .warnings == []'

# Wilkinson's matrix, whose last column doubles at each step of LU.
wilkinson() {
  awk -v n="$1" 'BEGIN {
    print "%%MatrixMarket matrix array real general\n" n, n
    for (j = 1; j <= n; j++) for (i = 1; i <= n; i++) print (i == j || j == n ? 1 : i > j ? -1 : 0) }'
}
wilkinson 55 >growth.mtx
for method in lu mixed; do
  expect 0 solve growth.mtx --method $method --json
  json_has '.converged and .relative_error < 1e-14'
done
wilkinson 200 >growth.mtx
expect 1 solve growth.mtx --method lu
complains 'rounding errors grew'

# Numerical failures count rows from 1 and leave an earlier solution alone.
echo precious >x.mtx
matrix hollow.mtx 'coordinate real general' '2 2 3' '1 1 1' '1 2 1' '2 1 1'
matrix ones.mtx 'array real general' '2 2' 1 1 1 1
matrix nearly.mtx 'array real general' '3 3' .1 .4 .7 .2 .5 .8 .3 .6 .9
expect 1 solve hollow.mtx --method bicgstab -o x.mtx --json
complains 'row 2 has no diagonal entry'
json_has '(.converged | not) and .relative_residual == null'
expect 1 solve hollow.mtx --triangle lower -o x.mtx
complains 'column 2 is all zeros'
expect 1 solve ones.mtx --method lu -o x.mtx
complains 'the pivot in row 2 is zero'
expect 1 solve ones.mtx --method mixed -o x.mtx
complains 'the pivot in row 2 is zero'
expect 1 solve ones.mtx --method cholesky -o x.mtx
complains 'the pivot in row 2 is not positive'
printf '1\n1e-50\n0\n' >faint-b.txt
expect 0 solve dense.mtx -b faint-b.txt --precision single
complains 'too small for single precision'
expect 1 solve nearly.mtx -b b.txt -o x.mtx
complains 'singular'
expect 1 solve poisson3d:8 --fill 0 --max-iterations 1 -o x.mtx
complains 'iteration limit'
check grep -qx precious x.mtx

# An option that has no effect is named. The others are those of every interface.
expect 0 solve dense.mtx --method lu --restart 5 -x b.txt
complains 'no use for --restart'
complains 'no use for --initial-guess'
expect 0 solve poisson3d:6 --method direct --ordering reverse_cuthill_mckee --single-precision true --memory-limit 1GiB --json
json_has '(.attempts[0].description | test("single precision, in Cuthill-McKee")) and .relative_error < 1e-14 and .error_bound < 1e-12'
expect 0 solve poisson3d:6 --preconditioner ic --fill 1 --preconditioner-precision single --componentwise false --json
json_has '.method == "cg" and .preconditioner == "ic1" and .warnings == []'

# Bad usage and input.
refused() {
  local message=$1
  shift
  expect 2 solve "$@"
  complains "$message"
}
matrix wide.mtx 'array real general' '1 2' 1 2
matrix nan.mtx 'coordinate real general' '2 2 2' '1 1 1' '2 1 nan'
matrix huge.mtx 'array real general' '1 1' 1e100
matrix bad.mtx 'coordinate real general' '2 2 1' '3 1 1'
refused 'MATRIX is required'
refused 'magic' dense.mtx --method magic
refused 'cannot go with --method' dense.mtx --method lu --triangle lower
refused 'not negative' dense.mtx --tolerance=-1
refused 'absent.mtx' absent.mtx
refused 'bad.mtx:3:' bad.mtx
refused 'whole number from 1 to 400' poisson3d:1e9
refused 'needs a square one' wide.mtx --method lu
refused 'needs a square one' wide.mtx --triangle lower
refused 'row 2, column 1 is NaN' nan.mtx
refused 'needs columns of 3' dense.mtx -b one.txt
refused 'range of single precision' huge.mtx --precision single
matrix faint.mtx 'array real general' '2 2' 1 0 0 1e-50
refused 'row 2 is outside the range of single' faint.mtx --precision single
refused 'needs a symmetric matrix' dense.mtx --method cholesky
refused 'CG needs a symmetric matrix' sparse.mtx --method cg
matrix nearly.mtx 'array real general' '2 2' 2 1.005 1 2
refused 'CG needs a symmetric matrix' nearly.mtx --preconditioner ic0 --precision single
matrix hollow.mtx 'coordinate real general' '3 3 3' '1 1 1' '2 1 1' '3 1 1'
refused 'needs a symmetric matrix' hollow.mtx --method cg
refused 'have 1 and 3 columns' sparse.mtx -b several.mtx -x b.txt
refused 'initial-guess does not go with --method qr' sparse.mtx --method qr -x b.txt
refused 'must end in .svg' sparse.mtx --plot b.txt
refused 'a file of its own' sparse.mtx --plot x.svg -o ./x.svg
refused 'cannot go with --precision single' dense.mtx --method mixed --precision single
refused '/dev/full' dense.mtx -o /dev/full
check test ! -s out
refused 'use --method auto' poisson3d:80 --method lu
refused 'there is no folder' dense.mtx -o absent/x.mtx
refused 'would replace the right-hand side' dense.mtx -b b.txt -o b.txt
refused 'use one of natural' dense.mtx --ordering alphabetical
refused "was given '2Q'" dense.mtx --memory-limit 2Q
refused 'would replace the matrix' dense.mtx -o ./dense.mtx
CLSOLVE_SHAPE=round refused 'must be cpu or gpu' dense.mtx

# OpenCL failures.
expect 3 solve dense.mtx --device abacus
complains "no OpenCL device matches 'abacus'"
CLSOLVE_DEVICE=abacus expect 3 solve dense.mtx
complains 'CLSOLVE_DEVICE'
mkdir no-drivers
OCL_ICD_VENDORS=$PWD/no-drivers OCL_ICD_FILENAMES='' expect 3 solve dense.mtx
complains 'pocl-opencl-icd'

# A file's name stays text.
cp dense.mtx $'"odd\\ {} \xff.mtx'
expect 0 solve $'"odd\\ {} \xff.mtx' --json
json_has '.matrix | startswith("\"odd\\ {} ")'

finish
