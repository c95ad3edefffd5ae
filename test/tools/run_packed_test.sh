#!/usr/bin/env bash
# What tools/run-packed leaves and prints when its steps pass, fail or hang, and when it is killed.
# shellcheck disable=SC2016 # The stand-ins expand their own arguments.
# shellcheck source=test/tools/common.sh
source "$(dirname "$0")/common.sh"
export NVIDIA_OPENCL=$PWD/driver.so TMPDIR=$PWD/temporary
mkdir "$TMPDIR"
for program in clinfo clsolve{,-test,-conformance,-bench}; do stand_in "pack/bin/$program" 'echo "fine: $*"'; done
# This one has 40 cases, and hangs in the case $HANGS.
stand_in pack/bin/clsolve-conformance '
case "$*" in *--list*) seq -f "gpu/suite/case_%02g" 40 | grep -e "${4:-}"; exit ;; esac
shift 4
for name; do
  printf "[1/$#] %s " "$name"
  [ "$name" != "$HANGS" ] || exec sleep 60
  echo passed
done'
cp "$root/tools/run-packed" pack/run

# ends STATUS
ends() {
  local status=0
  wait "$run" || status=$?
  test $status -eq "$1"
}
begin() {
  rm -rf 'the results' hung
  pack/run 'the results' "$@" >out 2>&1 &
  run=$!
}
# Checks that the archive is all there is, and unpacks it into results/.
unpack() {
  test "$(ls -A 'the results')" = results.tar.gz
  rm -rf results
  tar -xzf 'the results/results.tar.gz'
}
# eventually COMMAND...
eventually() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.1
  done
  false
}
archive_has() { tar -xzOf 'the results/results.tar.gz' 2>/dev/null | grep "$1" >/dev/null; }
# A process that nobody has waited for stays as a zombie.
has_ended() { ! grep -sq '^State:.[^Z]' "/proc/$(<hung)/status"; }

begin
ends 0
unpack
grep -q 'fine: tune' results/tune.log
grep -qx 'bench-viennacl-sparse: passed' results/summary.txt
test "$(sed -n 's/: passed$//p' out | head -n 5 | xargs)" = 'clinfo bench-solver bench-solver-host bench-multigrid bench-direct-alone'
test "$(cat results/harness-*.log | grep -c ' passed$')" = 40
grep -qx 'harness: 0 of 40 cases were not reached' out
lacks fine out
test -z "$(ls -A "$TMPDIR")"
# It may take 4 seconds more to give up on a step, and it must have time to save.
test "$(sed -n 's/^time limit: \(.*\) s/\1/p' out)" -le 530

# A stage runs alone, and so do some of the harness's cases.
CASES=case_1 begin harness
ends 0
grep -qx 'harness: 0 of 10 cases were not reached' out
lacks 'clinfo\|bench\|unit-tests' out
CASES=abacus begin harness
ends 1
begin abacus
ends 2
grep -q 'the stages are clinfo solver' out
HANGS=gpu/suite/case_40 TIME_LIMIT=3 begin harness
ends 1
unpack
test "$(<results/not-reached.txt)" = gpu/suite/case_40

# This one prints as the benchmark does, with 20 kernels in each case. It fails before the race of the case $FAILS.
stand_in pack/bin/clsolve-bench '
for word; do
  case $before in --peer) peer=$word ;; --size | --side | --rounds) ;; *) case $word in --*) ;; *) names="$names $word" ;; esac ;; esac
  before=$word
done
for name in $names; do
  case "$*" in *--timings*)
    echo "$name, one warm run: 112.0 ms, of which the device waited 12.0 for the host"
    printf "%-32s%10s%12s%12s%8s\n" kernel launches groups device/ms share
    printf "%-32s%10s%12s%12s%8s\n" "first of $name" 1200 640000 81.000 81.0%
    for k in $(seq 2 20); do printf "%-32s%10s%12s%12s%8s\n" "bicgstab.half_step$k" 3 64 1.000 1.0%; done ;;
  esac
  [ "$name" != "$FAILS" ] || exit 1
  echo "abacus is left out: libabacus.so is missing"
  printf "%-24s%-10s%11s%11s%10s  %s\n" "$name" "${peer:-eigen}" 100.000 75.000 0.75 "the settings of this peer"
