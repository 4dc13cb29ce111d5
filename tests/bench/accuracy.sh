#!/usr/bin/env bash
# Compares rendertop's figures with the truth as the programs themselves measure it.
# Run it with `make accuracy`, on a machine that is doing nothing else.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

record() {
    rendertop --json --force --record r.csv "$@" >samples 2>output
}

echo 'Median gpu_ms over the cost between calls of glFinish; the draws beside their true costs'
for driver in ${DRIVERS:-llvmpipe zink}; do
    for shape in glx 'glx middle' 'glx middle sleep' 'egl middle sleep' 'egl middle sleep flush' \
        'egl passes sleep' 'egl passes upload sleep' 'glx vertices'; do
        export GALLIUM_DRIVER=$driver
        read -ra words <<<"$shape"
        read -r truth true_draws < <(scene "${words[0]}" 15 truth "${words[@]}" | xargs)
        record -- scene "${words[0]}" 50 "${words[@]}"
        draws=$(tail -n 1 samples | jq -r '.streams[0].draws | sort_by(.pass)[].gpu_ms' | xargs printf '%.3f ')
        judge "$driver $shape" "$(calculate "$(column gpu_ms | median) / $truth")" 0.75 1.25 \
            "of $truth ms; $draws/ $true_draws"
    done
done
export GALLIUM_DRIVER=llvmpipe

echo "Median difference in ms between interval_ms and the program's own clock"
for presenter in 'libgl glx' 'libgles egl' 'epoxy glx' 'epoxy egl'; do
    record -- "presenter-${presenter% *}" "${presenter#* }" 1000
    judge "$presenter" "$(column interval_ms | tail -n +2 | paste - output |
        awk '{ printf "%.6f\n", ($1 > $2 ? $1 - $2 : $2 - $1) }' | median)" 0 0.05
done

# fps_of FIRST COUNT: the rate of so many frames of the recording.
fps_of() {
    column interval_ms | awk -v first="$1" -v count="$2" \
        'NR > first && NR <= first + count { ms += $1; n++ } END { print 1000 * n / ms }'
}

echo 'FPS over what the program prints, for the same frames'
for gears in glxgears es2gears_x11; do
    # Their second report: "N frames in 5.0 seconds = F FPS".
    record --duration=11 -- stdbuf -oL $gears
    read -r before frames printed < <(awk '/frames in/ && n++ { print first, $1, $7; exit }
        /frames in/ { first = $1 }' output)
    judge $gears "$(calculate "$(fps_of "$before" "$frames") / $printed")" 0.99 1.01 "of $printed"
done
for glmark in glmark2 glmark2-es2; do
    record -- $glmark -b build:duration=5
    printed=$(awk '/FrameTime:/ { print 1000 / $(NF - 1) }' output)
    judge $glmark "$(calculate "$(fps_of 1 1000000) / $printed")" 0.99 1.01 "of $printed"
done

echo 'Samples a second with --hz=4 --json'
record --hz=4 --duration=5 -- glxgears
judge glxgears "$(calculate "$(wc -l <samples) / 5")" 4 4
conclude
