#!/usr/bin/env bash
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"

unset CLSOLVE_SHAPE CLSOLVE_PROFILE
expect 0 tune --seconds 0
prints 'Saved'
saved=$(sed -n 's/^Saved //p' out)
check jq -e '.clsolve_profile == 3 and (.driver | length > 0) and
  (.profile | [.task_size, .memory_rate, .single_rate, .launch_time] | min > 0)' "$saved"

# The command picks the file up, as it may be after an editor has been at it.
other=$(jq -r '.profile.shape | if . == "cpu" then "gpu" else "cpu" end' "$saved")
jq --arg shape "$other" '.profile = {shape: $shape}' "$saved" >other.json
{ printf '\xef\xbb\xbf// mine\r\n' && sed 's/$/\r/' other.json; } >"$saved"
expect 0 solve poisson3d:2 --triangle lower --json
json_has ".shape == \"$other\""
check test ! -s err

ignored() {
  expect 0 solve poisson3d:2 --triangle lower --json
  json_has ".converged and .shape != \"$other\""
  complains "$1"
}
head -c 60 other.json >"$saved" && ignored 'it is damaged'
jq '.driver = "0.1"' other.json >"$saved" && ignored 'it is for the driver "0.1"'
jq 'del(.driver)' other.json >"$saved" && ignored 'it has no driver'
jq '.clsolve_profile = 4' other.json >"$saved" && ignored 'version 4'
jq '.profile.group_size = 48' other.json >"$saved" && ignored 'a power of two'
jq '.profile.local_memory = 1000000000' other.json >"$saved" && ignored 'more than the device has'
jq '.profile.group_size = 4294967552' other.json >"$saved" && ignored 'not a whole number in its range'
jq '.profile.grup_size = 64' other.json >"$saved" && ignored 'no field "grup_size"'
expect 0 solve poisson3d:2 --triangle lower --profile other.json --json
json_has ".shape == \"$other\""

expect 2 tune --from absent.json
complains 'absent.json: it cannot be read'
expect 2 tune -o absent/profile.json
CLSOLVE_SHAPE=gpu expect 2 tune

# With a fault in the GPU shape's gemm, that shape loses as a candidate and as a start.
if [[ -n ${PLANTER:-} ]]; then
  export CLSOLVE_FAULT_FIND='= row < m && col < n' CLSOLVE_FAULT_PLANT='= row + 1 < m && col < n'
  for shape in cpu gpu; do jq ".profile = {shape: \"$shape\"}" other.json >$shape.json; done
  LD_PRELOAD=$PLANTER CLSOLVE_SHAPE=gpu expect 0 tune --seconds 0 --from cpu.json -o best.json
  prints 'discarded: a wrong result'
  check jq -e '.profile.shape == "cpu"' best.json
  LD_PRELOAD=$PLANTER CLSOLVE_SHAPE=cpu expect 0 tune --seconds 0 --from gpu.json -o best.json
  prints ', kept'
  check jq -e '.profile.shape == "cpu"' best.json
fi

finish
