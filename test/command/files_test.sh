#!/usr/bin/env bash
# Each file that the command writes is whole or as it was, whatever stops the write.
# $INTERRUPTER is interrupter.cpp, built.
# shellcheck source=test/command/common.sh
source "$(dirname "$0")/common.sh"
ulimit -c 0
matrix a.mtx 'coordinate real general' '2 2 2' '1 1 2' '2 2 4'
solve=(solve a.mtx --method cg --preconditioner none)
program=$("$clsolve" source --profile nvidia --list | head -n 1)
kernel=(source --profile nvidia "$program" -o files)
old_files=("$program.cl" plot.svg profile.json x.mtx x.mtx.gz)

start_afresh() {
  rm -rf files && mkdir files
  for name in "${old_files[@]}"; do echo old >"files/$name"; done
}
nothing_is_added() { check test "$(find files -type f | wc -l)" = ${#old_files[@]}; }
nothing_is_changed() {
  nothing_is_added
  check test "$(cat "${old_files[@]/#/files/}" | uniq)" = old
}

# interrupt SIGNAL CALL ARGUMENT...: the command must end by that signal, and name only Ctrl-C.
interrupt() {
  local number
  number=$(kill -l "$1")
  last="${*:3}, with SIG$1 at $2${CLSOLVE_NAMED_FILES:+ and named files}"
  start_afresh
  { env --default-signal LD_PRELOAD="$INTERRUPTER" CLSOLVE_SIGNAL="$number" CLSOLVE_SIGNAL_AT="$2" \
    "$clsolve" "${@:3}" >out 2>err; } 2>/dev/null
  check test $? -eq $((128 + number))
  check test "$(grep -v warning err)" = "$([[ $1 != INT ]] || echo 'clsolve: interrupted')"
}

each_kind_of_file() {
  for output in '-o files/x.mtx' '-o files/x.mtx.gz' '-o files/new.mtx' '--plot files/plot.svg'; do
    # shellcheck disable=SC2086 # An option and its value.
    interrupt "$1" gzfwrite "${solve[@]}" $output
    nothing_is_changed
  done
  interrupt "$1" gzfwrite "${kernel[@]}"
  nothing_is_changed
  XDG_CACHE_HOME=$PWD/files POCL_CACHE_DIR=$driver_cache CLSOLVE_NO_CACHE='' interrupt "$1" gzfwrite precompile sort_rows
  nothing_is_changed
}
driver_cache=${POCL_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/pocl/kcache}

# Not even SIGKILL leaves a file that has no name.
if [[ $(stat -f -c %T .) =~ ^(ext|xfs|btrfs|tmpfs) ]]; then each_kind_of_file KILL; fi

# Such a file has a name for a moment, before it is renamed.
interrupt TERM rename "${solve[@]}" -o files/x.mtx
nothing_is_added
check grep -q MatrixMarket files/x.mtx

export CLSOLVE_NAMED_FILES=1
# This shows that there is now a name to leave behind.
interrupt KILL gzfwrite "${kernel[@]}"
check compgen -G 'files/.clsolve-*.tmp'
each_kind_of_file TERM
interrupt INT gzfwrite tune --seconds 0 -o files/profile.json
nothing_is_changed
for signal in HUP INT QUIT ALRM USR1 USR2 XCPU; do
  interrupt $signal gzfwrite "${solve[@]}" -o files/x.mtx
  nothing_is_changed
done

last='source, under nohup'
check env --ignore-signal=HUP LD_PRELOAD="$INTERRUPTER" CLSOLVE_SIGNAL="$(kill -l HUP)" \
  CLSOLVE_SIGNAL_AT=gzfwrite "$clsolve" "${kernel[@]}"
check grep -q kernel "files/$program.cl"

last='source, with a limit on the size of files'
start_afresh
(ulimit -f 1 && LD_PRELOAD=$INTERRUPTER exec "$clsolve" "${kernel[@]}") >out 2>err
check test $? -eq 2
complains 'File too large'
nothing_is_changed

# XML has no way to write U+FFFE, U+FFFF, a surrogate or most control characters.
bad=$'\xef\xbf\xbe\xef\xbf\xbf' good=$'\xef\xbf\xbc\xf0\x9f\x98\x80' mark=$'\xef\xbf\xbd'
cp a.mtx "$bad$good"$'\xed\xa0\x80\x1b'
expect 0 solve "$bad$good"$'\xed\xa0\x80\x1b' "${solve[@]:2}" --plot plot.svg
check grep -qF "<title>$mark$mark$good$mark" plot.svg
check test "$(LC_ALL=C grep -cE $'\xef\xbf[\xbe\xbf]|\xed|\x1b' plot.svg)" = 0

finish
