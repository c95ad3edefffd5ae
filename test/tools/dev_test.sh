#!/usr/bin/env bash
# `tools/dev test` on systems with and without an oclgrind package.
# shellcheck disable=SC2016 # The stand-ins expand their own arguments.
# shellcheck source=test/tools/common.sh
source "$(dirname "$0")/common.sh"

# A package is installed if it is in the file `installed`. Apt has all but $ABSENT, once it has its lists.
stand_in bin/dpkg-query 'grep -qxF "$3" installed && echo install ok installed'
stand_in bin/apt-cache 'if [ -f lists ] && [ "$2" != "$ABSENT" ]; then echo "$2 | 1 | main amd64 Packages"; fi'
stand_in bin/apt-get 'echo "apt-get $1" >>calls
if [ "$1" = update ]; then touch lists; exit; fi
for package; do [ "$package" != "$ABSENT" ] || exit 100; done
printf "%s\n" "$@" >>installed'
stand_in bin/sudo 'exec "$@"'
stand_in bin/cmake ''
stand_in bin/ctest 'echo ctest >>calls'

dev_test() {
  : >calls
  touch installed
  ABSENT=$1 PATH=$PWD/bin:$PATH "$root/tools/dev" test >out 2>&1
}

dev_test oclgrind
grep -qx ctest calls
grep -qx libboost-test-dev installed
grep -q 'no oclgrind package' out
# The next run needs neither the network nor a password.
dev_test oclgrind
test "$(<calls)" = ctest

# Where there is one it is installed, even if it is all that is missing and apt has no lists yet.
rm lists
dev_test nothing
grep -qx oclgrind installed

# Any other package is needed.
rm installed
if dev_test libfmt-dev; then false; fi
lacks ctest calls
