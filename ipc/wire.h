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
#define WIRE_VERSION 2

/* Sizes of text fields. Text is bytes of unknown encoding, and ends with a NUL. */
#define WIRE_NAME_SIZE 64
#define WIRE_RENDERER_SIZE 128

enum wire_type {
    WIRE_HELLO = 1, /* probe: first on a connection */
    WIRE_SETTINGS,  /* monitor: the answer to a hello */
    WIRE_STREAM,    /* probe: before a stream's first frame, and when its driver changes */
    WIRE_FRAME,     /* probe: one present */
    WIRE_GPU,       /* probe: GPU time of an earlier frame */
    WIRE_COST,      /* probe: GPU time of a call, a pass or a shader in an earlier frame */
    WIRE_SAMPLING,  /* probe: how draw timing goes; at the start, and after each round */
    WIRE_TEXT,      /* probe: a piece of a long text, about no stream */
    WIRE_STALL,     /* probe: calls that held up the frame whose record follows */
    WIRE_DISPLAY,   /* probe: where the frames that follow go, if any of that is known */
    WIRE_SHOWN,     /* probe: what the compositor did with an earlier frame */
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

/* How single calls are timed. */
enum wire_method {
    WIRE_METHOD_AUTO, /* in settings only */
    WIRE_METHOD_INLINE,
    WIRE_METHOD_ISOLATED,
    WIRE_METHOD_OFF,
    WIRE_METHOD_UNSUPPORTED, /* the one asked for would give wrong figures on this driver */
    WIRE_METHOD_LIMIT,
};

/* The kinds of call that give the GPU work. */
enum wire_call {
    WIRE_CALL_DRAW,
    WIRE_CALL_CLEAR,
    WIRE_CALL_COPY,
    WIRE_CALL_COMPUTE,
    WIRE_CALL_LIMIT,
};

#define WIRE_CALLS_ALL ((UINT32_C(1) << WIRE_CALL_LIMIT) - 1)

/* What ends a frame. Of those after the swap, `auto` prefers the later. */
enum wire_boundary {
    WIRE_BOUNDARY_AUTO, /* in settings only */
    WIRE_BOUNDARY_SWAP,
    WIRE_BOUNDARY_CLEAR,
    WIRE_BOUNDARY_FLUSH,
    WIRE_BOUNDARY_FINISH,
    WIRE_BOUNDARY_MARKER,
    WIRE_BOUNDARY_LIMIT,
};

enum wire_subject {
    WIRE_OF_DRAW,
    WIRE_OF_SHADER,
    WIRE_OF_PASS,
    WIRE_SUBJECT_LIMIT,
};

enum wire_stall_kind {
    WIRE_STALL_COMPILE,
    WIRE_STALL_UPLOAD,
    WIRE_STALL_SYNC,
    WIRE_STALL_ACQUIRE, /* a wait for a buffer that an earlier frame has, or a call with one */
    WIRE_STALL_LIMIT,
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
    uint32_t overhead_ppm; /* share of frame time that draw timing may cost */
    uint32_t method;       /* enum wire_method */
    uint32_t calls;        /* a bit for each enum wire_call that is ranked */
    uint32_t frame_end;    /* enum wire_boundary */
};

struct wire_stream {
    struct wire_header header;
    uint32_t timer;     /* enum wire_timer */
    uint16_t frame_end; /* enum wire_boundary */
    uint16_t tentative; /* 1 if `auto` chose that for want of swaps; see wire_end */
    char api[WIRE_NAME_SIZE];
    char renderer[WIRE_RENDERER_SIZE];
};

struct wire_frame {
    struct wire_header header;
    uint64_t index;       /* counts from 0; a gap means that frames were lost */
    uint64_t end_ns;      /* when the present call returned */
    uint64_t interval_ns; /* NS_UNKNOWN in a stream's first frame */
    uint64_t present_ns;
    uint64_t busy_ns; /* CPU time of the thread before the present; NS_UNKNOWN in quick frames */
    uint32_t draws;
    uint32_t gpu_follows; /* 1 if a WIRE_GPU record is to be expected */
};

struct wire_gpu {
    struct wire_header header;
    uint64_t index;
    uint64_t gpu_ns; /* NS_UNKNOWN if the measurement failed */
};

/* Members that do not apply to the subject are zero. See struct cost in the monitor. */
struct wire_cost {
    struct wire_header header;
    uint64_t index;
    uint64_t key; /* the same for this subject in every frame and every run */
    uint64_t gpu_ns;
    uint64_t summed_ns;
    uint64_t estimated_ns;
    uint64_t shader;  /* also the id of its text */
    uint64_t module;  /* the id of a text, "BUILD-ID PATH", about the module that made the call */
    uint64_t offset;  /* of the return address in it */
    uint32_t subject; /* enum wire_subject */
    uint32_t round;
    uint32_t calls;
    uint32_t count;
    uint32_t instances;
    uint32_t program;
    uint32_t framebuffer;
    uint32_t gone; /* 1: no sample, but word that the draw with this key has left the frames */
    char call[WIRE_NAME_SIZE];
    char pass[WIRE_NAME_SIZE]; /* if it has a name; otherwise it is known by `framebuffer` */
    char label[WIRE_NAME_SIZE];
};

struct wire_sampling {
    struct wire_header header;
    uint32_t method; /* enum wire_method */
    uint32_t round;
    uint64_t spent_ns;   /* on draw timing, in the last few seconds' frames */
    uint64_t period_ns;  /* which took this long */
    uint64_t unsplit_ns; /* the heaviest range of calls that were not timed singly, or 0 */
};

#define WIRE_TEXT_LENGTH_MAX (UINT32_C(1) << 20)

struct wire_text {
    struct wire_header header;
    uint64_t id;
    uint32_t length; /* of the whole text */
    uint32_t offset;
    char bytes[1000];
};

/* There is one for each kind that took a noticeable part of the frame. */
struct wire_stall {
    struct wire_header header;
    uint64_t index;
    uint64_t total_ns;
    uint64_t call_ns; /* of the function that took most of that */
    uint32_t kind;    /* enum wire_stall_kind */
    uint32_t unused;
    char call[WIRE_NAME_SIZE];
};

#define WIRE_SWAP_INTERVAL_UNKNOWN UINT8_MAX
#define WIRE_MODE_SIZE 16
#define WIRE_PATH_SIZE 256

/* What is not known is 0, but for the swap interval. */
struct wire_display {
    struct wire_header header;
    uint32_t x_display; /* the number of the local X server that has the window */
    uint32_t x_window;
    uint32_t width;
    uint32_t height;
    uint32_t swap_interval;
    uint32_t feedback; /* 1 if WIRE_SHOWN records are asked for */
    char present_mode[WIRE_MODE_SIZE];
    char x_authority[WIRE_PATH_SIZE]; /* the program's $XAUTHORITY */
};

/* These need not come in the order of the frames, nor for every frame. */
struct wire_shown {
    struct wire_header header;
    uint64_t index;
    uint64_t shown_ns;   /* NS_UNKNOWN if it was discarded */
    uint64_t refresh_ns; /* of the display that showed it; 0 if that has no constant rate */
};

struct wire_end {
    struct wire_header header;
    uint64_t frames;    /* presented in all, so that a loss at the very end is counted too */
    uint32_t withdrawn; /* 1 if a tentative stream's program has swapped after all */
    uint32_t unused;
};

union wire_record {
    struct wire_header header;
    struct wire_hello hello;
    struct wire_settings settings;
    struct wire_stream stream;
    struct wire_frame frame;
    struct wire_gpu gpu;
    struct wire_cost cost;
    struct wire_sampling sampling;
    struct wire_text text;
    struct wire_stall stall;
    struct wire_display display;
    struct wire_shown shown;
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
