#!/usr/bin/env bash
# One multigrid over several ranks, under PETSc's own Krylov methods.
# shellcheck source=test/petsc/common.sh
source "$(dirname "$0")/common.sh"
amg=(-pc_type clsolve -pc_clsolve_preconditioner amg)
solved='all(.reason == "CONVERGED_RTOL" and .error < 1e-6)'

# as_on_one RANKS OPTION...: the iterations are at most half as many again as on one rank.
as_on_one() {
  local alone
  petsc 0 1 "${amg[@]}" "${@:2}"
  alone=$(jq -s 'map(.iterations) | max' solves)
  petsc 0 "$1" "${amg[@]}" "${@:2}"
  solves_have "$solved and all(.iterations <= 1.5 * $alone)"
}

as_on_one 5 -ksp_type cg -side 24 -steps 2 -ksp_view
prints 'analyses: 1, refreshes: 1'
prints '3 levels'
prints 'type: redundant'
as_on_one 3 -ksp_type cg -system floating -scale -1e-120 -steps 2 -pc_clsolve_reuse_aggregates
as_on_one 3 -ksp_type cg -system quadratic -side 81 -steps 2 -pc_clsolve_reuse_aggregates
as_on_one 4 -ksp_type cg -system lattice -side 12 -modes -steps 2 -pc_clsolve_reuse_aggregates
as_on_one 3 -ksp_type cg -system lattice -side 12 -coordinates -no_blocks
as_on_one 3 -ksp_type cg -system free_lattice -side 12 -null_space -no_blocks

# One aggregate that tied an inclusion to the material around it would treble the iterations.
for ranks in 1 7; do
  petsc 0 $ranks "${amg[@]}" -ksp_type cg -system inclusions -side 41
  solves_have "$solved and all(.iterations <= 13)"
done

as_on_one 4 -ksp_type bicg -system wind -transposed -mismatch -steps 2
solves_have 'all(.mismatch >= 0 and .mismatch < 1e-10)'

for system in poisson floating 'lattice -side 8 -coordinates' 'quadratic -side 41' 'wind -transposed'; do
  # shellcheck disable=SC2086
  petsc 0 5 "${amg[@]}" -uneven -system $system
  solves_have "$solved and all(.iterations <= 20)"
done
petsc 0 4 "${amg[@]}" -scattered -ksp_type cg
solves_have "$solved and all(.iterations <= 20)"
petsc 0 4 "${amg[@]}" -side 2
solves_have "$solved and all(.iterations == 1)"

petsc 0 2 "${amg[@]}" -pc_clsolve_coarsest_size 3000 -side 32 -pc_clsolve_coarse_pc_type gamg -ksp_view
solves_have "$solved"
prints 'type: gamg'
petsc 0 4 "${amg[@]}" -system wind -side 21 -red_black -transposed -ksp_view
solves_have "$solved and all(.iterations <= 30)"
prints 'type: gamg'
# With its threshold, GAMG would leave all the rows to the redundant factors.
petsc 0 2 "${amg[@]}" -system short_step -side 19 -red_black -ksp_view
solves_have "$solved"
check grep -qE 'type is MULTIPLICATIVE, levels=[2-9]' out
petsc 0 4 "${amg[@]}" -system speckles -side 19 -red_black -ksp_type cg
solves_have "$solved and all(.iterations <= 30)"
petsc 0 4 "${amg[@]}" -ksp_type cg -system free_lattice -side 12 -null_space \
  -pc_clsolve_coarsest_size 1000 -pc_clsolve_coarse_pc_type gamg
solves_have "$solved and all(.iterations <= 20)"

for ranks in 1 3; do
  petsc 0 $ranks "${amg[@]}" -ksp_type cg -system lattice -side 12 -late_modes -steps 2
  solves_have "$solved and .[1].iterations < 0.75 * .[0].iterations"
done
as_on_one 3 -ksp_type cg -system lattice -side 12 -coordinates -repeats 3 -no_blocks
petsc error 3 "${amg[@]}" -system lattice -side 8 -coordinates -repeats 3 -pc_clsolve_block_size 1
complains 'give near-null vectors instead'

petsc error 2 "${amg[@]}" -pc_clsolve_smoother ilu
complains 'only on one rank'
finish
