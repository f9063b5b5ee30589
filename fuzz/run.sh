#!/usr/bin/env bash
# Builds the fuzzers with clang, and runs each on one core: fuzz/run.sh [SECONDS [TARGET...]]
# An input that breaks one is left in build/fuzz/findings. Pass it to that fuzzer to see why.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/environments.sh
source "$root/tools/environments.sh"

seconds=${1:-120}
shift || true
[ $# -gt 0 ] || set -- text values sheet xls avro avro_rows metadata
build=$root/build/fuzz
tools=$(environment build)
weir=${WEIR_BINARY:-$root/build/${WEIR_PRESET:-release}/bin/weir}

[ -x "$weir" ] || "$root/dev" build
"$root/dev" shell python "$root/fuzz/seeds.py" "$weir" "$build/corpus"
"$root/dev" shell cmake -S "$root/fuzz" -B "$build" -G Ninja --log-level=WARNING \
  -DCMAKE_C_COMPILER="$tools/bin/clang-22" -DCMAKE_CXX_COMPILER="$tools/bin/clang++-22"
locked "$cache/compile.lock" "$tools/bin/ninja" -C "$build" -j "${WEIR_JOBS:-$(nproc)}"

mkdir -p "$build/findings"
failed=0
for target in "$@"; do
  nice "$build/${target}_fuzzer" "$build/corpus/$target" -max_total_time="$seconds" -timeout=20 \
    -max_len=16384 -rss_limit_mb=1024 -artifact_prefix="$build/findings/$target-" \
    >"$build/$target.log" 2>&1 || failed=1
  echo "$target: $(tail -n 1 "$build/$target.log")"
done
exit $failed
