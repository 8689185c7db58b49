# shellcheck shell=sh
# What a node's shell does with a runtime that is carried there. The arguments are a step, a folder, and the step's own.
step=$1 folder=$2
say() { printf '\nunwedge-carry %s\n' "$*"; exit; }
PATH=$PATH:/usr/sbin:/usr/bin:/sbin:/bin
umask 077
cd / || exit

# The folder is removed with all that is in it, so no other kind of name is taken.
case ${folder##*/} in unwedge-?*) ;; *) say "failed $folder is no folder of Unwedge's" ;; esac

# After a reboot anybody could have made a folder of the same name.
is_ours() { [ -d "$folder" ] && [ ! -h "$folder" ] && [ "$(stat -c %u "$folder")" = "$(id -u)" ]; }

give_up() { rm -rf "$folder"; say "failed $1"; }

can_run_in() {
  mkdir "$1" || return
  echo '#!/bin/sh' >"$1/trial" && chmod 700 "$1/trial" && "$1/trial"
  ran=$?
  rm -f "$1/trial"
  rmdir "$1"
  return $ran
}

# For a run that is killed or cut off. Each request leaves a file, and no request takes as long as this waits.
remove_when_idle() {
  trap '' HUP
  trap 'idle=$1' TERM
  idle=0
  while [ -d "$folder" ] && [ "$idle" -lt "$1" ]; do
    sleep 1
    if rm "$folder/used"; then idle=0; else idle=$((idle + 1)); fi
  done
  rm -rf "$folder"
}

case $step in
  survey) # the folder's bare name, and the KiB that must be free
    for program in head sha256sum tar gzip stat; do
      command -v $program >/dev/null || say "failed it has no $program"
    done
    for parent in "${TMPDIR:-/tmp}" /var/tmp /var/lib /dev/shm; do
      blocks=$(stat -f -c '%a * %S' "$parent" 2>/dev/null) || continue
      [ $(($blocks / 1024)) -ge "$3" ] && can_run_in "$parent/$folder" 2>/dev/null && say "ok $(uname -m) $parent/$folder"
    done
    say "failed none of ${TMPDIR:-/tmp}, /var/tmp, /var/lib and /dev/shm has $(($3 / 1024)) MiB free and lets programs run"
    ;;
  receive) # the archive's length and digest, and the seconds that it may lie idle. Standard input may never be closed
    mkdir "$folder" || say "failed $folder could not be made"
    remove_when_idle "$5" </dev/null >/dev/null 2>&1 &
    head -c "$3" >"$folder/archive"
    [ "$(sha256sum <"$folder/archive")" = "$4  -" ] || give_up "it arrived damaged; the command must pass bytes unchanged, so no terminal (ssh -t)"
    said=$({ tar -xzof "$folder/archive" -C "$folder" && rm "$folder/archive" && "$folder/unwedge/unwedge" --version; } 2>&1 </dev/null) ||
      give_up "it does not run there: $(printf %s "$said" | tr '\n' ' ' | tail -c 300)"
    : >"$folder/used"
    say ok
    ;;
  serve)
    is_ours || say gone
    : >"$folder/used"
    exec "$folder/unwedge/unwedge" node serve
    ;;
  remove)
    ! is_ours || rm -rf "$folder"
    say ok
    ;;
esac
