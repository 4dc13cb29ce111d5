/* Reads the files beside a recording: its metadata, and its samples. None has to be there. */
#pragma once

#include "monitor/sources/capture.h"

/* Returns NULL if there is none. Notes and failures go to the recording's table. */
struct json_object *sidecar_read_meta(const char *recording_path, struct table *recording);

/* Fills in what `meta` says of the stream with this pid and surface. Returns that, or NULL. */
struct json_object *sidecar_describe(struct json_object *meta, struct stream *stream);

/* Hands the samples of the frames that were kept to the sink. Returns false after a message. */
bool sidecar_read_costs(struct capture *capture);
