#!/usr/bin/env bash
# What draw timing adds to the frame time of real programs. Two runs of a program differ by more than
# that, so each sampled frame and the one after it are compared with the next, which is never sampled.
# Run it with `make bench`, on a machine that is doing nothing else.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

export HOME=$scratch PATH=$PATH:/usr/games
seconds=${SECONDS_EACH:-40}

# added LABEL FIRST_FRAME SECONDS COMMAND...
added() {
    local label=$1 first=$2 duration=$3 percent error sampled ms
    shift 3
    RENDERTOP_DEBUG=1 rendertop --json --force --record r.csv --duration="$duration" -- "$@" >samples 2>log
    read -r percent error sampled ms < <(column interval_ms | awk -v first="$first" '
        NR == FNR { if (/was sampled/) is_sampled[$(NF - 5)] = 1; next }
        { ms[FNR - 1] = $1; frames = FNR }
        END {
            for (i = first; i < frames - 2; i++) {
                total += ms[i]
                if (i in is_sampled) {
                    excess = ms[i] + ms[i + 1] - 2 * ms[i + 2]
                    n++; sum += excess; squares += excess * excess
                }
            }
            printf "%f %.2f %d %.2f\n", 100 * sum / total, 200 * sqrt(squares - sum * sum / n) / total,
                n, total / (i - first)
        }' log -)
    judge "$label" "$percent" -1 1 "+-$error; shown $(tail -n 1 samples | jq .streams[0].draw_timing.overhead_percent); \
$sampled frames sampled, of $ms ms"
}

# Zink queues frames and moves time between them, so there whole runs take turns.
added_in_turns() {
    local label=$1 round mode percent error
    shift
    read -r percent error < <(for ((round = 0; round < seconds / 2; round++)); do
        for mode in auto off; do
            rendertop --json --draw-timing=$mode --duration=1 -- "$@" 2>log | tail -n 1 | jq .streams[0].all.frame_ms
        done | xargs
    done | awk '{ more = 100 * ($1 / $2 - 1); sum += more; squares += more * more }
        END { printf "%f %.2f\n", sum / NR, 2 * sqrt((squares - sum * sum / NR) / (NR - 1) / NR) }')
    printf '%-44s %9.4f  %-6s +-%s\n' "$label" "$percent" '' "$error"
}

echo 'Percent of frame time that draw timing adds, with its 95% interval'
for scene in build desktop ideas; do
    added "llvmpipe, glmark2 $scene" 10 $((seconds / 2)) glmark2 -b "$scene:duration=999"
done
added 'llvmpipe, glmark2 refract' 10 $((seconds * 2)) glmark2 -b refract:duration=999
GALLIUM_DRIVER=zink added_in_turns 'zink, glmark2 ideas' glmark2 -b ideas:duration=999
for driver in llvmpipe zink; do
    export GALLIUM_DRIVER=$driver
    rendertop --json --force --record r.csv -- crowd $((seconds * 15)) "$(crowd pixel)" 200 1 >samples
    judge "$driver, frames dropped at 60 FPS" "$(column dropped | awk 'NR > 10 { n += $1 } END { print n }')" 0 0 \
        "of $((seconds * 15))"
done
if command -v supertuxkart >/dev/null; then
    GALLIUM_DRIVER=llvmpipe added 'llvmpipe, SuperTuxKart' 100 $((seconds * 2)) supertuxkart \
        --screensize=640x480 --track=hacienda --profile-laps=9 --anisotropic=0 --disable-hd-textures --no-sound
fi
conclude
