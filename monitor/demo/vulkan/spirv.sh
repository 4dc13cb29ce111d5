#!/usr/bin/env bash
# Writes spirv.inc anew from the shaders here. It is committed, so that building needs no glslang.
set -euo pipefail
cd "$(dirname "$0")"
binary=$(mktemp)
trap 'rm "$binary"' EXIT
{
    echo '/* Made by spirv.sh. */'
    for shader in square.vert waves.frag nothing.comp; do
        # One keeps its source, for the view to show.
        glslangValidator -V "$([ $shader = waves.frag ] && echo -g || echo -g0)" $shader -o "$binary" >&2
        echo "static const uint32_t ${shader/./_}[] = {"
        od -An -v -tx4 -w32 "$binary" | sed -E 's/ 0*([0-9a-f]+)/ 0x\1,/g; s/^/   /'
        echo '};'
    done
} >spirv.inc
