#!/usr/bin/env bash
# Under any limit on its addresses, the command ends with a result or says that memory ran out.
# STEP sets the megabytes between limits.
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"
ulimit -c 0
export POCL_MAX_PTHREAD_COUNT=2

# sweep FIRST STEP ARGUMENT...: raises the limit until the problem is solved, and then a little more.
sweep() {
  local megabytes=$1 solved=0 refused=0
  while ((solved < 2 && megabytes < 30000)); do
    last="${*:3}, within $megabytes MB"
    [[ -z ${COLD:-} ]] || { rm -rf kernels && local -x POCL_CACHE_DIR=$PWD/kernels; }
    if timeout 200 prlimit --as=$((megabytes * 1000000)) "$clsolve" solve "${@:3}" >out 2>err; then
      ((++solved))
    else
      check test $? -le 3
      check grep -q memory err
      ((++refused))
    fi
    # With many cores, the drivers are not even started for a long while.
    if grep -q 'OpenCL drivers' err; then ((megabytes += 100)); else ((megabytes += ${STEP:-$2})); fi
  done
  check test $((solved > 0 && refused > 0)) = 1
}

sweep 150 37 poisson3d:40 --method direct
sweep 300 61 poisson3d:70
COLD=1 sweep 300 47 random:300 --method lu

finish
