#!/bin/sh
# GNU ld, which first appends its arguments to linker.log: one line a run, each in brackets.
printf '[%s]' "$@" >>linker.log
echo >>linker.log
exec ld.bfd "$@"
