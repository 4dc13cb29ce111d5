/* Rankings of draws, shaders and passes, and the long texts that go with them. */
#include "monitor/model/ranking.h"
#include "ipc/clock.h"
#include "monitor/model/texts.h"
#include "tests/support/test.h"

#include <string.h>

static struct rankings rankings;
static const struct ranking *const draws = &rankings.of[WIRE_OF_DRAW];

static void add_draw(uint64_t key, uint64_t gpu_ns, uint32_t round, uint64_t time_s)
{
    const struct cost cost = {.key = key, .shader = key % 2 + 1, .gpu_ns = gpu_ns, .round = round};

    rankings_add(&rankings, &cost, time_s * NS_PER_S);
}

TEST_EACH(the_heaviest_draws_are_ranked_in_order, 5)
{
    uint64_t seed = index;

    for (uint64_t cost = 1; cost <= 500; cost++)
        add_draw(random_next(&seed), cost, 0, 0);
    rankings_rank(&rankings, 0, NS_PER_S);
    ck_assert_uint_eq(draws->count, 500);
    for (size_t i = 0; i < 500; i++)
        ck_assert_uint_eq(draws->rows[i]->typical_ns, 500 - i);
    rankings_clear(&rankings);
}

TEST(slow_samples_do_not_make_a_draw_heavy_until_they_are_five_of_six)
{
    add_draw(1, 100, 0, 1);
    add_draw(1, 110, 0, 2);
    for (uint64_t slow = 1; slow <= 5; slow++) {
        add_draw(1, 900000, 0, 9);
        rankings_rank(&rankings, 9 * NS_PER_S, NS_PER_S);
        ck_assert_uint_eq(draws->rows[0]->typical_ns, slow < 5 ? 110 : 900000);
        ck_assert_uint_eq(draws->rows[0]->samples, 2 + slow);
    }
}

TEST(a_retired_draw_leaves_with_the_window_unless_it_comes_back)
{
    add_draw(1, 900, 0, 0);
    add_draw(2, 100, 0, 0);
    rankings_retire(&rankings, 1);
    rankings_retire(&rankings, 2);
    add_draw(2, 100, 0, 0);
    rankings_rank(&rankings, NS_PER_S, NS_PER_S);
    ck_assert_uint_eq(draws->count, 2);
    rankings_rank(&rankings, 2 * NS_PER_S, NS_PER_S);
    ck_assert_uint_eq(draws->count, 1);
    ck_assert_uint_eq(draws->rows[0]->latest.key, 2);
}

TEST_EACH(a_cost_follows_the_window_unless_the_whole_run_is_ranked, 2)
{
    rankings.whole_run = index == 1;
    for (uint64_t second = 0; second < 200; second++)
        add_draw(1, second < 190 ? 100 : 700, 0, second);
    rankings_rank(&rankings, 199 * NS_PER_S, 5 * NS_PER_S);
    ck_assert_uint_eq(draws->rows[0]->typical_ns, rankings.whole_run ? 100 : 700);
    ck_assert_uint_eq(draws->rows[0]->history_count, rankings.whole_run ? 200 : RANKING_HISTORY);
    rankings_rank(&rankings, 199 * NS_PER_S, 30 * NS_PER_S);
    ck_assert_uint_eq(draws->rows[0]->typical_ns, 100);
}

TEST_EACH(a_draw_leaves_after_a_round_and_a_window_without_it, 2)
{
    const uint64_t window_s = index == 0 ? 0 : 3;

    add_draw(1, 900, 0, 0);
    for (uint32_t round = 0; round <= 5; round++) {
        add_draw(2, 100, round, round);
        rankings_rank(&rankings, round * NS_PER_S, window_s * NS_PER_S);
        ck_assert_uint_eq(draws->count, round <= 1 || round <= window_s ? 2 : 1);
    }
    ck_assert_uint_eq(draws->rows[0]->latest.key, 2);
}

TEST(without_samples_of_its_own_a_shader_is_the_sum_of_its_draws)
{
    const struct ranking *const shaders = &rankings.of[WIRE_OF_SHADER];

    add_draw(1, 300, 0, 0);
    add_draw(2, 500, 0, 0);
    add_draw(3, 400, 0, 0);
    rankings_rank(&rankings, 0, NS_PER_S);
    ck_assert_uint_eq(shaders->count, 2);
    ck_assert_uint_eq(shaders->rows[0]->typical_ns, 700);
    ck_assert_uint_eq(shaders->rows[0]->latest.calls, 2);

    rankings_add(&rankings, &(struct cost){WIRE_OF_SHADER, .key = 1, .gpu_ns = 650}, 0);
    rankings_rank(&rankings, 0, NS_PER_S);
    ck_assert_uint_eq(shaders->count, 1);
    ck_assert_uint_eq(shaders->rows[0]->typical_ns, 650);
}

TEST(a_copy_outlives_its_original)
{
    struct rankings copy;

    add_draw(1, 300, 0, 0);
    add_draw(2, 500, 0, 0);
    rankings_rank(&rankings, 0, NS_PER_S);
    rankings_copy(&copy, &rankings);
    rankings_clear(&rankings);
    ck_assert_uint_eq(copy.of[WIRE_OF_DRAW].rows[1]->history[0].gpu_ns, 300);
    ck_assert_uint_eq(copy.of[WIRE_OF_SHADER].rows[0]->typical_ns, 500);
    rankings_clear(&copy);
}

TEST(a_text_is_found_only_when_all_its_pieces_have_come_in_order)
{
    struct texts texts = {0};
    struct wire_text piece = {.id = 7, .length = sizeof piece.bytes + 2};

    memset(piece.bytes, 'a', sizeof piece.bytes);
    texts_add(&texts, &piece);
    texts_add(&texts, &piece);
    ck_assert_ptr_null(texts_find(&texts, 7));
    piece.offset = sizeof piece.bytes;
    piece.bytes[1] = 'b';
    texts_add(&texts, &piece);
    ck_assert_str_eq(texts_find(&texts, 7) + sizeof piece.bytes - 1, "aab");
    texts_clear(&texts);
}

TEST(texts_are_kept_only_up_to_a_limit)
{
    struct texts texts = {0};

    for (uint64_t id = 1; id < 100; id++)
        texts_add(&texts, &(struct wire_text){.id = id, .length = WIRE_TEXT_LENGTH_MAX});
    ck_assert_uint_le(texts.bytes, TEXTS_BYTES_MAX);
    ck_assert_uint_gt(texts.bytes, TEXTS_BYTES_MAX / 2);
    texts_clear(&texts);
}
