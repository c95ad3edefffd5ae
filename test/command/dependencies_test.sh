#!/usr/bin/env bash
# The command survives the libraries under it. $FAULTS is faulty_dependencies.cpp, built.
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"
ulimit -c 0

with_fault() { CLSOLVE_FAULT=$1 LD_PRELOAD=$FAULTS expect "${@:2}"; }
is_silent_on() { check test "$(grep -c "$1" err)" = 0; }

with_fault compiler 3 solve poisson3d:5
complains 'out of memory in the OpenCL compiler'

if "$clsolve" --version | grep -q 'Scotch.*CeCILL-C'; then
  with_fault none 0 solve poisson3d:32 --method direct
  complains dissecting
  # A driver may probe the cores before that.
  sed -i '1,/dissecting/d' err
  is_silent_on pinned
  for fault in wide-scotch old-scotch; do
    with_fault $fault 0 solve poisson3d:32 --method direct
    is_silent_on dissecting
  done
else
  last=--version
  check test "$(ldd "$clsolve" | grep -c scotch)" = 0
fi

finish
