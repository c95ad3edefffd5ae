#!/usr/bin/env bash
# `clsolve doctor` on a sound device, with planted faults, and with no driver.
# shellcheck disable=SC2016 # The variables are jq's.
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"
report_has() { check jq -e "$@" clsolve-doctor.json; }

# Each family has a case, and each case launches the families that it is there for.
expect 0 doctor families
report_has '.passed and .wrong == [] and (.families | all(.passed and .names - .launched == []))'
for type in $(jq -r '"float", if .device.double then "double" else empty end' clsolve-doctor.json); do
  expect 0 source --list --type "$type"
  prints gemm
  report_has --rawfile all out '[$all | scan("(?m)^[a-z0-9_]+")]
    - [.families[].names[]] == []'
done

expect 0 doctor launch poisson3d:60
report_has '(.rates + .problems | length == 2 and all(.passed and .value > 0)) and (.device.driver | length > 0)'
expect 2 doctor abacus
complains getrf
expect 2 doctor -o absent/report.json
OCL_ICD_VENDORS=$PWD/absent expect 3 doctor
complains libnvidia-opencl

# planted FIND PLANT ARGUMENT...
planted() { LD_PRELOAD=$PLANTER CLSOLVE_FAULT_FIND=$1 CLSOLVE_FAULT_PLANT=$2 expect 1 doctor "${@:3}"; }

# Only the family at fault is blamed, though a later case uses it.
planted '{targets + targets_offset' '{targets + 1 + targets_offset' copy laswp lange geqp2
complains 'wrong on this device: laswp'
report_has '.wrong == ["laswp"] and (.families | map(.passed)) == [true, false, true, false]'

# A kernel that crashes its driver, or never ends, costs only its own case.
diagonal='FOR_EACH(at, size * count) {'
planted "$diagonal" "*(volatile global int*)8 = 0; $diagonal" check_diagonal lange
report_has '.wrong == ["check_diagonal"] and .families[1].passed'
planted "$diagonal" "while (atomic_or(codes, 0) != 7); $diagonal" --time-limit 8 check_diagonal
report_has '.wrong == ["check_diagonal"] and (.families[0].reason | contains("8 seconds"))'

finish
