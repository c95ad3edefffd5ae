#!/usr/bin/env bash
# A script written against the flags and the JSON field for other programs' files.
# shellcheck source=test/compat/common.sh
source "$(dirname "$0")/common.sh"

printf '%s\n' 0,0,2 1,1,4 >a.csv
printf '%s\n' 2 8 >b.txt
expect 0 info a.csv --layout triplets --index-base 0 --variable A --json
json_has '.rows == 2 and .entries == 2'
expect 0 solve a.csv --index-base 0 -b b.txt -o x.npy
check grep -q NUMPY x.npy
expect 0 solve a.csv --index-base 0 -b b.txt --rhs-variable A -x x.npy --guess-variable A -o x.txt --json
json_has '.right_hand_side == "b.txt" and .iterations == 0'
solution_is x.txt 1 2
for format in text csv; do
  expect 0 solve a.csv --index-base 0 -b b.txt -o x --output-format $format
  check jq -es '. == [1, 2]' x
done
finish
