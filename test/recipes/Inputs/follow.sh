#!/bin/sh
# usage: follow.sh PREFIX PAGE START
# Runs the first block of commands after the line of PAGE that begins with START.
set -eu
commands=$(awk -v start="$3" '
  index($0, start) == 1 { found = 1; next }
  found && /^    / { print; taken = 1; next }
  found && (taken || /^#/) { exit }' "$2")
if [ -z "$commands" ]; then
  echo "follow.sh: $2 has no commands after '$3'" >&2
  exit 1
fi
PREFIX=$1 sh -exc "$(printf '%s\n' "$commands" | sed "s/PREFIX\//\${PREFIX}\//g")"
