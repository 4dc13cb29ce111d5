/* The JSON file beside a recording, which says what was recorded and how. */
#pragma once

#include "monitor/model/model.h"

struct meta;

/* `command` may be NULL. Writes nothing yet. Returns NULL if memory ran out. */
struct meta *meta_new(const char *recording_path, const struct model_settings *settings,
                      char *const *command, double overhead_percent);

/* Takes note of a stream as it is now. The note outlives the stream. */
void meta_note_stream(struct meta *meta, const struct stream *stream);

void meta_forget_stream(struct meta *meta, const struct stream *stream);

/* Replaces the file in one step, if anything changed. Returns false with errno set. */
bool meta_write(struct meta *meta, bool complete);

const char *meta_path(const struct meta *meta);

void meta_free(struct meta *meta);
