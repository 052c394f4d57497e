/* Runs soaks on paper: each holding is a function of the number of events. */
#include "layer/watch/leak/trend.h"
#include "unit.h"

enum {
    BOUND = 8192,
    LEAST = 1024,
    ROUND = 32,
    ENTRY = 40,
    ROOM = 120
};

typedef struct held {
    int64_t blocks, bytes;
} held;

typedef held holding(int64_t events, int64_t size);

typedef struct outcome {
    cc_trend trend;
    uint32_t events;
} outcome;

static outcome soak_until(uint32_t time_out, holding *model, int64_t size)
{
    uint32_t events[ROOM];
    int64_t amounts[ROOM];
    cc_course course = {0, events, amounts, .has_size = true, .plenty = 1 << 29};
    for (uint32_t now = 0;; now = (cc_next_sample(now, BOUND) + ROUND - 1) / ROUND * ROUND) {
        assert_true(course.count < ROOM);
        events[course.count] = now;
        amounts[course.count++] = model(now + 2 * ROUND, size).bytes;
        course.blocks =
            model(now + 2 * ROUND, size).blocks - model(2 * (int64_t)ROUND, size).blocks;
        cc_trend trend = cc_trend_of(&course, BOUND);
        bool is_open = trend == CC_UNDECIDED || trend == CC_SUSPECT || now < LEAST;
        if (!is_open || trend == CC_FLOODS || now >= time_out)
            return (outcome){cc_final_trend_of(&course, BOUND), now};
    }
}

static outcome soak(holding *model, int64_t size)
{
    return soak_until(cc_most_events(BOUND), model, size);
}

static held entries(int64_t count)
{
    return (held){count, count * ENTRY};
}

static held block_each(int64_t events, int64_t size)
{
    return (held){events, events * size};
}

static held one_in(int64_t events, int64_t share)
{
    return entries(events / share);
}

static held cache(int64_t events, int64_t bound)
{
    return entries(events < bound ? events : bound);
}

static held flushed(int64_t events, int64_t bound)
{
    return entries(events % bound);
}

static held vector_from(int64_t events, int64_t earlier)
{
    int64_t room = 1;
    while (room < events + earlier)
        room *= 2;
    return (held){1, room * 8};
}

static held vector_to(int64_t events, int64_t bound)
{
    return vector_from(events < bound ? events : bound, 0);
}

static held arena(int64_t events, int64_t chunk)
{
    int64_t chunks = 1 + events * ENTRY / chunk;
    return (held){chunks, chunks * chunk};
}

static held late_singleton(int64_t events, int64_t when)
{
    return (held){events >= when, events >= when ? 1 << 30 : 0};
}

TEST(no_bounded_container_leaks)
{
    for (int64_t bound = 16; bound <= BOUND; bound += 1 + bound / 50) {
        assert_int_equal(soak(cache, bound).trend, CC_LEVEL);
        assert_int_equal(soak(flushed, bound).trend, CC_LEVEL);
        assert_int_equal(soak(vector_to, bound).trend, CC_LEVEL);
        assert_int_equal(soak(late_singleton, bound).trend, CC_LEVEL);
    }
}

TEST(a_soak_ends_soon_after_the_growth)
{
    assert_in_range(soak(cache, 64).events, LEAST, LEAST * 5 / 4);
    assert_in_range(soak(cache, 2000).events, 2000, 2000 * 3 / 2 + ROUND);
}

TEST(whatever_grows_for_ever_leaks)
{
    assert_int_equal(soak(block_each, 4).trend, CC_LEAKS);
    for (int64_t earlier = 0; earlier < 400; earlier += 7)
        assert_int_equal(soak(vector_from, earlier).trend, CC_LEAKS);
    for (int64_t chunk = 256; chunk <= 1 << 15; chunk *= 2)
        assert_in_range(soak(arena, chunk).trend, chunk < 4096 ? CC_SUSPECT : CC_LEAKS, CC_LEAKS);
}

TEST(a_flood_is_stopped_early)
{
    outcome flood = soak(block_each, 1 << 20);
    assert_int_equal(flood.trend, CC_FLOODS);
    assert_in_range(flood.events, 512, 640);
}

TEST(too_few_entries_are_only_suspect)
{
    assert_int_equal(soak(one_in, 3).trend, CC_LEAKS);
    assert_int_equal(soak(one_in, 10).trend, CC_SUSPECT);
    assert_int_equal(soak_until(2000, block_each, ENTRY).trend, CC_SUSPECT);
    assert_int_equal(soak_until(5000, block_each, ENTRY).trend, CC_LEAKS);
    assert_int_equal(soak_until(2000, cache, 1700).trend, CC_LEVEL);
}

static bool is_worth_time(int64_t blocks, int64_t bytes, double reachable)
{
    const uint32_t events[] = {0, 256};
    const int64_t amounts[] = {0, bytes};
    cc_course course = {2, events, amounts, blocks, .has_size = true, .plenty = 1 << 29};
    return cc_could_be_reported(&course, BOUND, reachable);
}

TEST(a_slow_soak_goes_on_only_if_it_could_report)
{
    assert_false(is_worth_time(1, 8192, 2000));
    assert_true(is_worth_time(1, 8192, BOUND));
    assert_true(is_worth_time(16, 8192, 2000));
    assert_true(is_worth_time(1, 1 << 27, 2000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_bounded_container_leaks),
        cmocka_unit_test(a_soak_ends_soon_after_the_growth),
        cmocka_unit_test(whatever_grows_for_ever_leaks),
        cmocka_unit_test(a_flood_is_stopped_early),
        cmocka_unit_test(too_few_entries_are_only_suspect),
        cmocka_unit_test(a_slow_soak_goes_on_only_if_it_could_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
