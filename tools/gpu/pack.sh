#!/usr/bin/env bash
# Packs a build of the conda toolchain for a GPU machine that has only Python 3.12 or later: the programs that
# need a GPU, the Python package, the libraries that they load, PROJ's data, the gie files if WARPSMITH_GIE_DIR
# names them, and any further folders, which end up on PYTHONPATH. tools/gpu/run.sh unpacks it there.
#
# usage: tools/gpu/pack.sh BUNDLE.tar.xz [PYTHON_FOLDER…]
set -euo pipefail
shopt -s nullglob
root=$(cd "$(dirname "$0")/../.." && pwd)
prefix=$(realpath "$root/build/conda")
PATH=$prefix/bin:$PATH
bundle=$(realpath -m "$1")
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage"/{bin,lib,python}

for program in "$root"/build/bin/*; do
  # Each program that does not use the shared library has an LLVM of its own, and most of them need no GPU.
  if [[ $program = */warpsmith || $program = *gpu_tests || $(readelf -d "$program") = *libwarpsmith* ]]; then
    cp "$program" "$stage/bin"
  fi
done
cp -a "$root"/build/lib/libwarpsmith.so* "$stage/lib"
cp -rL "$root/build/python/warpsmith" "$stage/python"
rm -rf "$stage/python/warpsmith/__pycache__"

binaries=("$stage"/bin/* "$stage"/lib/libwarpsmith.so.*.* "$stage"/python/warpsmith/*.so)
strip "${binaries[@]}"
(cd "$root" && python -m tools.wheel.libraries "$stage/lib" "$stage/bin/warpsmith" "$stage"/lib/libwarpsmith.so.*.*)
# The tests need the toolchain's own C++ runtime.
for library in "$prefix"/lib/{libstdc++.so.6,libg{test,mock}{,_main}.so.*}; do
  cp -L "$library" "$stage/lib"
  strip "$stage/lib/${library##*/}"
done
# shellcheck disable=SC2016
patchelf --force-rpath --set-rpath '$ORIGIN/../lib:$ORIGIN/../../lib' "${binaries[@]}"

cp -r "$prefix/share/proj" "$stage/proj"
[ -z "${WARPSMITH_GIE_DIR:-}" ] || cp -r --no-preserve=mode "$WARPSMITH_GIE_DIR" "$stage/gie"
for folder in "$@"; do cp -r "$folder/." "$stage/python"; done
mkdir -p "$(dirname "$bundle")"
# The window spans the copies of LLVM, so that each after the first costs little.
tar -C "$stage" --sort=name -c bin lib python proj ${WARPSMITH_GIE_DIR:+gie} |
  xz -T1 --lzma2=preset=1,dict=128MiB >"$bundle"
du -h "$bundle"
