#!/bin/bash
# The share of planted hitches that are dropped with the right cause, on llvmpipe and Zink.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"
export MESA_SHADER_CACHE_DISABLE=true

for driver in llvmpipe zink; do
    for pace in '' capped; do
        GALLIUM_DRIVER=$driver rendertop --batch --force --record r.csv \
            sh -c "exec hitches ${ROUNDS:-12} $pace >planted" >/dev/null
        # On an asynchronous GPU, the frames that wait for a heavy one come after it.
        paste -d' ' <(column frame) <(column cause) | awk '
            NR == FNR { cause[$1] = $2; next }
            {
                found = cause[$1]
                for (later = 1; later <= 3 && found == "" && $2 == "gpu"; later++)
                    found = cause[$1 + later]
                if (found == $2) right++; else wrong = wrong " " $2 ">" found
            }
            END { print 100 * right / FNR, "of " FNR wrong }' - planted >score
        read -r percent remark <score
        judge "$driver ${pace:-uncapped}: causes right, %" "$percent" 95 100 "$remark"
    done
done
conclude
