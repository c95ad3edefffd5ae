#!/usr/bin/env bash
# The example for petsc4py, which only the system's Python may have.
# shellcheck source=test/petsc/common.sh
source "$(dirname "$0")/common.sh"
PYTHONPATH=$(pkg-config --variable=prefix petsc)/lib/python3/dist-packages
export PYTHONPATH
if ! /usr/bin/python3 -c 'import petsc4py'; then
  echo 'Skipped, since there is no petsc4py.'
  exit 77
fi
last=$1
check timeout 120 mpirun --allow-run-as-root --oversubscribe -n 2 \
  sh -c '/usr/bin/python3 "$@" >>out 2>>err' - "$1" "$plugin"
prints 'The middle is at 0.056'
finish
