#!/usr/bin/env bash
# Whenever one rank fails, every rank's solve ends with the same reason.
# shellcheck source=test/petsc/common.sh
source "$(dirname "$0")/common.sh"
amg=(-pc_type clsolve -pc_clsolve_factorization amg)

# The last solve is over before the device fails.
ended='(.[:-1] | length > 20 and all(.reason == "DIVERGED_PC_FAILED" and (.pc | test("^FACTOR_(OTHER|OUTMEMORY)$"))))
  and (last | .error < 1e-3)'
brief=(-ksp_rtol 1e-6 -pc_clsolve_coarsest_size 30)
petsc 0 3 "${amg[@]}" "${brief[@]}" -side 8 -ksp_type cg -fail_rank 1 -every 7
solves_have "$ended"
petsc 0 3 "${amg[@]}" "${brief[@]}" -side 8 -ksp_type clsolve -system floating -fail_rank 0 -every 13
solves_have "$ended"
petsc 0 3 "${amg[@]}" "${brief[@]}" -side 8 -ksp_type clsolve -system wind -transposed -fail_rank 2 -every 23
solves_have "$ended"

for method in gmres preonly clsolve; do
  petsc 0 3 "${amg[@]}" -ksp_type $method -bad_row 4095 -steps 2
  solves_have 'map(.pc) == ["FACTOR_NUMERIC_ZEROPIVOT", "FACTOR_NOERROR"] and .[0].reason == "DIVERGED_PC_FAILED"'
done
solves_have 'last | .reason == "CONVERGED_RTOL" and .error < 1e-6'
petsc 0 3 "${amg[@]}" -pc_clsolve_coarse_pc_type bjacobi -pc_clsolve_coarse_sub_pc_factor_zeropivot 10 -ksp_view
solves_have 'all(.reason == "DIVERGED_PC_FAILED" and .pc == "SUBPC_ERROR")'
prints "failed: the last level's solver"
petsc 0 4 "${amg[@]}" -side 21 -red_black -scale nan
solves_have 'all(.reason == "DIVERGED_PC_FAILED" and .pc == "FACTOR_OTHER")'
# Only one rank has enough rows to pass the limit.
petsc 0 4 "${amg[@]}" -uneven -pc_clsolve_memory_limit 100K -ksp_view
solves_have 'all(.reason == "DIVERGED_PC_FAILED" and .pc == "FACTOR_OUTMEMORY")'
prints 'failed: on rank 2: '

CLSOLVE_SHAPE=gpu petsc 0 5 "${amg[@]}" -ksp_type clsolve -system lattice -side 8 -coordinates -uneven
solves_have 'all(.reason == "CONVERGED_RTOL" and .error < 1e-6)'
finish
