#!/usr/bin/env bash
# run.sh [SECONDS]: fuzzes the readers with libFuzzer, ASan and UBSan, for ten minutes by default.
# It builds with clang in build-fuzz, where the corpus and any input that fails are kept.
set -euo pipefail
cd "$(dirname "$0")/../.."

fixtures=$PWD/tests/fixtures
mkdir -p build-fuzz/corpus
cd build-fuzz
[ -f Makefile ] || ../configure --quiet --enable-tests CC=clang CC32=no \
    CFLAGS='-g -O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
make -s -j "$(nproc)" V=0 tests/bin/fuzz-readers tests/bin/synthesize >/dev/null

build=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$build/tests/bin/synthesize" before.csv 42 1

mkdir seeds
cp "$fixtures"/*.csv seeds
tr ',.' ';,' <before.csv >seeds/german
{
    head -n 30 "$fixtures/format1.csv"
    printf '\f'
    sed s/,41872,/,19368,/ before.draws.csv
    printf '\f'
    cat "$fixtures/format1.meta.json"
} >seeds/with-sidecars

# Each seed in every length that picks another command.
for seed in seeds/*; do
    for lines in 1 2 3 4 5 6; do
        { cat "$seed" && head -c $lines /dev/zero | tr '\0' '\n'; } >"$seed.$lines"
    done
done

"$build/tests/bin/fuzz-readers" -max_total_time="${1:-600}" -max_len=8192 -timeout=60 \
    -close_fd_mask=3 -print_final_stats=1 -artifact_prefix="$build/" "$build/corpus" seeds
