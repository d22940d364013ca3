#!/bin/bash
# usage: on-slurm.sh LINK_COMMAND...
# Links through offlink-slurm in each way that matters, on a cluster that is already running.
set -euxo pipefail
link=("$@" "-Wl,--offlink-no-cache")
# Text that a shell or Slurm would act on.
folder="it's \$(touch injected) %j \"é\""
mkdir "$folder"

through_slurm() {
  "${link[@]}" -o "$folder/program" -Wl,--offlink-distributor=offlink-slurm,--offlink-distributor-threshold=0 "$@" 2>messages
}
same_and_tidy() {
  cmp "$folder/program" expected
  rm "$folder/program"
  [ -z "$(ls -A "$folder")" ] && [ ! -e injected ]
}
wait_until() {
  for _ in $(seq 300); do
    if "$@"; then return; fi
    sleep 0.1
  done
  false
}
has_job() { [ -n "$(squeue --noheader --states="$1")" ]; }
is_idle() { ! has_job PENDING,RUNNING,COMPLETING; }
"${link[@]}" -o expected

: The array stays within the limit of three, on the partition that the variable names.
SBATCH_PARTITION=other through_slurm -Wl,--offlink-distributor-arg=--time=7,--wrapper-verbose
grep -c ' distributed: ' messages
if grep -E ' compiled: |warning' messages; then false; fi
same_and_tidy
wait_until is_idle
[ "$(grep -c 'JobState=COMPLETED Partition=other TimeLimit=7 ' completed)" = 3 ]

: Inside an allocation, the batches are the tasks of a step.
: >completed
salloc --ntasks=2 "${link[@]}" -o "$folder/program" \
  -Wl,--offlink-distributor=offlink-slurm,--offlink-distributor-threshold=0,--wrapper-verbose 2>messages
grep -c ' distributed: ' messages
if grep -E ' compiled: |warning' messages; then false; fi
same_and_tidy
wait_until is_idle
[ "$(grep -ac JobId completed)" = 1 ]

: A job that is killed is compiled locally.
through_slurm &
wait_until has_job RUNNING
scancel --name=offlink
wait $!
grep 'warning: compiling .* slices locally' messages
same_and_tidy
wait_until is_idle

: So is one that never starts, and it is cancelled.
through_slurm -Wl,--offlink-distributor-arg=--{partition=closed,queue-timeout=1}
grep 'offlink-slurm: error: Slurm started nothing for 1 s' messages
same_and_tidy
is_idle

: Ctrl-C cancels the jobs, and leaves no file.
set -m
SBATCH_PARTITION=closed through_slurm &
set +m
wait_until has_job PENDING
kill -INT -- -$!
if wait $!; then false; fi
wait_until is_idle
wait_until rmdir "$folder"
mkdir "$folder"

: The distributor serves lld too.
echo 'int main() { return 0; }' | clang-22 -xc -flto=thin -c - -o thin.o
clang-22 -flto=thin thin.o --ld-path=/usr/lib/llvm-22/bin/ld.lld -o thin \
  -fthinlto-distributor="$(command -v offlink-slurm)"
./thin

: Without a controller, the link is local.
scontrol shutdown slurmctld
through_slurm
grep 'offlink-slurm: error: s.* failed' messages
same_and_tidy
