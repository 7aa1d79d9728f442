# Usage: sh reap.sh MARK
# Ends every process whose environment has an entry that starts with MARK.

marked() {
  if [ -d /proc/self ]; then
    grep -lsz "^$1" /proc/[0-9]*/environ | cut -d/ -f3
  else
    # The brackets keep this pipeline from matching itself, and the script is named to leave out its own shells.
    ps -axEww -o pid= -o command= | grep "[ ]$1" | grep -v "reap[.]sh" | awk '{ print $1 }'
  fi
}

# One of them may fork between the search and the kill.
for _ in 1 2 3 4 5 6 7 8 9 10; do
  pids=$(marked "$1")
  [ -n "$pids" ] || break
  kill -9 $pids 2>/dev/null
done
