#!/usr/bin/env bash
# A program for hypre's AMS gives its hints to the plug-in, unchanged.
# shellcheck source=test/petsc/common.sh
source "$(dirname "$0")/common.sh"

petsc 0 1 -ksp_type cg -ksp_rtol 1e-9 -pc_type clsolve -pc_clsolve_preconditioner amg
solves_have 'all(.iterations <= 25 and .error < 1e-6)'
finish
