#!/bin/sh
# Reads a verbose link's output, and prints "missed:" with the code that it compiled.
sed -nE 's/.* slice [0-9]+ compiled: (kernel|function) ([^ (]+).*/\2/p' |
  sed -E 's/__omp_offloading_[0-9a-f]+_[0-9a-f]+_//; s/_l[0-9]+$//' | sort | xargs echo missed:
