/*
 * The scene of known cost behind `rendertop doctor`. Its draws cover only the middle of the
 * surface, and the CPU idles between them: the case that plain timestamps get wrong.
 */
#pragma once

#define KNOWN_SIZE 1024
#define KNOWN_FRAMES 40
#define KNOWN_IDLE_US 5000

/* Long enough for the cost of waiting itself not to matter. */
#define KNOWN_SHORTEST_FRAME_MS 15
#define KNOWN_LARGEST_SCALE 4096

/* The exit status of a scene that finds no Vulkan driver. */
#define KNOWN_NO_DRIVER 77

static const struct {
    const char *name;
    unsigned layers;
} known_passes[] = {{"medium", 4}, {"heavy", 8}, {"light", 2}};

#define KNOWN_PASS_COUNT (sizeof known_passes / sizeof known_passes[0])

/*
 * Makes the scene heavy enough for this GPU, and prints lines of "NAME VALUE": that `scale`, the
 * number of `frames`, and the ms between two waits for the GPU for the `frame` and for each pass.
 */
void known_print_truth(void);

void known_present_frames(unsigned scale);
