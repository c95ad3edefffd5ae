#!/usr/bin/env bash
# The Krylov methods on the devices, and their verdict across ranks.
# shellcheck source=test/petsc/common.sh
source "$(dirname "$0")/common.sh"
ours=(-ksp_type clsolve -pc_type clsolve -pc_clsolve_factorization amg)
solved='all(.reason == "CONVERGED_RTOL" and .error < 1e-6)'

for method in auto bicgstab gmres minres; do
  petsc 0 5 "${ours[@]}" -ksp_clsolve_method $method -uneven -steps 2 -scale 1e130
  solves_have "$solved and all(.iterations <= 16)"
done
petsc 0 3 "${ours[@]}" -system wind -transposed -guess -steps 2 -ksp_view -ksp_monitor
solves_have "$solved"
prints 'gmres: '
prints ' 0 KSP Residual norm'
prints '3 KSP Residual norm'
petsc 0 3 -ksp_type clsolve -pc_type clsolve -system wind -ksp_clsolve_restart 40
solves_have "$solved"

# CG needs every row to be symmetric, in any units. The multigrid samples a matrix of this size.
petsc 0 2 "${ours[@]}" -system penalty -scale 1e-100 -ksp_view
prints 'cg: '
for ranks in 1 2; do
  petsc 0 $ranks "${ours[@]}" -system follower -side 44 -scale 1e-100 -ksp_view
  solves_have "$solved and all(.iterations <= 20)"
  prints 'gmres: '
done

# same_verdict REASON OPTION...
same_verdict() {
  local ranks
  for ranks in 1 '5 -uneven'; do
    # shellcheck disable=SC2086
    petsc 0 $ranks "${ours[@]}" "${@:2}"
    solves_have "all(.reason == \"$1\")"
    [[ $1 != CONVERGED* ]] || solves_have 'all(.error < 1e-6)'
  done
}

# The residual alone would pass a wrong x for these two, once aggregates may cross the weak link.
for system in penalty weak_link; do
  case=(-system "$system" -pc_clsolve_strength_threshold 0)
  petsc 0 3 "${ours[@]}" "${case[@]}" -ksp_clsolve_componentwise false
  solves_have 'all(.reason == "CONVERGED_RTOL" and .error > 1e-3)'
  same_verdict CONVERGED_RTOL "${case[@]}"
done
same_verdict CONVERGED_RTOL -system floating
same_verdict CONVERGED_RTOL -system free_lattice -side 8 -null_space
same_verdict CONVERGED_RTOL -system free_lattice -side 8 -null_space -inconsistent
same_verdict CONVERGED_RTOL -system free_lattice -side 8 -null_space -inconsistent -transposed
same_verdict CONVERGED_RTOL -system rounded -null_space -inconsistent
# The null vector of its transpose is another, so b must keep its constant part.
same_verdict CONVERGED_RTOL -system drifting -null_space -ksp_clsolve_method gmres
# This matrix is regular, so b must stay whole, though a null space is given.
petsc 0 3 "${ours[@]}" -system short_step -null_space
solves_have 'all(.reason | startswith("DIVERGED"))'
same_verdict CONVERGED_RTOL -system wind -by poisson
same_verdict CONVERGED_RTOL -interrupt
same_verdict DIVERGED_ITS -system floating -inconsistent -ksp_max_it 40
same_verdict DIVERGED_ITS -ksp_max_it 3

# The rows grow eightfold, and the halo fourfold.
launch=(-x OWN_MEMORY=1)
petsc 0 2 "${ours[@]}" -side 24 -ksp_clsolve_componentwise false
small=$(jq .transferred_bytes solves)
petsc 0 2 "${ours[@]}" -side 48 -ksp_clsolve_componentwise false
solves_have "$solved and all(.transferred_bytes <= 4.5 * $small)"

petsc error 2 -ksp_type clsolve -pc_type jacobi
complains 'needs -pc_type clsolve'
finish