done >&2'
# follows FIRST SECOND: the summary has a line that matches SECOND right after one that matches FIRST.
follows() { grep -A 1 -E "$1" results/summary.txt | grep -E "$2" >/dev/null; }
begin
ends 0
unpack
for name in {trsm,lu,cholesky}{,-float} batch-lu-{8,32} ilu0-{setup,refresh,apply,bicgstab} spmv sort \
  grid-{solver,multigrid,cholesky,ldl,lu}; do
  follows "^$name, one warm run: 112.0 ms" "^  first of $name +1200 +81.000 +81.0%$"
  follows '^  14 more |^abacus' "^$name +(cu[a-z]+|eigen) +100.000 +75.000 +0.75 "
done
follows 'half_step6 ' '^  14 more +42 +14.000 +14.0%$'
follows '^trsm +clblast ' '^trsm +viennacl '
test "$(grep -c '^abacus is left out: libabacus.so is missing$' out)" = 1
lacks half_step7 out
grep -q half_step20 results/bench-cuda-float.log
cmp out results/summary.txt
test "$(wc -c <out)" -lt 14000

FAILS=lu-float begin dense
ends 1
unpack
follows '^lu-float, one warm run' '^  first of lu-float '
lacks '^lu-float  ' out
grep -q '^lu  *cusparse ' out

stand_in pack/bin/clsolve 'seq -f "line %g." 100; exit 3'
begin tune others
ends 1
unpack
grep -qx 'tune: FAILED, exit status 3' out
grep -q 'line 100\.' out
lacks 'line 1\.' out
grep -q 'line 1\.' results/tune.log
grep -qx 'bench-viennacl-sparse: passed' out

# This one ignores a polite request to stop.
stand_in pack/bin/clsolve 'trap "" TERM; echo half way; echo $$ >hung; exec sleep 60'
SECONDS=0
TIME_LIMIT=5 begin clinfo tune others
ends 1
test $SECONDS -lt 30
unpack
grep -q '^tune: FAILED' out
grep -q 'half way' out
grep -q 'a run of their own: tune others$' results/summary.txt
has_ended

for signal in TERM HUP; do
  begin tune
  eventually test -s hung
  kill -$signal "$run"
  ends $((128 + $(kill -l $signal)))
  unpack
  grep -q 'half way' results/tune.log
  grep -q 'half way' out
  grep -qx "stopped by SIG$signal" results/summary.txt
  has_ended
  test -z "$(ls -A "$TMPDIR")"
done

# Nothing can catch this signal, so the archive has to be there already. Job control gives the run its own group.
set -m
begin tune
set +m
eventually archive_has 'half way'
kill -KILL -- "-$run"
ends 137 2>/dev/null
unpack
grep -q 'half way' results/tune.log
eventually has_ended

# The driver and CUDA's libraries are found, unless this host has a real driver, which would come first.
compgen -G '/usr/local/nvidia/lib*/libnvidia-opencl.so*' >/dev/null && exit
export NVIDIA_OPENCL='' PATH=$PWD/bin:$PATH
stand_in bin/ldconfig ''
stand_in bin/find ''
begin clinfo
ends 77
unpack
grep -q 'no libnvidia-opencl' results/summary.txt

stand_in bin/find 'exit 124'
begin clinfo
ends 2
grep -q 'the search for libnvidia-opencl ran out of time' out

touch libnvidia-opencl.so.1
mkdir -p site-packages/nvidia/cu13/lib
stand_in bin/ldconfig 'echo "libnvidia-opencl.so.1 (libc6,x86-64) => $PWD/libnvidia-opencl.so.1"'
stand_in pack/bin/clinfo 'echo "$OCL_ICD_VENDORS $LD_LIBRARY_PATH"'
PYTHONPATH=$PWD/site-packages begin clinfo
ends 0
unpack
grep -q "^$PWD/libnvidia-opencl.so.1 .*:$PWD/site-packages/nvidia/cu13/lib" results/clinfo.log
