#!/usr/bin/env bash
# Measures how much one recording monitor takes in, and checks that every frame is in the file.
# Run it with `make bench-throughput`, on a machine that is doing nothing else.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"
export GALLIUM_NOOP=1

# flood_with TITLE PROGRAMS FRAMES FPS [FRAMES FPS]...: the last phase is the one that is judged.
flood_with() {
    local title=$1 programs=$2 frames fps=${*: -1} monitor pids=() cpu_ns peak_kb i
    shift 2
    frames=$((programs * $(xargs -n 2 <<<"$*" | awk '{ n += $1 } END { print n }')))
    rm -f ./*.fps r.csv
    rendertop --json --socket=socket --record r.csv >samples &
    monitor=$!
    until [ -s r.csv ]; do
        kill -0 $monitor
        sleep 0.1
    done
    for ((i = 0; i < programs; i++)); do
        rendertop run --socket=socket flood "$@" >$i.fps &
        pids+=($!)
    done
    wait "${pids[@]}"
    sleep 0.5
    read -r cpu_ns _ </proc/$monitor/schedstat
    peak_kb=$(awk '/^VmHWM/ { print $2 }' /proc/$monitor/status)
    kill $monitor
    wait $monitor

    echo "$title: the monitor took $((cpu_ns / frames)) ns a frame and $((peak_kb / 1024)) MB"
    judge '  slowest program, over the rate asked for' \
        "$(calculate "$(sort -g ./*.fps | head -n 1) / $fps")" 0.98 2 \
        "$(cat ./*.fps | awk '{ n += $1 } END { print n }') FPS in all"
    # Each stream's frames count up, so that one written twice can't stand in for another.
    judge '  frames missing from the recording' \
        "$(awk -F, -v all=$frames 'NR > 1 && $1 >= due[$4] { all--; due[$4] = $1 + 1 } END { print all }' r.csv)" \
        0 0 "of $frames"
}

flood_with '200,000 FPS for 12 s' 1 2400000 200000
flood_with '60 FPS, then 200,000 at once' 1 180 60 200000 200000
flood_with '64 programs at 240 FPS' 64 120 30 1200 240
flood_with '64 programs at 3,125 FPS' 64 120 30 15625 3125
conclude
