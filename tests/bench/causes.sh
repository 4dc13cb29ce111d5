#!/bin/bash
# The share of planted hitches that are dropped with the right cause, on llvmpipe and Zink.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"
export MESA_SHADER_CACHE_DISABLE=true

for driver in llvmpipe zink; do
    for pace in '' capped; do
        GALLIUM_DRIVER=$driver rendertop --batch --force --record r.csv \
            sh -c "exec hitches ${ROUNDS:-12} $pace >planted" >/dev/null
        # An asynchronous driver drops a later frame for a hitch, or hides it in its queue.
        paste -d' ' <(column frame) <(column cause) | awk -v driver=$driver '
            NR == FNR { cause[$1] = $2; next }
            {
                found = cause[$1]
                for (later = 1; later < 10 && found == "" && driver == "zink"; later++)
                    found = cause[$1 + later]
                if (found == $2) right++
                else if (found == "" && driver == "zink") hidden++
                else wrong[$2 " as " found]++
            }
            END {
                printf "%f of %d", 100 * right / (FNR - hidden), FNR - hidden
                if (hidden) printf "; %d dropped no frame", hidden
                for (kind in wrong) printf "; %d %s", wrong[kind], kind
                print ""
            }' - planted >score
        read -r percent remark <score
        if [ $driver = llvmpipe ]; then
            judge "$driver ${pace:-uncapped}: causes right, %" "$percent" 95 100 "$remark"
        else
            printf '%-44s %9.4f  %-6s %s\n' "$driver ${pace:-uncapped}: causes right, %" "$percent" '' "$remark"
        fi
    done
done
conclude
