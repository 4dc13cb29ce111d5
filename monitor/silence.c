#include "monitor/silence.h"

#include <stddef.h>

#define LINES_MAX 10

static const char *const explanations[][LINES_MAX] = {
    [SILENCE_NONE] = {NULL},
    [SILENCE_STARTING] = {"Waiting for the first frame."},
    [SILENCE_LISTENING] =
        {
            "No probe has connected. Start a program with: rendertop run COMMAND",
            "If one is running, the likely reasons are:",
            "- it has not drawn with OpenGL or Vulkan yet",
            "- it was given another --socket, or it runs as another user",
            "- it runs in a sandbox or network namespace that hides the socket",
        },
    [SILENCE_NO_PROBE] =
        {
            "No probe has connected. The likely reasons are:",
            "- the program has made no OpenGL context current, and no Vulkan swapchain",
            "- it is setuid or statically linked, or 32-bit with no such probe built",
            "- a launcher cleared LD_PRELOAD, or handed over to a running instance",
            "- a preload that calls GL directly was put in front of the probe",
            "- it runs as another user, or in a sandbox such as Flatpak or Snap",
            "- a network namespace hides the socket: give --socket a path",
            "`rendertop doctor` checks the probe and the driver.",
        },
    [SILENCE_NO_FRAMES] =
        {
            "The probe has connected, but no frame has been presented.",
            "The program may be loading. Or it neither swaps buffers nor ends its frames",
            "with a flush, a finish, a clear or a marker: see --frame-end.",
        },
};

const char *const *silence_explanation(enum silence silence)
{
    return explanations[silence];
}
