#!/usr/bin/env bash
# Installs the package in each supported way, into new environments outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# Each way builds the library again. With this name for the compiler, and in a folder of this depth, ccache has its
# objects from the other builds.
export CXX=${CXX:-c++} SKBUILD_BUILD_DIR=build-wheel SKBUILD_CMAKE_DEFINE="CLSOLVE_CCACHE=ON${CI:+;CLSOLVE_WARNINGS_AS_ERRORS=ON}"

# install NAME WHAT
install() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check "$2"
  "$1/bin/python" "$root/test/python/installed.py"
  echo "Installed from $1."
}

install folder "$root"
install git "git+file://$root"
"$root/tools/wheel"
install wheel "$(echo "$root"/build/dist/clsolve-*-abi3-manylinux*.whl)"
# It takes no library from the system but the C and C++ runtimes and zlib.
mapfile -t binaries < <(find wheel -path '*clsolve*' -type f \( -name '*.so' -o -name clsolve -size +99 \))
test ${#binaries[@]} -ge 4
if ldd "${binaries[@]}" | grep '=>' | grep -vE "$scratch|lib(c|m|z|gcc_s|stdc\+\+)\.so"; then exit 1; fi
