#!/usr/bin/env bash
# Reprojects 30 European capitals on the GPU if there is one, else on the CPU.
# Usage: cities.sh [PATH OF THE warpsmith PROGRAM]
set -euo pipefail
warpsmith=${1:-warpsmith}
cities=$(dirname "$0")/cities.csv

reproject() {
  "$warpsmith" transform --from EPSG:4258 --to EPSG:3035 --backend "$1" --rename easting,northing "$cities" 2>&1
}

# Left to choose, warpsmith would keep 30 points on the CPU. Status 3 means that the back end failed.
status=0
table=$(reproject cuda) || status=$?
where="the GPU"
if [ "$status" = 3 ]; then
  where="the CPU, because: ${table#warpsmith: }"
  status=0
  table=$(reproject cpu) || status=$?
fi
if [ "$status" != 0 ]; then
  echo "$table" >&2
  exit "$status"
fi

echo "$table"
echo "Reprojected 30 cities from ETRS89 degrees to EPSG:3035 (equal-area metres) on $where." >&2
