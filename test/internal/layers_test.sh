#!/usr/bin/env bash
# Checks that includes point one way. docs/architecture.md has the layers.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

# A layer may include itself and those of a lower rank. Equal ranks meet only through lower ones.
declare -A rank=([core]=0 [codegen]=1 [runtime]=2 [blas]=3 [lapack]=4 [sparse]=5 [graph]=6 [distributed]=6 [operator]=7
  [precond]=8 [multigrid]=8 [krylov]=8 [accuracy]=9 [direct]=10 [methods]=11 [batch]=11 [solver]=12 [io]=13)
# The layer that implements each public header. A header that is missing here is a fault.
declare -A home=([types]=core [version]=core [error]=core [views]=core [host_matrix]=core [detail/export]=core
  [detail/matrix_ref]=core [detail/files]=core [device]=codegen [source]=codegen [tuning]=codegen
  [buffer]=runtime [context]=runtime [offset_table]=runtime [profile_file]=runtime [timings]=runtime
  [detail/counts]=runtime [shape_table]=runtime [blas]=blas [ldl]=lapack [qr]=lapack [inverse]=lapack
  [tridiagonal]=lapack
  [dense]=blas [pivot_status]=blas [condition]=lapack [csr]=sparse [csr_matrix]=sparse [prepare]=graph
  [any_preconditioner]=operator [linear_operator]=operator [factors]=precond [mixed]=direct [direct]=direct
  [krylov]=krylov [bsr]=sparse [block_factors]=precond [amg_options]=operator [amg]=methods [outcome]=core
  [dense_solve]=direct [schur]=direct [sparse_least_squares]=direct [options]=methods
  [solver]=methods [methods]=methods [precompile]=runtime [properties]=solver [matrix_market]=io
  [detail/input]=io [sparse_batch]=batch [detail/ranks]=distributed [detail/distributed]=operator)

# Prints each include in the tree at $1 that points the wrong way.
faults_in() {
  local file header from to
  cd "$1"
  while IFS=: read -r file header; do
    from=${file#lib/} from=${from%%/*}
    header=${header#'#include '?} header=${header%.hpp?}
    to=${header%%/*}
    [[ $to != clsolve ]] || to=${home[${header#clsolve/}]:-unknown}
    [[ $to == "$from" ]] || ((${rank[$to]:-99} < ${rank[$from]:--1})) || echo "$file includes $header"
  done < <(grep -rE '^#include ("|<clsolve/)' lib --include='*pp' --exclude-dir=adapters)
  # The adapters and the command are clients of the public API.
  grep -rE "^#include \"(\.\./|($(IFS='|' && echo "${!rank[*]}"))/)" lib/adapters app include || true
}

faults=$(faults_in "$root")
[[ -z $faults ]] || { echo "$faults" && exit 1; }

# Each kind of fault is found when it is planted.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{lib/{blas,krylov,new,adapters},app,include}
echo '#include "lapack/lange.hpp"' >"$scratch/lib/blas/up.cpp"
echo '#include <clsolve/solver.hpp>' >"$scratch/lib/blas/public.cpp"
echo '#include "precond/factors.hpp"' >"$scratch/lib/krylov/across.cpp"
echo '#include "core/fail.hpp"' | tee "$scratch"/{lib/new/unknown,lib/adapters/inside,app/inside}.cpp >/dev/null
test "$(faults_in "$scratch" | wc -l)" -eq 6
