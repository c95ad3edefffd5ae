#!/usr/bin/env bash
# Options, viewing, failures, and the sharing of devices.
# shellcheck source=test/petsc/common.sh
source "$(dirname "$0")/common.sh"
blocks=(-pc_type bjacobi -sub_pc_type clsolve)
every_block=(-ksp_view ::ascii_info_detail)

petsc 0 1 -pc_type clsolve -help
for option in preconditioner fill ordering pivot_tolerance pivot_boost device profile_file cache_folder; do check grep -qE -- "-pc_clsolve_$option:" out; done

petsc 0 1 -pc_type clsolve -pc_clsolve_fill 1 -pc_clsolve_pivot_boost 0.25 -steps 3 -ksp_view
prints 'preconditioner: ilu, levels of fill: 1'
prints 'boost: 0.25'
prints 'analyses: 1, refreshes: 2'
petsc 0 2 -pc_type asm -sub_pc_type clsolve -steps 2 -ksp_view
prints 'analyses: 1, refreshes: 1'
petsc 0 1 -pc_type clsolve -steps 3 -regrow -ksp_view
prints 'analyses: 3, refreshes: 0'
petsc 0 1 -pc_type clsolve -steps 3 -regrow -turn
solves_have 'all(.error < 1e-6)'

# Only the last rank has the zero pivot. All must hear of it.
for ranks in 2 4; do
  for outer in bjacobi asm; do
    petsc 0 $ranks -pc_type $outer -sub_pc_type clsolve -bad_row 1727
    solves_have "length == $ranks and (all(.reason == \"DIVERGED_PC_FAILED\" and .pc == \"SUBPC_ERROR\"))"
  done
done
petsc 0 1 -pc_type clsolve -bad_row 5 -steps 2
solves_have 'map(.pc) == ["FACTOR_NUMERIC_ZEROPIVOT", "FACTOR_NOERROR"] and .[1].error < 1e-6'
petsc 0 1 -pc_type clsolve -bad_row 5 -bad_value 1e400
solves_have '.[0].pc == "FACTOR_OTHER"'
petsc 0 1 -pc_type clsolve -bad_row 5 -no_diagonal
solves_have '.[0].pc == "FACTOR_STRUCT_ZEROPIVOT"'
petsc 0 1 -pc_type clsolve -pc_clsolve_preconditioner cholesky -drift 0 -bad_row 5 -bad_value -1
solves_have '.[0].pc == "FACTOR_NUMERIC_ZEROPIVOT"'
petsc 0 1 -pc_type clsolve -bad_row 0 -coupled -pc_clsolve_pivot_boost 0.1 -ksp_view -ksp_max_it 3
solves_have '.[0].pc == "FACTOR_NOERROR"'
prints 'boosted pivots: 1'
petsc error 1 -pc_type clsolve -pc_clsolve_preconditioner lu -bad_row 5 -ksp_error_if_not_converged
complains 'the pivot in row 5 of the block is zero'

petsc error 2 "${blocks[@]}" -mat_type baij
complains 'clsolve: it needs a matrix of type aij, not seqbaij'
petsc error 2 "${blocks[@]}" -sub_pc_clsolve_device 'no such'
complains "clsolve: no OpenCL device matches 'no such'"
petsc error 1 -pc_type clsolve -pc_clsolve_pivot_boost -1
complains 'is not negative'

if (($# > 2)); then
  "$3" precompile sparse_factors --cache-folder "$scratch/cache" >/dev/null
  touch -d yesterday "$scratch"/cache/*.clsolve
  petsc 0 2 "${blocks[@]}" -sub_pc_clsolve_cache_folder "$scratch/cache"
  check test -n "$(find "$scratch/cache" -name '*.clsolve' -mmin -60)"
fi

# PoCL stands in for a host with two devices, each with more cores than a rank may have.
launch=(--bind-to none -x 'POCL_DEVICES=pthread pthread' -x POCL_MAX_PTHREAD_COUNT=$((2 * $(nproc))))
petsc 0 4 "${blocks[@]}" -sub_pc_clsolve_device portable "${every_block[@]}"
read -ra numbers < <(grep -oP 'device \K[0-9]+' out | xargs)
check test "${#numbers[@]}" -eq 4
check test "${numbers[0]}" -ne "${numbers[1]}" -a "${numbers[0]}" -eq "${numbers[2]}" -a "${numbers[1]}" -eq "${numbers[3]}"
check test "$(grep -c "compute units: $(($(nproc) < 4 ? 1 : $(nproc) / 4))$" out)" -eq 4

# Richardson applies the preconditioner once an iteration.
counted=(-side 7 -pc_type clsolve -pc_clsolve_device portable -ksp_type richardson -ksp_norm_type none -ksp_max_it 60)
launch=()
petsc 0 1 "${counted[@]}"
solves_have 'all(.error < 1e-6 and .transfers == 0)'
launch=(-x OWN_MEMORY=1)
petsc 0 1 "${counted[@]}"
solves_have 'all(.error < 1e-6 and .transfers == 2 and .transferred_bytes == 2 * 8 * 343)'
petsc 0 1 "${counted[@]}" -pc_clsolve_preconditioner lu -ksp_max_it 4
solves_have 'all(.error < 1e-12 and .transfers == 2)'
finish
