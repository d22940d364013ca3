#!/bin/sh
# A distributor that runs its jobs here, one after the other.
jq -r '.common.args as $common | .jobs[] | $common + .args | @sh' "$1" | sh
