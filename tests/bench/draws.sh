#!/usr/bin/env bash
# How soon and how truly the heaviest draws of random scenes are ranked, with default options.
# Run it with `make accuracy`, on a machine that is doing nothing else.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

# The three heaviest of "VERTICES MS" lines, as JSON.
top_three() {
    sort -k 2 -gr | awk 'NR <= 3' | jq -Rsc 'split("\n")[:-1] | map(split(" ") | map(tonumber))'
}

# ranked TRUTH FROM_S TO_S: "SECONDS WORST RIGHT%". The seconds until the top three are in the true
# order and within 20%; the worst error of their medians since; and how often they were right since.
ranked() {
    jq -rs --argjson truth "$1" --argjson from "$2" --argjson to "$3" '
        def median: sort | .[(length - 1) / 2 | floor];
        map(select(.time_s > $from and .time_s <= $to) | .streams[0].draws as $draws | {
            time: (.time_s - $from),
            ordered: ([$draws[:3][].count] == [$truth[][0]]),
            ratios: [$truth[] as [$count, $ms] | ([$draws[] | select(.count == $count)][0].gpu_ms // 0) / $ms]
        } | .right = (.ordered and all(.ratios[]; . > 0.8 and . < 1.2)))
        | (map(select(.right))[0].time // 99) as $found
        | (if $found < 99 then map(select(.time >= $found)) else .[-4:] end) as $since
        | [$found, ([range(3) as $i | [$since[].ratios[$i]] | median] | max_by(. - 1 | fabs)),
           100 * ($since | map(select(.right)) | length) / ($since | length)] | join(" ")' samples
}

# The same three by apitrace's profiler: their ranks there, and their times over the truth.
retraced() {
    local truth=$1
    shift
    apitrace trace -o trace "$@" 2>/dev/null
    apitrace dump --color=never trace | sed -n 's/^\([0-9]*\) glDrawArrays.*count = \([0-9]*\))/\1 \2/p' >counts
    glretrace --pgpu trace 2>/dev/null |
        awk 'NR == FNR { count[$1] = $2; next } $1 == "call" && $2 in count { print count[$2], $4 / 1e6 }' counts - |
        tail -n "$draws" | sort -k 2 -gr | jq -Rsr --argjson truth "$truth" '
            (split("\n")[:-1] | map(split(" ") | map(tonumber))) as $all
            | [$truth[] as [$count, $ms] | ($all | map(.[0]) | index($count)) as $place
               | "#\($place + 1) x\($all[$place][1] / $ms * 100 | round / 100)"] | join(", ")'
    rm trace
}

for driver in ${DRIVERS:-llvmpipe zink}; do
    export GALLIUM_DRIVER=$driver
    for draws in ${DRAWS:-20 2000 20000}; do
        # The largest scene keeps a core busy, which the renderer must not have for the truth either.
        export LP_NUM_THREADS=$(($(nproc) - (draws > 2000 && $(nproc) > 1)))
        pixel=$(crowd pixel)
        # The goals are for 60 FPS, which the largest scene does not reach here.
        goal=$((draws <= 20 ? 2 : draws <= 2000 ? 10 : 60))
        frames=$((draws <= 20 ? 240 : draws <= 2000 ? 720 : 1200))
        for seed in ${SEEDS:-1 3}; do
            first=$(crowd truth "$pixel" "$draws" "$seed" | top_three)
            second=$(crowd truth "$pixel" "$draws" $((seed + 1)) | top_three)
            rendertop --json --force --record r.csv -- crowd $frames "$pixel" "$draws" "$seed" $((seed + 1)) >samples
            change=$(column time_s | sed -n "${frames}p")
            echo "$driver, $draws draws, seeds $seed and $((seed + 1)): $(tail -n 1 samples | jq -r '.streams[0] |
                "\(.all.fps) FPS, \(.dropped) dropped, overhead \(.draw_timing.overhead_percent)%"')"
            read -r seconds worst right < <(ranked "$first" 0 "$change")
            judge '  seconds until right' "$seconds" 0 $goal "and right in ${right%.*}% of samples since"
            judge '  worst of the three over its true cost' "$worst" 0.8 1.2 "of $first"
            read -r seconds worst right < <(ranked "$second" "$change" 9999)
            judge '  after the change of scene' "$seconds" 0 $goal "and right in ${right%.*}% of samples since"
            judge '  worst of the three' "$worst" 0.8 1.2 "of $second"
            if [ "$draws" -le 2000 ] && command -v glretrace >/dev/null; then
                echo "  apitrace --pgpu ranks them $(retraced "$first" crowd 3 "$pixel" "$draws" "$seed")"
            fi
        done
    done
done
conclude
