#!/bin/sh
# on-fake-vulkan COMMAND...: gives a program the fake driver alone, and its clock.
here=$(dirname "$0")
unset DISPLAY
export VK_ICD_FILENAMES="$here/fake-vulkan.json" NODEVICE_SELECT=1
LD_PRELOAD="${LD_PRELOAD:-}:$here/libfake.so" exec "$@"
