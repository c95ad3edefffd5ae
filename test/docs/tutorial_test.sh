#!/usr/bin/env bash
# Runs a tutorial's program, and checks that its page shows its real output and its real code.
# Usage: tutorial_test.sh PROGRAM SOURCE PAGE
set -euo pipefail

fail() {
  echo "$*" >&2
  exit 1
}

(($# == 3)) || fail "usage: $0 PROGRAM SOURCE PAGE"
program=$(realpath "$1") source=$2 page=$3
[[ $source == *.py ]] && language=python || language=cpp
picture=$(basename "$page" .md).svg
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints the page's blocks in the language $1, each followed by a line that holds only ```.
blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`$1\$/!p;}" "$page"; }
unindent() { sed 's/^ *//'; }

(cd "$scratch" && "$program" >output) || fail "$program failed"
grep -qs '</svg>' "$scratch/$picture" || fail "$program did not write $picture"
grep -qF "]($picture)" "$page" || fail "$page does not show $picture"
[[ -s $(dirname "$page")/$picture ]] || fail "$picture is missing beside $page"

diff -u <(blocks text | sed '$d') "$scratch/output" || fail "$page does not show the program's output"

# An excerpt is a run of whole lines of the source.
code=$'\n'$(unindent <"$source")$'\n'
excerpt='' excerpts=0
while IFS= read -r line; do
  if [[ $line != '```' ]]; then
    excerpt+=$line$'\n'
    continue
  fi
  [[ $code == *$'\n'"$excerpt"* ]] || fail "$page has an excerpt that is not in $source:"$'\n'"$excerpt"
  excerpt='' excerpts=$((excerpts + 1))
done < <(blocks "$language" | unindent)
((excerpts > 0)) || fail "$page has no excerpts"
