#include "tests/support/test.h"

#include <err.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It only ends a test that hangs: no test asserts how long anything took. */
#define TIMEOUT_S 60

static TCase *tests;
static char folder[] = "/tmp/rendertop-test-XXXXXX";

static void enter_own_folder(void)
{
    char name[sizeof folder + 8];

    snprintf(name, sizeof name, "%s/XXXXXX", folder);
    ck_assert_ptr_nonnull(mkdtemp(name));
    ck_assert_int_eq(chdir(name), 0);
    setenv("TMPDIR", name, 1);
    setenv("XDG_RUNTIME_DIR", name, 1);
}

void test_register(const TTest *test, int cases)
{
    if (cases == 0)
        printf("# %s cannot run here\n", test->name);
    fflush(stdout);
    if (tests == NULL)
        tests = tcase_create(program_invocation_short_name);
    tcase_add_loop_test(tests, test, 0, cases);
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    ck_assert_msg(strstr(text, part) != NULL, "%s:%d: no \"%s\" in: %.2500s", file, line, part,
                  text);
}

uint64_t random_next(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (*state ^ (*state >> 32)) * UINT64_C(0x9e3779b97f4a7c15) >> 8;
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    return random_next(state) % limit;
}

double random_signed(uint64_t *state)
{
    return (double)random_below(state, 2000001) / 1e6 - 1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

int main(void)
{
    Suite *const suite = suite_create("rendertop");
    SRunner *const runner = srunner_create(suite);

    if (mkdtemp(folder) == NULL)
        err(EXIT_FAILURE, "%s", folder);
    /* The tests are the same on a desktop with a GPU as anywhere else. */
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    setenv("GALLIUM_DRIVER", "llvmpipe", 1);
    setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    unsetenv("TMUX");

    tcase_set_timeout(tests, TIMEOUT_S);
    tcase_add_checked_fixture(tests, enter_own_folder, NULL);
    suite_add_tcase(suite, tests);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);

    const int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
