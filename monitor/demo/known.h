/*
 * The scene of known cost behind `rendertop doctor`. Its draws cover only the middle of the
 * surface, and the CPU idles between them: the case that plain timestamps get wrong.
 */
#pragma once

/*
 * Makes the scene heavy enough for this GPU, and prints lines of "NAME VALUE": that `scale`, the
 * number of `frames`, and the ms between calls of glFinish for the `frame` and for each pass.
 */
void known_print_truth(void);

void known_present_frames(unsigned scale);
