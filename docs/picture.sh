#!/usr/bin/env bash
# Takes docs/view.png: the built view on the demo, in an xterm on an X server of its own. It needs
# Xvfb, xterm, ImageMagick and DejaVu Sans Mono, and a machine with nothing else to do.
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
cd "$scratch"

Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 1280x1024x24 >display 2>xvfb.log &
server=$!
trap 'kill "$server"; wait; rm -rf "$scratch"' EXIT
until [ -s display ]; do
    kill -0 "$server"
    sleep 0.1
done
DISPLAY=:$(cat display)
export DISPLAY

LC_ALL=C.UTF-8 TMPDIR=$scratch xterm -T view -tn xterm-256color -geometry 124x36+0+0 -b 10 -bw 0 \
    -fa 'DejaVu Sans Mono' -fs 11 -bg '#14161a' -fg '#d8dce2' -xrm '*forceBoxChars: true' \
    -e "$top/build/rendertop" --record session.csv --demo &
sleep 13
import -window view +dither -colors 64 "PNG8:$top/docs/view.png"
kill $!
