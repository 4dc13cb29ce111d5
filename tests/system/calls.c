/* The table of GL calls against the Khronos registry. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define REGISTRY "/usr/share/khronos-api/gl.xml"
#define TABLE "\"$SOURCE_DIR/probe/gl/calls.def\""

/* Words in the names of commands that may give the GPU work. */
#define SUSPECTS                                                                                   \
    "Draw|Clear|Blit|Copy|Dispatch|Mipmap|^glCall|^glRect|EvalMesh|Bitmap|Accum|Resolve|"          \
    "(Fill|Stroke)Path|^glBegin$"

/* Of those, the ones that ask or set state, or work on paths and command lists in the CPU. */
#define CLEARED                                                                                    \
    "^gl(Get|Is)|DrawBuffer|^glClear(Accum|Color|Depth|Index|Stencil)|StencilClearTag|CopyPath|"   \
    "ListDrawCommands"

static void list_calls(void)
{
    run_ok("export LC_ALL=C; sed -n 's/.*<proto.*<name>\\(.*\\)<\\/name>.*/\\1/p' " REGISTRY
           " | sort >commands && test $(wc -l <commands) -gt 3000 && "
           "{ echo glBegin; sed -nE 's/^CALL(_RETURNING)?\\((DRAW|CLEAR|COPY|COMPUTE), "
           "([^,]*).*/\\3/p; s/^CALL_CLEARING\\(([^,]*).*/\\1/p' " TABLE "; } | sort >timed");
}

TEST(the_calls_that_give_the_gpu_work_are_exactly_those_in_the_table)
{
    list_calls();
    ck_assert_str_eq(
        run("grep -E '" SUSPECTS "' commands | grep -Ev '" CLEARED "' | diff - timed").out, "");
}

TEST(every_alias_of_a_call_in_the_table_is_there_as_the_same_kind)
{
    run_ok("sed -nE 's/^CALL(_RETURNING)?\\(([A-Z]*), ([^,]*).*/\\3 \\2/p; "
           "s/^CALL_([A-Z]*)\\((gl[^,]*).*/\\2 \\1/p' " TABLE " >kinds && "
           "sed -n 's/.*<proto.*<name>\\(.*\\)<\\/name>.*/name \\1/p; "
           "s/.*<alias name=\"\\(gl[^\"]*\\)\".*/alias \\1/p' " REGISTRY " >aliases && "
           "grep -q 'alias glDrawArrays' aliases");
    ck_assert_str_eq(
        run_ok("awk 'NR == FNR { kind[$1] = $2; next } $1 == \"name\" { name = $2; next } "
               "kind[name] != kind[$2] { print name }' kinds aliases"),
        "");
}
