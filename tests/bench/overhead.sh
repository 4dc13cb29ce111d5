#!/usr/bin/env bash
# Measures what watching costs the program, beside GALLIUM_HUD and MangoHud. The tools take turns,
# and medians are compared. Run it with `make bench`, on a machine that is doing nothing else.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

rounds=${ROUNDS:-7}

# under TOOL COMMAND...: prints what the command prints.
under() {
    local tool=$1
    shift
    case $tool in
    bare) "$@" ;;
    dormant) rendertop run --socket=nobody "$@" ;;
    rendertop) { rendertop --json --force --record r.csv -- "$@" >samples; } 2>&1 ;;
    frames-only) { rendertop --json --draw-timing=off -- "$@" >samples; } 2>&1 ;;
    hud) GALLIUM_HUD=fps,frametime GALLIUM_HUD_VISIBLE=false "$@" ;;
    mangohud)
        MANGOHUD_CONFIG=no_display,autostart_log=1,log_interval=0,output_folder=$scratch \
            mangohud "$@" 2>/dev/null
        ;;
    esac
}

# added_by TOOLS FRAMES DRAWS [FPS]: fills `added` with ns of the render thread's CPU per frame.
declare -A added
added_by() {
    local tools=$1 tool
    shift
    rm -f ./*.ns
    for ((round = 0; round < rounds; round++)); do
        for tool in bare $tools; do
            GALLIUM_NOOP=1 under "$tool" taskset -c "$(($(nproc) - 1))" spinner "$@" >>"$tool.ns"
        done
    done
    for tool in $tools; do
        added[$tool]=$(paste "$tool.ns" bare.ns | awk '{ print $1 - $2 }' | median)
    done
    judge "frames and draws recorded, of $1 x $2" \
        "$(column draws | awk -v all="$(($1 * $2))" '{ n += $1 } END { print n / all }')" 1 1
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
added_by rendertop 3000 2000
judge 'ns per draw, at 2,000 a frame' "$(calculate "${added[rendertop]} / 2000")" -5 5

echo 'Frame time on llvmpipe: with draw timing over without, and over an unwatched run'
for scene in build:duration=2 terrain:duration=6; do
    rm -f ./*.ms
    for ((round = 0; round < rounds; round++)); do
        for tool in bare frames-only rendertop; do
            under $tool glmark2 -b $scene | awk '/FrameTime:/ { print $(NF - 1) }' >>$tool.ms
        done
    done
    judge "glmark2 ${scene%:*}" "$(paste rendertop.ms frames-only.ms | awk '{ print $1 / $2 }' | median)" \
        0 1.01 "$(paste rendertop.ms bare.ms | awk '{ print $1 / $2 }' | median) of $(median <bare.ms) ms"
done
conclude
