# shellcheck shell=bash
# What the benchmarks share: a scratch folder, an X server, and a count of goals that were missed.
set -euo pipefail
export LC_ALL=C LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=llvmpipe

missed=0
scratch=$(mktemp -d)
export XDG_RUNTIME_DIR=$scratch
cd "$scratch"
Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 1280x1024x24 >display 2>xvfb.log &
x_server=$!
trap 'kill $x_server; rm -rf "$scratch"' EXIT
until grep -qs . display; do
    kill -0 $x_server
    sleep 0.1
done
DISPLAY=:$(cat display)
export DISPLAY

# under TOOL COMMAND...: prints what the command prints.
under() {
    local tool=$1 hidden=no_display,autostart_log=1,log_interval=0,output_folder=$scratch
    shift
    case $tool in
    bare) "$@" ;;
    stamped) "${@/spin_1/spin_1_stamped}" ;;
    dormant) rendertop run --socket=nobody "$@" ;;
    rendertop) { rendertop --json --force --record r.csv -- "$@" >samples; } 2>&1 ;;
    hud) GALLIUM_HUD=fps,frametime GALLIUM_HUD_VISIBLE=false "$@" ;;
    mangohud) MANGOHUD_CONFIG=$hidden mangohud "$@" 2>/dev/null ;;
    mangohud-layer) MANGOHUD=1 MANGOHUD_CONFIG=$hidden "$@" 2>/dev/null ;;
    esac
}

# The median of the numbers on standard input, or nan.
median() {
    { grep . || true; } | sort -g | awk '{ v[NR] = $1 } END { print NR ? v[int((NR + 1) / 2)] : "nan" }'
}

# column NAME: that column of r.csv.
column() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next } { print $at[name] }' r.csv
}

calculate() {
    awk "BEGIN { print $1 }"
}

# judge LABEL VALUE LOW HIGH [REMARK]
judge() {
    local verdict=ok
    if [[ ! $2 =~ ^-?[0-9] ]] || [ "$(calculate "($2 >= $3 && $2 <= $4)")" != 1 ]; then
        verdict=MISSED
        missed=$((missed + 1))
    fi
    printf '%-44s %9.4f  %-6s %s\n' "$1" "$2" $verdict "${5:-}"
}

conclude() {
    echo "$missed goals missed"
    [ $missed = 0 ]
}
