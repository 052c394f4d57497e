#include "os/clock.h"

#include "asm/machine.h"
#include "os/thread.h"

enum {
    NANOSECONDS_PER_SECOND = 1000000000,
    MEASURING_MILLISECONDS = 4,
    READINGS = 16,
};

typedef struct instant {
    uint64_t ticks, nanoseconds;
} instant;

/* Both clocks at once: the closest of several readings, since any one may be interrupted. */
static instant read_both(void)
{
    instant best = {0};
    uint64_t least_gap = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = cc_read_counter();
        uint64_t nanoseconds = cc_nanoseconds();
        uint64_t gap = cc_read_counter() - before;
        if (gap < least_gap) {
            least_gap = gap;
            best = (instant){before + gap / 2, nanoseconds};
        }
    }
    return best;
}

cc_clock cc_clock_choose(void)
{
    if (!cc_has_steady_counter())
        return (cc_clock){.ticks_per_second = NANOSECONDS_PER_SECOND};
    instant first = read_both();
    cc_sleep_milliseconds(MEASURING_MILLISECONDS);
    instant last = read_both();
    double rate =
        (double)(last.ticks - first.ticks) / (double)(last.nanoseconds - first.nanoseconds);
    return (cc_clock){true, (uint64_t)(rate * NANOSECONDS_PER_SECOND)};
}

uint64_t cc_clock_read(const cc_clock *clock)
{
    return clock->is_counter ? cc_read_counter() : cc_nanoseconds();
}
