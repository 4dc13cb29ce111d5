#!/usr/bin/env bash
# The Vulkan layer on lavapipe: its figures against fences, and its cost beside MangoHud's layer.
# Run it with `make bench-vulkan`, on a machine that is doing nothing else. PARTS, SEEDS, SHAPES and
# ROUNDS narrow it down.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

VK_ICD_FILENAMES=${VK_ICD_FILENAMES:-$(printf %s: /usr/share/vulkan/icd.d/lvp_icd*.json)}
export VK_ICD_FILENAMES

# The heavy draws have 5, 6 and 7 vertices, heaviest first.
accuracy() {
    local seed shape shapes rank counts truth drawn
    IFS=, read -ra shapes <<<"${SHAPES:-plain,kept,secondaries,dynamic sleep}"
    echo 'Figures after 6 s with default options, over the costs between fences'
    for seed in ${SEEDS:-1 2 3}; do
        for shape in "${shapes[@]}"; do
            # shellcheck disable=SC2086 # a list of words
            mapfile -t truth < <(vk-scene 0 "$seed" true-frame ${shape/sleep/} && vk-scene 0 "$seed" true-draws)
            # shellcheck disable=SC2086
            rendertop --json --force --record r.csv --duration=6 -- vk-scene 99999 "$seed" $shape >samples
            counts=$(tail -n 1 samples | jq -j '.streams[0].draws[:3][].count')
            mapfile -t drawn < <(tail -n 1 samples | jq '.streams[0].draws[:3][].gpu_ms')
            judge "seed $seed $shape: frame" "$(calculate "$(column gpu_ms | median) / ${truth[0]}")" \
                0.75 1.25 "of ${truth[0]} ms"
            judge '  the top three are in order' "$(calculate "\"$counts\" == 567")" 1 1
            for rank in 1 2 3; do
                judge "  draw $rank" "$(calculate "${drawn[rank - 1]:-0} / ${truth[rank]}")" 0.8 1.2 \
                    "of ${truth[rank]} ms"
            done
        done
    done
}

# race TOOLS COMMAND...: leaves a file for each tool, with a line for each round.
race() {
    local tools=$1 tool round
    shift
    rm -f ./*.ns
    for ((round = 0; round < ${ROUNDS:-7}; round++)); do
        for tool in bare $tools; do
            under "$tool" taskset -c "$(($(nproc) - 1))" "$@" 2>/dev/null | grep -Ex '[0-9]+ [0-9]+' >>"$tool.ns"
        done
    done
}

# added TOOL FIELD: ns a frame, of the render thread (1) or of the whole process (2).
added() {
    paste "$1.ns" bare.ns | awk -v at="$2" '{ print $at - $(at + 2) }' | median
}

overhead() {
    local field names=('' 'render thread' 'all threads') workload
    echo 'CPU time added on lavapipe'
    race 'rendertop mangohud-layer stamped' vk-cases spin_1 2000
    for field in 1 2; do
        judge "per frame, ${names[field]}, over MangoHud" \
            "$(calculate "$(added rendertop $field) / $(added mangohud-layer $field)")" -1 1/4 \
            "$(added rendertop $field) ns against $(added mangohud-layer $field)"
        echo "  two timestamps that the program takes itself cost $(added stamped $field) ns"
    done
    echo 'CPU time added on the fake driver, whose timestamps cost next to nothing'
    race rendertop on-fake-vulkan vk-cases spin_1 20000
    judge 'ns per frame' "$(added rendertop 2)" 0 5000
    for workload in spin_2000 spin_2000_anew; do
        race rendertop on-fake-vulkan vk-cases $workload 800
        judge "ns per draw and its push constants, $workload" \
            "$(calculate "$(added rendertop 2) / 2000")" -5 30
    done
}

for part in ${PARTS:-accuracy overhead}; do
    $part
done
conclude
