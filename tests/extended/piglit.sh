#!/usr/bin/env bash
# Runs piglit's query, display-list, KHR_debug, GLX and EGL tests without the probe and then with it,
# a monitor attached, and shows every result that differs. Run it with `make check-piglit`.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/../bench/common.sh"

filters=(-t quer -t dlist -t 'display.?list' -t khr_debug -t '^glx@' -t '@egl' -t beginend -t begin-end)
export PIGLIT_PLATFORM=mixed_glx_egl

# Some EGL tests keep strings of the driver's across eglTerminate, which unloads it. Their results
# would change from run to run with the address that it comes back at, so it is kept loaded.
driver=$(echo /usr/lib/"$(uname -m)"-*/dri/swrast_dri.so)

# results NAME [WRAPPER...]: writes a line for each test and subtest to NAME.txt.
results() {
    local name=$1
    shift
    LD_PRELOAD=$driver "$@" piglit run --no-concurrency --timeout 60 -l dummy "${filters[@]}" quick_gl "$name" >"$name.log" 2>&1
    piglit summary console "$name" | sed '/^summary:/,$d' | sort >"$name.txt"
}

results unwatched
results watched rendertop --batch --hz=0.1 --overhead=100 --record r.csv --

sed 's/.*: //' unwatched.txt | sort | uniq -c
echo "The probe saw $(jq '.streams | length' r.meta.json) streams, with $(column gpu_ms | grep -c .) GPU times."
grep -q ': pass$' unwatched.txt
column gpu_ms | grep -c . >/dev/null
diff unwatched.txt watched.txt
echo "All $(wc -l <watched.txt) results are the same."
