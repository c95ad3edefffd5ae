#!/usr/bin/env bash
# What tools/check takes as the change, and that it remembers only a check that passed.
# shellcheck disable=SC2016 # The stand-ins expand their own arguments.
# shellcheck source=test/tools/common.sh
source "$(dirname "$0")/common.sh"
export PATH=$PWD/bin:$PATH CALLS=$PWD/calls

# Each step fails if $FAILS names it.
for step in bin/{cmake,ctest,clang-format-19} project/build/venv/bin/ruff; do
  stand_in "$step" 'echo "${0##*/} $*" >>"$CALLS"; [ "$FAILS" != "${0##*/}" ]'
done
stand_in project/tools/lint 'echo lint $(cat) >>"$CALLS"; [ "$FAILS" != lint ]'
stand_in bin/python3 'printf "%s\n" lu.cpu host; echo "Left out: qr.cpu" >&2; [ "$FAILS" != choice ]'
cp "$root/tools/check" project/tools
echo /build/ >project/.gitignore
git -C project init -q
git -C project add .
git -C project -c user.name=test -c user.email= commit -qm Start

check() {
  : >calls
  project/tools/check "$@" >out 2>&1
}

check
grep -q 'Nothing has changed since HEAD' out

touch 'project/né w.cpp'
for step in cmake lint choice ctest; do
  if FAILS=$step check; then false; fi
done
check
grep -qxF 'clang-format-19 -i né w.cpp' calls
grep -qxF 'lint né w.cpp' calls
grep -qF -- '-R ^(lu\.cpu|host)$' calls
grep -q 'Left out: qr.cpu' out
test "$(git -C project status --porcelain | cut -c 1-2)" = '??'

touch project/second.md
check HEAD
grep -qxF 'lint né w.cpp second.md' calls
check
grep -qx 'lint second.md' calls
check
grep -q 'Nothing has changed since the last check that passed' out
# The long tests have not seen either file.
check --long
grep -qxF 'lint né w.cpp second.md' calls
if check no-such-commit; then false; fi
