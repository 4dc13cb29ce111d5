/* What every suite uses. A test registers itself, and runs in a process and a folder of its own. */
#pragma once

#include <check.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void test_register(const TTest *test, int cases);

/* A test that runs once for each `index` below `cases`, which may be 0 if it can't run here. */
#define TEST_EACH(name, cases)                                                                     \
    static void name##_body(size_t index);                                                         \
    START_TEST(name)                                                                               \
    {                                                                                              \
        name##_body((size_t)_i);                                                                   \
    }                                                                                              \
    END_TEST                                                                                       \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        test_register(name, (int)(cases));                                                         \
    }                                                                                              \
    static void name##_body(size_t index __attribute__((unused)))

#define TEST(name) TEST_EACH(name, 1)

void assert_contains_at(const char *text, const char *part, const char *file, int line);
#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)

/* The same numbers on every machine for the same seed, which is the starting state. */
uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t limit);

/* From -1 to 1. */
double random_signed(uint64_t *state);
