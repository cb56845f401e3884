#!/usr/bin/env bash
# Packs a finished build for a GPU machine that has none of our dependencies: the programs, the libraries that
# they load, PROJ's data, the gie files if WARPSMITH_GIE_DIR names them, and any further folders, which end up on
# PYTHONPATH. tools/gpu/run.sh unpacks it there.
#
# usage: tools/gpu/pack.sh BUNDLE.tar.xz [PYTHON_FOLDER…]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
bundle=$(realpath -m "$1")
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage"/{bin,lib,system,python}

for program in "$root"/build/bin/*; do
  # Those with an LLVM of their own are large, and need no GPU.
  [[ $(readelf -d "$program") != *libwarpsmith* ]] || strip -o "$stage/bin/${program##*/}" "$program"
done
strip -o "$stage/lib/libwarpsmith.so" "$root/build/lib/libwarpsmith.so"
# The C and C++ runtimes stay behind: the driver needs the machine's own.
ldd "$root/build/bin/warpsmith" | awk '$3 ~ /^\// { print $3 }' |
  grep -vE '/lib(warpsmith|c|m|dl|pthread|resolv|stdc\+\+|gcc_s)\.so' | xargs cp -L -t "$stage/system"
cp -rL /usr/share/proj "$stage/proj"
[ -z "${WARPSMITH_GIE_DIR:-}" ] || cp -r --no-preserve=mode "$WARPSMITH_GIE_DIR" "$stage/gie"
for folder in "$@"; do cp -r "$folder/." "$stage/python"; done
mkdir -p "$(dirname "$bundle")"
tar -C "$stage" -c . | xz -0 -T0 >"$bundle"
