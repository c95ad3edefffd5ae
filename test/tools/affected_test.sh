#!/usr/bin/env bash
# What tools/affected chooses in the build folder $1, which must be built.
build=$1
# A language into which binutils are translated.
export LC_ALL=C.UTF-8 LANGUAGE=fr
# shellcheck source=test/tools/common.sh
source "$(dirname "$0")/common.sh"
affected() { python3 "$root/tools/affected/main.py" "$@"; }

# chooses FILE 'TEST...' 'TEST...': after a change to the file, the first tests run and the second are named as left out.
chooses() {
  local name
  affected tests "$build" "$build" <<<"$1" >chosen 2>out
  for name in $2; do grep -qxF "$name" chosen; done
  for name in $3; do
    lacks "^$name\$" chosen
    grep -qwF "$name" out
  done
}

test "$(affected targets "$build" -R '^lu\.cpu$')" = bin/clsolve-test
test "$(affected targets "$build" -R '^consumer\.installed$')" = all
test -z "$(affected targets "$build" -R '^tools\.dev$')"

# The rest needs a program that comes with the linter.
command -v clang-scan-deps-22 >/dev/null || exit 77
affected units "$build" <<<lib/solver/planner.cpp >out
test "$(wc -l <out)" = 1
grep -q 'solver/planner.cpp\|unity_solver' out
affected units "$build" <<<README.md >out
test ! -s out

through_a_plugin=$([[ ! -f $build/bin/clsolve-test-petsc_client ]] || echo compat.petsc_client)
chooses lib/solver/planner.cpp 'solvers.cpu singular command.solve' 'lu.cpu qr.gpu csr.cpu tools.dev'
chooses lib/methods/registry.cpp "solvers.cpu $through_a_plugin" 'lu.cpu tools.dev'
# The solver's suite calls this launcher only through the library.
chooses lib/blas/gemm.cpp 'solvers.cpu qr.gpu products.gpu' tools.dev
# One shape has this kernel.
chooses cl/lapack/getrf_gpu.cl 'lu.gpu lu.gpu.oclgrind mixed.gpu' 'lu.cpu lu.cpu.oclgrind csr.gpu'
chooses test/command/solve_test.sh command.solve 'command.inspect solvers.cpu'
# No rule knows this one.
chooses cmake/embed.cmake 'lu.cpu csr.gpu command.solve' ''
