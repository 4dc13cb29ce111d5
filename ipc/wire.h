/*
 * The wire format between probe and monitor: a stream of records, each a header and a body of
 * fixed size. No structure has implicit padding, so 32-bit and 64-bit programs agree. Integers are
 * in the sender's byte order; a peer of the other order fails the check on WIRE_MAGIC.
 *
 * Any change to a record needs a new WIRE_VERSION. The header, magic and version that start a
 * connection stay where they are, so that any two releases can tell that they differ.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define WIRE_MAGIC UINT32_C(0x706f7472)
#define WIRE_VERSION 1

/* Sizes of text fields. Text is bytes of unknown encoding, and ends with a NUL. */
#define WIRE_NAME_SIZE 64
#define WIRE_RENDERER_SIZE 128

enum wire_type {
    WIRE_HELLO = 1, /* probe: first on a connection */
    WIRE_SETTINGS,  /* monitor: the answer to a hello */
    WIRE_STREAM,    /* probe: before a stream's first frame, and when its driver changes */
    WIRE_FRAME,     /* probe: one present */
    WIRE_GPU,       /* probe: GPU time of an earlier frame */
    WIRE_DRAW,      /* probe: GPU time of one call in an earlier frame */
    WIRE_END,       /* probe: the stream's window is gone */
    WIRE_TYPE_LIMIT,
};

/* How a stream's GPU time is measured. */
enum wire_timer {
    WIRE_TIMER_NONE,
    WIRE_TIMER_TIMESTAMPS,
    WIRE_TIMER_SUBMISSION,
    WIRE_TIMER_ELAPSED,
    WIRE_TIMER_LIMIT,
};

struct wire_header {
    uint16_t type;
    uint16_t size;   /* of the whole record */
    uint32_t stream; /* the probe's number for it, or 0 in a record about the connection */
};

struct wire_hello {
    struct wire_header header;
    uint32_t magic;
    uint32_t version;
    uint64_t now_ns;
    uint32_t pid;
    uint32_t unused;
    char name[WIRE_NAME_SIZE];
};

struct wire_settings {
    struct wire_header header;
    uint32_t overhead_ppm; /* share of frame time that draw timing may cost; 0 turns it off */
    uint32_t unused;
};

struct wire_stream {
    struct wire_header header;
    uint32_t timer; /* enum wire_timer */
    uint32_t unused;
    char api[WIRE_NAME_SIZE];
    char renderer[WIRE_RENDERER_SIZE];
};

struct wire_frame {
    struct wire_header header;
    uint64_t index;       /* counts from 0; a gap means that frames were lost */
    uint64_t end_ns;      /* when the present call returned */
    uint64_t interval_ns; /* NS_UNKNOWN in a stream's first frame */
    uint64_t present_ns;
    uint32_t draws;
    uint32_t gpu_follows; /* 1 if a WIRE_GPU record is to be expected */
};

struct wire_gpu {
    struct wire_header header;
    uint64_t index;
    uint64_t gpu_ns; /* NS_UNKNOWN if the measurement failed */
};

struct wire_draw {
    struct wire_header header;
    uint64_t key; /* the same for this call in every frame */
    uint64_t gpu_ns;
    uint32_t round; /* how often the sampler has been through all of a frame's calls */
    uint32_t count; /* vertices, or 0 if the call does not say */
    uint32_t instances;
    uint32_t program;
    uint32_t framebuffer;
    uint32_t unused;
    char call[WIRE_NAME_SIZE];
    char group[WIRE_NAME_SIZE]; /* innermost debug group */
};

struct wire_end {
    struct wire_header header;
    uint64_t frames; /* presented in all, so that a loss at the very end is counted too */
};

union wire_record {
    struct wire_header header;
    struct wire_hello hello;
    struct wire_settings settings;
    struct wire_stream stream;
    struct wire_frame frame;
    struct wire_gpu gpu;
    struct wire_draw draw;
    struct wire_end end;
};

/* The header for a record whose structure is `struct wire_<name>`. */
#define WIRE_HEADER(type, name, stream)                                                            \
    ((struct wire_header){(type), sizeof(struct wire_##name), (stream)})

enum wire_status {
    WIRE_OK,
    WIRE_INCOMPLETE,
    WIRE_MALFORMED,
    WIRE_OTHER_VERSION, /* record->hello.version says which */
};

/*
 * Decodes the record at the start of `bytes`, which may hold anything. After WIRE_OK the record
 * took record->header.size bytes, its text is terminated and its values are in range.
 */
enum wire_status wire_decode(const uint8_t *bytes, size_t length, union wire_record *record);

/* Copies as much of `text`, up to `length` bytes or a NUL, as fits into a text field. */
void wire_set_text(char *field, size_t field_size, const char *text, size_t length);
