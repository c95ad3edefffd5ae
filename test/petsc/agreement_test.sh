#!/usr/bin/env bash
# The same solves with PETSc's own factorizations and with clsolve's.
# shellcheck source=test/petsc/common.sh
source "$(dirname "$0")/common.sh"

# agree RANKS 'COMMON OPTIONS' 'FOR PETSC' 'FOR CLSOLVE'
# shellcheck disable=SC2086,SC2016 # Lists of options, and jq's variables.
agree() {
  petsc 0 "$1" $2 $3
  mv solves theirs
  petsc 0 "$1" $2 $4
  solves_have 'all(.reason | startswith("CONVERGED")) and all(.error < 1e-6)'
  check jq -es --slurpfile theirs theirs 'length == ($theirs | length) and ([., $theirs] | transpose
    | all((.[0].iterations - .[1].iterations | fabs) <= 1
          and (.[0].iterations != .[1].iterations or (.[0].error - .[1].error | fabs) < 1e-11)))' solves
}

theirs='-sub_pc_type ilu'
ours='-sub_pc_type clsolve'
for ranks in 1 2 4; do
  agree $ranks '-pc_type bjacobi -steps 3' "$theirs" "$ours"
  agree $ranks '-pc_type asm -steps 2 -ksp_type bcgs' "$theirs" "$ours"
done
agree 1 '' '-pc_type ilu' '-pc_type clsolve'
agree 1 '-mat_type mpiaij' "-pc_type bjacobi $theirs" '-pc_type clsolve'
agree 3 '-idle -steps 2' "-pc_type bjacobi $theirs" '-pc_type clsolve'
agree 2 '-pc_type bjacobi -pc_bjacobi_blocks 6' "$theirs" "$ours"
agree 2 '-pc_type bjacobi -steps 3 -regrow' "$theirs" "$ours"
agree 2 '-pc_type bjacobi -steps 2 -transposed -drift 0.6' "$theirs" "$ours"
agree 2 '-pc_type bjacobi -ksp_type bicg -drift 0.6' "$theirs" "$ours"
agree 3 '-pc_type bjacobi -idle' "$theirs" "$ours"
agree 2 '-pc_type bjacobi' "$theirs -sub_pc_factor_levels 2" "$ours -sub_pc_clsolve_fill 2"
agree 2 '-pc_type bjacobi -ksp_type cg -drift 0 -steps 2' '-sub_pc_type icc' "$ours -sub_pc_clsolve_preconditioner ic"
agree 2 '-pc_type bjacobi -steps 2' '-sub_pc_type lu' "$ours -sub_pc_clsolve_preconditioner lu"
agree 1 '-transposed -ksp_type preonly' '-pc_type lu' '-pc_type clsolve -pc_clsolve_preconditioner lu -pc_clsolve_ordering rcm'
agree 2 '-pc_type bjacobi -ksp_type cg -drift 0 -steps 2' '-sub_pc_type cholesky' "$ours -sub_pc_clsolve_preconditioner cholesky"

for choice in amg 'block-ilu -sub_pc_clsolve_block_size 2' 'ilu -sub_pc_clsolve_single_precision'; do
  # shellcheck disable=SC2086
  petsc 0 2 -pc_type bjacobi -steps 2 $ours -sub_pc_clsolve_preconditioner $choice
  solves_have 'all(.reason | startswith("CONVERGED")) and all(.error < 1e-6)'
done

direct='pc_factor_mat_solver_type clsolve'
agree 1 '-pc_type lu -ksp_type preonly -steps 3 -turn' '' "-$direct"
agree 1 '-pc_type lu -ksp_type preonly -steps 2 -regrow -transposed' '' "-$direct"
agree 1 '-pc_type cholesky -ksp_type preonly -drift 0 -bad_row 5 -bad_value -3 -coupled -steps 2' '' "-$direct"
agree 1 '-pc_type cholesky -ksp_type preonly -drift 0 -mat_type sbaij -mat_ignore_lower_triangular' '' "-$direct"
agree 3 '-pc_type bjacobi -idle -sub_pc_type lu -steps 2' '' "-sub_$direct"
# shellcheck disable=SC2086
petsc 0 1 -pc_type lu -$direct -steps 2 -ksp_view
prints 'package used to perform factorization: clsolve'
check test -z "$(grep 'analyses: 2' out)"
petsc 0 1 -pc_type lu -ksp_view
prints 'package used to perform factorization: petsc'
# shellcheck disable=SC2086
petsc 0 1 -pc_type lu -$direct -bad_row 5 -bad_value 1e400 -coupled
solves_have 'all(.reason == "DIVERGED_PC_FAILED")'

CLSOLVE_SHAPE=gpu agree 2 '-pc_type bjacobi -steps 2' "$theirs" "$ours"
finish
