/* Keeps a recording for each of the program's command buffers. */
#pragma once

struct pool;

/* Frees our record of a command pool, and the recordings of its buffers. */
void buffers_forget_pool(struct pool *pool);
