#!/bin/sh
# Usage: tether.sh PROGRAM [ARG...], as the leader of a new session, with a pipe from its owner on descriptor 3.
# Becomes the program, and leaves a watcher beside it. However the owner ends, SIGKILL included, the pipe closes and
# the watcher kills this session. No process id can be mistaken: a session's id is not reused while it has a member.
# If the owner first sends a file's name, the program runs on for as long as that file exists.

watch() {
  read -r lease <&3
  while [ -e "$lease" ] && kill -0 $$; do sleep 5; done
  kill -KILL $$
  # Pulumi puts each plugin in a process group of its own.
  for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    # shellcheck disable=SC2086 # Split into state, parent, group and session.
    set -- ${stat##*) }
    if [ "$4" = $$ ] && [ "$3" != $$ ]; then kill -KILL "-$3"; fi
  done
  kill -KILL 0
}

(watch >/dev/null 2>&1 &)
exec "$@" 3<&-
