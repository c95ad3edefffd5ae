#!/usr/bin/env bash
# For the tests of the PETSc preconditioner, whose arguments are the program and the plug-in.
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/../command/common.sh"
plugin=$2
# The ranks talk through shared memory alone.
export OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OPENBLAS_NUM_THREADS=1
launch=()

# petsc STATUS RANKS OPTION...: leaves what the ranks print in `out` and `err`, and their JSON in
# `solves`. A STATUS of `error` is any but success and the time limit, which means a deadlock.
petsc() {
  local wanted=$1 ranks=$2 status
  shift 2
  last="on $ranks ranks: $*"
  timeout 120 mpirun --allow-run-as-root --oversubscribe -n "$ranks" "${launch[@]}" \
    "$clsolve" -dll_append "$plugin" "$@" >out 2>err
  status=$?
  if [[ $wanted == error ]]; then
    check test $status -ne 0 -a $status -ne 124
    check test -z "$(grep -E 'terminate called|Caught signal number (6|11)' err)"
  else
    check test $status -eq "$wanted"
  fi
  grep '^{' out >solves
}

solves_have() { check jq -es "length > 0 and ($(strictly "$1"))" solves; }
