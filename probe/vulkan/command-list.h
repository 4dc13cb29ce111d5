/* Expands COMMAND(name, signature, keep, before, after) for each line of commands.def. */

#define ALSO(suffix, macro, name, ...) macro(name, __VA_ARGS__) macro(name##suffix, __VA_ARGS__)
#define STATE(name, signature, keep) COMMAND(name, signature, keep, , )
#define WORK(kind, id, count, instances, signature, keep)                                          \
    COMMAND(id, signature, keep, recording_call(r, WORK_##kind, name, count, instances),           \
            recording_called(r))
#include "probe/vulkan/commands.def"
#undef ALSO
#undef STATE
#undef WORK
#undef COMMAND
