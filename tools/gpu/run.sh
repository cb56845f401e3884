#!/usr/bin/env bash
# On a GPU machine, from a checkout: unpacks what tools/gpu/pack.sh made into build/, and runs the named steps,
# each into its own log. A step is `tests`, `real`, `bench`, `bench-cpu`, `layouts`, `kernels`, `latency`, `peer`,
# or the path of a script; with a + in front it runs beside the steps that follow.
#
# usage: tools/gpu/run.sh BUNDLE.tar.xz LOG_FOLDER STEP…
set -uo pipefail
cd "$(dirname "$0")/../.."
bundle=$1 logs=$(realpath -m "$2")
shift 2
mkdir -p build "$logs"
tar -C build -xf "$bundle" || exit
for wheel in build/python/*.whl; do
  [ ! -e "$wheel" ] || python3 -m zipfile -e "$wheel" build/python
done
export PYTHONPATH=$PWD/build/python
export PROJ_DATA=$PWD/build/proj WARPSMITH_SOURCE_DIR=$PWD PYTHONUNBUFFERED=1
[ ! -d build/gie ] || export WARPSMITH_GIE_DIR=$PWD/build/gie

tests() {
  local status=0 program job
  for program in build/bin/*gpu_tests; do "$program" --gtest_brief=1 >"$logs/${program##*/}.log" 2>&1 & done
  # Only the files with GPU tests, side by side: the others import packages that the machine may lack.
  for program in $(grep -rl --include='test_*.py' 'mark\.gpu' test); do
    python3 -m pytest -q -m gpu --tb=short "$program" >"$logs/$(basename "$program" .py).pytest.log" 2>&1 &
  done
  for job in $(jobs -p); do wait "$job" || status=1; done
  tail -n 4 "$logs"/*gpu_tests.log "$logs"/*.pytest.log
  return $status
}

real() { build/bin/warpsmith bench --suite real --backend cuda --no-native -o "$logs/real-gpu.json"; }

bench() { build/bin/warpsmith bench --backend cuda --outside -o "$logs/bench-gpu.json"; }

bench-cpu() {
  build/bin/warpsmith bench --backend cpu --outside -o "$logs/bench-cpu.json" &&
    build/bin/warpsmith bench --backend cpu --threads 2 -o "$logs/bench-cpu-2.json"
}

layouts() { for where in gpu core cores; do python3 benchmarks/layouts.py $where || return; done; }

kernels() { python3 benchmarks/kernels.py; }

latency() { benchmarks/first_result.sh build/bin/warpsmith cuda && benchmarks/first_result.sh build/bin/warpsmith cpu; }

peer() { python3 benchmarks/versus_vibeproj.py "$logs/peer.json"; }

run_step() {
  local name started=$SECONDS status
  name=$(basename "$1" .sh)
  if [ -f "$1" ]; then bash "$1"; else ("$1"); fi >"$logs/$name.log" 2>&1
  status=$?
  echo "$name: status $status after $((SECONDS - started)) s"
  return $status
}

failed=0
background=()
for step in "$@"; do
  if [[ $step = +* ]]; then
    run_step "${step#+}" &
    background+=($!)
  else
    run_step "$step" || failed=1
  fi
done
for job in "${background[@]}"; do wait "$job" || failed=1; done
exit $failed
