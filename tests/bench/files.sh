#!/usr/bin/env bash
# files.sh [ROWS...]: the commands on files. How often compare is right, and then time and memory
# on recordings of so many rows. 50 million take 7 GB in TMPDIR.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

[ $# -gt 0 ] || set -- 5000000 50000000

# compared BEFORE AFTER FILTER
compared() {
    rendertop compare "$1" "$2" --json | jq -r ".streams[0] | $3"
}

synthetic_pairs() {
    local alarms=0 found=0
    for seed in $(seq 100); do
        synthesize a.csv 6000 "$seed"
        synthesize b.csv 6000 $((seed + 100))
        synthesize c.csv 6000 $((seed + 200)) 5
        [ "$(compared a.csv b.csv .verdict)" = 'within noise' ] || alarms=$((alarms + 1))
        [ "$(compared a.csv c.csv '.verdict + .draws[0].label + .draws[0].gpu_ms.verdict')" != \
            worsewaterworse ] || found=$((found + 1))
    done
    judge 'equal pairs called different, of 100' $alarms 0 5
    judge 'slowdowns of 5% found and named, of 100' $found 95 100
}

# cost ARGUMENT...: prints the CPU seconds and the peak bytes of a command.
cost() {
    command time -f '%U %S %M' -o cost rendertop "$@" >/dev/null
    awk '{ print $1 + $2, $3 * 1024 }' cost
}

# show ROWS ARGUMENT...
show() {
    local seconds bytes
    read -r seconds bytes < <(cost "${@:2}")
    printf '%-44s %9.2f s %7.0f MB\n' "$1: ${*:2}" "$seconds" "$(calculate "$bytes / 1e6")"
}

# A draw is sampled in turn with 2,000 others, each with a label and a site.
write_samples() {
    awk -v rows="$1" 'BEGIN {
        print "frame,pid,surface,kind,key,call,count,instances,shader,pass,label,site,gpu_ms"
        for (i = 0; i < rows; i++) {
            n = i % 2000 + 1
            printf "%d,41872,0,draw,%08x%08x,glDrawElements,%d,1,%016x,pass %d,mesh %d,", \
                i * 6000 / rows, n * 7919 % 65521, n, 3 * n, n % 100 + 1, n % 10, n
            printf "draw_mesh (renderer.c:%d),%.6f\n", n % 50, rand()
        }
    }'
}

synthetic_pairs
for rows in "$@"; do
    synthesize r.csv "$rows" 1
    read -r seconds bytes < <(cost report r.csv --html=r.html)
    judge "$rows: report, million rows a second" "$(calculate "$rows / 1e6 / $seconds")" 1 1000 \
        "$seconds s"
    judge "$rows: report, bytes a row" "$(calculate "$bytes / $rows")" 0 32
    judge "$rows: report, MB of HTML" "$(calculate "$(wc -c <r.html) / 1e6")" 0 1
    show "$rows" compare r.csv r.csv
    for layout in csv mangohud trace; do
        show "$rows" export r.csv --to=$layout
    done
done
rm r.csv
write_samples 5000000 >a.draws.csv
show '5000000 samples' report a.csv
show '5000000 samples' compare a.csv a.csv
conclude
