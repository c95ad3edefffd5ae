#!/usr/bin/env bash
# Installs the wheel of build/dist/ in a new Debian root that has only Python. There it must ask for a driver, and then
# solve with the one from `clsolve[cpu]`, and with Debian's PoCL. It needs debootstrap, and root's rights.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
system=$root/build-bare
wheel=$(echo "$root"/build/dist/clsolve-*.whl)
rm -rf --one-file-system "$system"
debootstrap --variant=minbase --include=python3-venv bookworm "$system" | tail -n 1
python3 -m pip download --quiet --disable-pip-version-check --python-version 3.11 --only-binary :all: \
  --dest "$system/given" "${wheel}[cpu]"
cp "$root/test/python/installed.py" "$system/given"

cat >"$system/given/steps" <<'END'
set -eux
# The drivers count the cores and the memory there. The mount ends with this shell.
mount -t sysfs -o ro sysfs /sys
cd /given
python3 -m venv /plain && /plain/bin/pip install --quiet --no-index --find-links . clsolve
/plain/bin/clsolve solve poisson3d:4 2>&1 | grep -F 'clsolve[cpu]'
/plain/bin/python -c 'import clsolve; clsolve.solve([[1]], [1])' 2>&1 | grep -F 'clsolve[cpu]'
python3 -m venv /cpu && /cpu/bin/pip install --quiet --no-index --find-links . 'clsolve[cpu]'
/cpu/bin/python installed.py
/cpu/bin/clsolve solve convection3d:40
apt-get update -qq && apt-get install -qq --no-install-recommends pocl-opencl-icd >/dev/null
/plain/bin/python installed.py
/plain/bin/clsolve solve convection3d:40
END
unshare --root="$system" --pid --fork --mount-proc env --ignore-environment HOME=/root PATH=/usr/sbin:/usr/bin sh /given/steps
