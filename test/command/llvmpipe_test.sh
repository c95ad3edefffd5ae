#!/usr/bin/env bash
# On llvmpipe, a problem is solved rightly or refused. Run it under `tools/runtimes rusticl`.
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"

CLSOLVE_DEVICE='' expect 3 solve poisson3d:3
complains "choose the device 'llvmpipe'"

# chain ROWS: each unknown is the one before it, so substitution takes a round for each.
chain() {
  awk -v n="$1" 'BEGIN { for (i = 1; i <= n; ++i) { print i, i, 1; if (i > 1) print i, i - 1, -1 } }' >a.txt
  matrix b.mtx 'coordinate real general' "$1 1 1" '1 1 1'
}
chain 100
expect 0 solve a.txt -b b.mtx --triangle lower -o x.csv
check test "$(uniq x.csv)" = 1.0
chain 200000
expect 3 solve a.txt -b b.mtx --triangle lower
complains 'too large for llvmpipe'

finish
