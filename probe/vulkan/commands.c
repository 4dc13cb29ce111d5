/* Makes a hook, and a way to replay it, from each line of commands.def. */
#include "probe/gl/signature.h"
#include "probe/vulkan/passes.h"
#include "probe/vulkan/replay.h"

#define CB VkCommandBuffer
#define U32 uint32_t
#define SIZE VkDeviceSize
#define TABLE const VkStridedDeviceAddressRegionKHR *

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and statements

/* A signature's parameters as members, and those of `kept` as arguments for the buffer `r`. */
#define MEMBERS_P1(A) A a1;
#define MEMBERS_P2(A, B) MEMBERS_P1(A) B a2;
#define MEMBERS_P3(A, B, C) MEMBERS_P2(A, B) C a3;
#define MEMBERS_P4(A, B, C, D) MEMBERS_P3(A, B, C) D a4;
#define MEMBERS_P5(A, B, C, D, E) MEMBERS_P4(A, B, C, D) E a5;
#define MEMBERS_P6(A, B, C, D, E, F) MEMBERS_P5(A, B, C, D, E) F a6;
#define MEMBERS_P7(A, B, C, D, E, F, G) MEMBERS_P6(A, B, C, D, E, F) G a7;
#define MEMBERS_P8(A, B, C, D, E, F, G, H) MEMBERS_P7(A, B, C, D, E, F, G) H a8;
#define MEMBERS_P10(A, B, C, D, E, F, G, H, I, J)                                                  \
    MEMBERS_P8(A, B, C, D, E, F, G, H) I a9;                                                       \
    J a10;
#define MEMBERS_P11(A, B, C, D, E, F, G, H, I, J, K)                                               \
    MEMBERS_P10(A, B, C, D, E, F, G, H, I, J) K a11;

#define KEPT_P1(...) r->handle
#define KEPT_P2(...) KEPT_P1(), kept->a2
#define KEPT_P3(...) KEPT_P2(), kept->a3
#define KEPT_P4(...) KEPT_P3(), kept->a4
#define KEPT_P5(...) KEPT_P4(), kept->a5
#define KEPT_P6(...) KEPT_P5(), kept->a6
#define KEPT_P7(...) KEPT_P6(), kept->a7
#define KEPT_P8(...) KEPT_P7(), kept->a8
#define KEPT_P10(...) KEPT_P8(), kept->a9, kept->a10
#define KEPT_P11(...) KEPT_P10(), kept->a11

/* The words of `keep`. Each makes a member of `kept` point to a copy in the journal. */
#define PLAIN
#define BYTES(a, size) kept->a = journal_copy(&r->journal, a, (size_t)(size));
#define ARRAY(a, count) BYTES(a, (count) * sizeof(__typeof__(*a)))
#define STRIDED(a, count, stride) BYTES(a, count != 0 ? (count - 1) * stride + sizeof *a : 0)
#define STRUCTS(a, count) kept->a = journal_copy_structs(&r->journal, a, count, sizeof *a);
#define DEEP(a, what, count) kept->a = journal_copy_##what(&r->journal, a, count);
#define REGIONS(a, type)                                                                           \
    kept->a = journal_copy_regions(&r->journal, a, sizeof *a, offsetof(type, pRegions),            \
                                   a->regionCount, sizeof *a->pRegions);
#define LAYOUT(a) entry->layout = a;
#define UNKEPT r->journal.whole = false;

#define COMMAND(id, signature, keep, before, after)                                                \
    struct arguments_##id {                                                                        \
        MEMBERS_##signature                                                                        \
    };                                                                                             \
    static inline void record_##id(struct recording *r, PARAMS_##signature)                        \
    {                                                                                              \
        __attribute__((unused)) const char *const name = "vkCmd" #id;                              \
        before;                                                                                    \
        NEXT(r->device, Cmd##id, ARGS_##signature);                                                \
        after;                                                                                     \
    }                                                                                              \
    static void replay_##id(struct recording *r, const void *arguments)                            \
    {                                                                                              \
        __attribute__((unused)) const struct arguments_##id *const kept = arguments;               \
        record_##id(r, KEPT_##signature);                                                          \
    }                                                                                              \
    void hook_Cmd##id(PARAMS_##signature)                                                          \
    {                                                                                              \
        struct recording *const r = recording_of(a1);                                              \
        struct entry *const entry =                                                                \
            r->journal.whole ? journal_add(&r->journal, sizeof(struct arguments_##id)) : NULL;     \
        r->site = __builtin_return_address(0);                                                     \
        if (entry != NULL) {                                                                       \
            struct arguments_##id *const kept = (void *)entry->arguments;                          \
            *kept = (struct arguments_##id){ARGS_##signature};                                     \
            entry->replay = replay_##id;                                                           \
            entry->site = r->site;                                                                 \
            keep                                                                                   \
        }                                                                                          \
        record_##id(r, ARGS_##signature);                                                          \
    }
#include "probe/vulkan/command-list.h"

// NOLINTEND(bugprone-macro-parentheses)
