#!/usr/bin/env bash
# The harness's own behaviour, and that it catches faults. $1 is its copy that can plant them.
runtimes=$(realpath "$(dirname "$0")/../../tools/runtimes")
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"
report_has() { check jq -e "$1" report.json; }

expect 0 --list
prints 'gpu/variants/factors.complex_float.int64.base_1.one_launch'
prints 'cpu/lu/square_tall_and_wide/complex_double'
expect 2 no-such-case
expect 2 --device abacus
expect 2 --profile abacus
expect 2 --profile absent.json
complains 'absent.json: it cannot be read'
expect 2 --json same --junit same
CLSOLVE_PROFILE=nvidia expect 0 --shape cpu --list
expect 0 --quick --profile nvidia --list
prints variants/clblast.float.columns
prints variants/clblast.float.large_kernel
expect 2 --json absent/report.json cpu/copies/misuse

expect 0 --tiny --seed 7 --json report.json --junit report.xml cpu/copies/a_source cpu/krylov/elasticity
report_has '[.passed, .failed, .skipped, .seed] == [1, 0, 1, 7] and (.device, .driver | length > 0)'
report_has '.cases | sort_by(.result) | map(.result) == ["passed", "skipped"] and .[1].reason != ""'
check grep -q 'tests="2" failures="0" skipped="1"' report.xml
expect 0 --json report.json gpu/budgets/a_grid
report_has '.skipped == 1 and (.cases[0].reason | contains("CPU shape"))'

# The command that repeats a failure holds the program's name, which XML may not be able to.
ln -s "$clsolve" $'a\xef\xbf\xbe\x01'
CLSOLVE_FAULT_FIND='a.conjugated ? conjugate(stored) : stored' CLSOLVE_FAULT_PLANT=stored \
  clsolve=$'./a\xef\xbf\xbe\x01' expect 1 --tiny --seed 5 --seeds 3 --junit report.xml cpu/copies/between
check grep -qF $'a\xef\xbf\xbd ' report.xml
prints '--seed 5 --time-limit'

# No case may depend on luck. These are the ones whose inputs come nearest to it.
expect 0 --tiny --seed 90201 --seeds 20 gpu/mixed/each_fallback
expect 0 --tiny --seeds 300 cpu/mixed/pivot_growth cpu/conditions/estimates_are_close_and_not_too_small/float
expect 0 --seed 80 cpu/krylov/scaling_changes_nothing/float
expect 0 --tiny --seed 7 --seeds 3 --json report.json cpu/copies/a_source
report_has '.passed == 1 and (.cases[0].repeat | contains("--seed 9 "))'

# caught CASE FIND PLANT: the case passes as it is, and fails with the fault.
caught() {
  expect 0 --tiny "$1"
  CLSOLVE_FAULT_FIND=$2 CLSOLVE_FAULT_PLANT=$3 expect 1 --tiny --json report.json "$1"
  complains 'a fault was planted'
  report_has '.failed > 0 and (.cases | all(.reason | contains("building") | not))'
}
caught cpu/copies/between 'a.conjugated ? conjugate(stored) : stored' 'stored'
caught gpu/triangular_solves/every_mix '= row < m && col < n' '= row + 1 < m && col < n'
caught gpu/triangular_solves/every_mix '= row < m && col < n' '= row <= m && col < n'
caught cpu/lu/every_layout 'best = size > best ? size : best;' 'best = best < 0 ? size : best;'
caught gpu/csr/sorting_is_stable_at_every_length/float 'key[i] = first < second ? first : second;
      key[j] = first < second ?' 'key[i] = first >> 32 < second >> 32 ? first : second;
      key[j] = first >> 32 < second >> 32 ?'
caught cpu/ilu0/matches_the_host_on_random_patterns/float 'if (at >= 0) values[at]' 'if (at > 3) values[at]'

# The command that a failure prints repeats it.
repeat=$(sed -n 's/^To repeat it: //p' out)
check env CLSOLVE_FAULT_FIND='if (at >= 0) values[at]' CLSOLVE_FAULT_PLANT='if (at > 3) values[at]' \
  bash -c "$repeat; test \$? = 1"
check bash -c "$repeat"

# A kernel that never ends, or crashes its driver, costs only its own case.
one_of_two=("$("$clsolve" --list cpu/triangular_solves/the_diagonal_check | head -n 1)" gpu/copies/a_source)
CLSOLVE_FAULT_FIND='FOR_EACH(at, size * count) {' \
  CLSOLVE_FAULT_PLANT='while (atomic_or(codes, 0) != 7); FOR_EACH(at, size * count) {' \
  expect 1 --tiny --time-limit 5 --json report.json "${one_of_two[@]}"
report_has '[.failed, .passed] == [1, 1] and (.cases[0].reason | contains("did not end within 5 seconds"))'

CLSOLVE_FAULT_FIND='FOR_EACH(at, size * count) {' \
  CLSOLVE_FAULT_PLANT='*(volatile global int*)8 = 0; FOR_EACH(at, size * count) {' \
  expect 1 --tiny --json report.json "${one_of_two[@]}"
report_has '[.failed, .passed] == [1, 1] and (.cases[0].reason | contains("Segmentation fault"))'

if command -v oclgrind >/dev/null; then
  simulated() { "$runtimes" oclgrind "$clsolve" --tiny gpu/triangular_solves/a_conjugated >out 2>err; }
  check simulated
  CLSOLVE_FAULT_FIND='at, unit);
    SYNC();' CLSOLVE_FAULT_PLANT='at, unit);' simulated
  check test $? -ne 0
  complains 'data race'
fi

finish
