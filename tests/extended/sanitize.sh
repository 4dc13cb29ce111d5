#!/usr/bin/env bash
# sanitize.sh address|thread: builds with GCC's sanitizers in build-address or build-thread. With
# `address`, and UBSan, it runs the whole suite; with `thread`, the workloads that have threads.
set -euo pipefail
cd "$(dirname "$0")/../.."

sanitizers=$1
[ "$1" != address ] || sanitizers=address,undefined
mkdir -p "build-$1"
cd "build-$1"
../configure --quiet --enable-tests CC=gcc CC32=no \
    CFLAGS="-g -O1 -fsanitize=$sanitizers -fno-sanitize-recover=all"
make -s -j "$(nproc)" V=0 programs >/dev/null

rm -rf reports
mkdir reports
trap 'find reports -type f -exec cat {} +' EXIT
export PATH=$PWD:$PWD/tests/bin:$PATH LIBGL_ALWAYS_SOFTWARE=1

if [ "$1" = address ]; then
    # Programs that were not built with it need the runtime in front of libc, for the probe's sake.
    # Mesa and the tests keep memory until they exit, so leaks are looked for in the monitor alone.
    export UBSAN_OPTIONS=log_path=$PWD/reports/ubsan ASAN_OPTIONS=log_path=$PWD/reports/asan
    rendertop --json --force --record reports.csv \
        player bind=1 await_settings repeat=500 draw=100 cpu=9000 swap . >/dev/null
    ASAN_OPTIONS+=:detect_leaks=0:verify_asan_link_order=0 make -s -j "$(nproc)" check \
        TESTS_ENVIRONMENT="export LD_PRELOAD=$(gcc -print-file-name=libasan.so);" | grep -v '^PASS'
else
    # Mesa is not instrumented, so its own locking can't be seen. The runtime needs fixed addresses.
    printf '%s\n' called_from_lib:swrast_dri.so called_from_lib:libEGL_mesa.so called_from_lib:libLLVM \
        called_from_lib:libgcc_s.so >suppressions
    export TSAN_OPTIONS="log_path=$PWD/reports/tsan suppressions=$PWD/suppressions"
    for workload in 'contexts threads' 'contexts migrate' \
        'player bind=1 swap start_forking=40 repeat=2000 swap . join'; do
        # shellcheck disable=SC2086 # a list of words
        setarch -R rendertop --overhead=100 $workload 2>/dev/null | tail -n 1 | grep frames=
    done
fi
[ -z "$(ls reports)" ]
