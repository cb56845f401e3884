#!/usr/bin/env bash
# The time from naming a pair to its first result, in a new process: with every cache empty (the CUDA driver's
# too), and then with what that run left in them.
#
# usage: benchmarks/first_result.sh PROGRAM cpu|cuda [CASE…]
set -euo pipefail
program=$1 backend=$2
shift 2
[ $# -gt 0 ] || set -- webmerc tmerc lcc laea krovak wintri 32631-to-3857 4326-to-27700 27700-to-32630
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for name in "$@"; do
  export WARPSMITH_CACHE_DIR=$scratch/$name/ours CUDA_CACHE_PATH=$scratch/$name/driver
  run() { "$program" bench --first-result --backend "$backend" --only "$name" | cut -d' ' -f2-; }
  printf '%-5s %-15s cold %10s   warm %10s\n' "$backend" "$name" "$(run)" "$(run)"
done
