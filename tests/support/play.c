#include "tests/support/play.h"

#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <math.h>

struct played play(const char *options, const char *driver, const char *script)
{
    const struct outcome outcome =
        run("rendertop --json --force --record r.csv %s -- player %s bind=1 await_settings %s",
            options, driver, script);

    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    assert_contains(outcome.err, "errors=0 waits=0 ");
    return (struct played){read_recording("r.csv"), last_sample(outcome.out), outcome.err};
}

void assert_gpu_ms(struct recording recording, size_t first, size_t end, double gpu_ms)
{
    ck_assert_uint_le(end, recording.count);
    for (size_t i = first; i < end; i++)
        ck_assert_msg(isnan(gpu_ms) ? isnan(recording.rows[i].gpu_ms)
                                    : fabs(recording.rows[i].gpu_ms - gpu_ms) < EXACT,
                      "frame %zu has %f and not %f", i, recording.rows[i].gpu_ms, gpu_ms);
}
