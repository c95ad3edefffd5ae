#!/usr/bin/env bash
# The command's cache of compiled kernels, shared among processes.
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"
unset CLSOLVE_NO_CACHE
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/pocl/kcache}
export XDG_CACHE_HOME="$scratch/my cache é"
cache=$XDG_CACHE_HOME/clsolve
problem=(solve poisson3d:4 --precision single --method cg --preconditioner none)
entries() { find "$cache" -name '*.clsolve' -printf '%i %f\n' | sort; }

filling=(precompile cg --type float)

expect 0 "${problem[@]}" --no-cache
check test ! -e "$cache"
CLSOLVE_NO_CACHE=1 expect 2 "${filling[@]}"
complains 'there is no cache to fill'
expect 2 precompile everything
complains sparse_batch

# eight_at_once LABEL: each must solve, and all to the same bits.
eight_at_once() {
  local k jobs=()
  for k in {1..8}; do
    "$clsolve" "${problem[@]}" -o "x$k.mtx" >"out$k" 2>"err$k" &
    jobs+=($!)
  done
  last="${problem[*]}, eight at once with $1"
  for k in {1..8}; do
    wait "${jobs[k - 1]}"
    check test $? -eq 0
    check cmp "x$k.mtx" x1.mtx
  done
}

eight_at_once "an empty cache"
check test -z "$(cat err?)"
for k in {1..4}; do "$clsolve" "${filling[@]}" >"out$k" 2>"err$k" & done
wait
check test -z "$(cat err?)"
entries >before
check test -s before
expect 0 "${filling[@]}"
check grep -q "^$(wc -l <before) programs .* 0 had to be compiled" out
check test -z "$(find "$cache" -name '*.tmp')"

# With the driver's own cache empty, they all load what is there and replace nothing.
POCL_CACHE_DIR=$scratch/driver eight_at_once "a full cache"
check test -z "$(cat err?)"
check cmp before <(entries)

truncate -s 100 "$cache"/*.clsolve
eight_at_once "a damaged cache"
check grep -q 'a cached program is built again' err?
expect 0 "${filling[@]}"
expect 0 "${problem[@]}"
check test ! -s err

touch file
XDG_CACHE_HOME=$scratch/file expect 0 "${problem[@]}"
expect 2 "${filling[@]}" --cache-folder file/kernels
complains 'cannot write'
finish
