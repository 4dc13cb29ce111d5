#!/usr/bin/env bash
# Measures what watching costs the program, beside GALLIUM_HUD and MangoHud. The tools take turns,
# and medians are compared. Run it with `make bench`, on a machine that is doing nothing else.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

rounds=${ROUNDS:-7}

# added_by TOOLS FRAMES DRAWS [FPS [UPLOADS]]: fills `added` with ns of the render thread's CPU per
# frame, and `resident` with kB.
declare -A added resident
added_by() {
    local tools=$1 tool
    shift
    rm -f ./*.out
    for ((round = 0; round < rounds; round++)); do
        for tool in bare $tools; do
            GALLIUM_NOOP=1 under "$tool" taskset -c "$(($(nproc) - 1))" spinner "$@" >>"$tool.out"
        done
    done
    for tool in $tools; do
        added[$tool]=$(paste "$tool.out" bare.out | awk '{ print $1 - $3 }' | median)
        resident[$tool]=$(paste "$tool.out" bare.out | awk '{ print $2 - $4 }' | median)
    done
    judge "frames and draws recorded, of $1 x $2" \
        "$(column draws | awk -v all="$(($1 * $2))" '{ n += $1 } END { print n / all }')" 1 1
}

# What profiling adds to a replay of 2,000 draws a frame, in ns of CPU time for each.
retrace_ns() {
    local option TIMEFORMAT='%3U %3S' frames=200
    GALLIUM_NOOP=1 apitrace trace -o trace spinner $frames 2000 >/dev/null 2>&1
    for ((round = 0; round < rounds; round++)); do
        for option in --pgpu --benchmark; do
            { time GALLIUM_NOOP=1 glretrace $option trace >/dev/null 2>&1; } 2>&1
        done | xargs | awk -v draws=$((frames * 2000)) '{ print ($1 + $2 - $3 - $4) * 1e9 / draws }'
    done | median
}

# start_us TOOL: what the tool's environment adds to the start of a process that uses no GL.
start_us() {
    local variables
    mapfile -t variables < <(under "$1" env | grep -E '^(LD_|MANGOHUD|RENDERTOP)')
    for ((round = 0; round < rounds; round++)); do
        hyperfine -N -r 200 --export-json times "env ${variables[*]} true" 'env true' >/dev/null 2>&1
        jq '(.results[0].median - .results[1].median) * 1e6 | round' times
    done | median
}

ratio_to() {
    judge "$1" "$(calculate "${added[rendertop]} / ${added[$2]}")" -1 "$3" \
        "${added[rendertop]} ns against ${added[$2]}"
}

echo 'CPU time added on the null driver'
added_by 'rendertop dormant hud mangohud' 100000 1
ratio_to 'per frame, over GALLIUM_HUD' hud 1/4
ratio_to 'per frame, over MangoHud' mangohud 1/30
judge 'ns per frame with no monitor' "${added[dormant]}" -1000 100
added_by 'rendertop mangohud' 600 1 240
ratio_to 'per frame at 240 FPS, over MangoHud' mangohud 1/5
added_by 'rendertop mangohud' 3000 2000
judge 'ns per draw, at 2,000 a frame' "$(calculate "${added[rendertop]} / 2000")" -5 5 \
    "glretrace --pgpu: $(retrace_ns)"
judge 'kB resident in the program' "${resident[rendertop]}" 0 1000 "MangoHud: ${resident[mangohud]}"
added_by rendertop 1000 1 0 2000
judge '2,000 uploads, in percent of 1/60 s' "$(calculate "${added[rendertop]} * 60 / 1e7")" 0 1 \
    "$(calculate "${added[rendertop]} / 2000") ns each"
added=([rendertop]=$(($(start_us dormant) * 1000)) [mangohud]=$(($(start_us mangohud) * 1000)))
ratio_to 'start of a process, over MangoHud' mangohud 1/5

echo 'Frame time on llvmpipe, over that of an unwatched run'
for scene in build:duration=1 refract:duration=2; do
    rm -f ./*.ms
    for ((round = 0; round < rounds; round++)); do
        for tool in bare rendertop hud mangohud; do
            under $tool glmark2 -b $scene | awk '/FrameTime:/ { print $(NF - 1) }' >>$tool.ms
        done
    done
    echo "glmark2 ${scene%:*}, $(median <bare.ms) ms:$(for tool in rendertop hud mangohud; do
        printf ' %s %.3f' $tool "$(paste $tool.ms bare.ms | awk '{ print $1 / $2 }' | median)"
    done)"
done
conclude
