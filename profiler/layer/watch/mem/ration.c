#include "layer/watch/mem/ration.h"

#include <stdatomic.h>

#include "layer/core/report.h"
#include "layer/watch/mem/census.h"
#include "os/environment.h"
#include "os/schedule.h"
#include "os/thread.h"

enum {
    PREFERRED = 64, /* of each stack's blocks */
    ONE_AFTER_A_GUARD_IN = 32,
    /* Guarding a block takes about a fortieth of this. A subject may run so many blocks ahead. */
    NANOSECONDS_FOR_EACH = 250000,
    BURST = 2000,
    PREFERRED_BURST = 3000,
    READINGS_FOR_A_CALL = 1024, /* that clock takes a system call */
};

static _Atomic uint64_t paid_until;
static _Atomic uint32_t magnitudes[CC_MOST_STACKS]; /* of the sizes that each has asked for */
static atomic_bool has_repeated[CC_MOST_STACKS];    /* one of those */
static _Atomic ptrdiff_t open_blocks[2];
static atomic_size_t too_fast, too_many[2], unwatched;
static bool has_no_time_limit;

void cc_ration_start(void)
{
    const char *asked = cc_variable("CORCHECK_GUARD_ALL");
    has_no_time_limit = asked && *asked == '1';
}

/* By the wall's time, a busy machine would spend ever more of a process's share on guards. */
static uint64_t processor_time(void)
{
    static _Atomic uint64_t latest;
    static CC_THREAD_LOCAL unsigned readings;
    if (readings++ % READINGS_FOR_A_CALL == 0)
        latest = cc_processor_nanoseconds();
    return latest;
}

static bool spend(size_t blocks, uint64_t burst)
{
    uint64_t now = processor_time(), until = paid_until;
    until = until > now ? until : now;
    if (!has_no_time_limit && (until - now) / NANOSECONDS_FOR_EACH >= burst)
        return false;
    /* If threads race here, one of them goes free. */
    paid_until = until + blocks * NANOSECONDS_FOR_EACH;
    return true;
}

/* The long name that overruns a buffer may come after thousands of short ones. */
static bool is_new_magnitude(cc_stack stack, size_t size)
{
    uint32_t bit = UINT32_C(1) << (63 - __builtin_clzll(size | 1)) % 32;
    return !(magnitudes[stack] & bit) && !(atomic_fetch_or(&magnitudes[stack], bit) & bit);
}

static bool is_first_repeat(cc_stack stack)
{
    return !has_repeated[stack] && !atomic_exchange(&has_repeated[stack], true);
}

cc_placement cc_ration_place(cc_stack stack, size_t size, cc_closure closure, bool cannot_pack)
{
    uint64_t earlier = cc_census_allocated(stack);
    bool is_new = is_new_magnitude(stack, size);
    bool is_first = is_new || is_first_repeat(stack);
    size_t most = cc_most_open(closure);
    if (open_blocks[closure] >= (ptrdiff_t)(is_first ? most : most - most / 4)) {
        too_many[closure] += !cannot_pack;
        return CC_PACKED;
    }
    uint64_t burst = earlier < PREFERRED ? PREFERRED_BURST : BURST;
    if (!spend(closure == CC_BY_REGION ? 1 : 2, is_first || cannot_pack ? UINT64_MAX : burst)) {
        too_fast++;
        return CC_PACKED;
    }
    open_blocks[closure]++;
    return !is_new && (is_first || earlier % ONE_AFTER_A_GUARD_IN == 1) ? CC_AFTER_A_GUARD
                                                                        : CC_BEFORE_A_GUARD;
}

void cc_ration_count_open(cc_closure closure, int change)
{
    open_blocks[closure] += change;
}

bool cc_ration_allows(size_t pages)
{
    return spend(pages / 2, BURST);
}

void cc_ration_count_unwatched(void)
{
    unwatched++;
}

static void tell(const char *what, size_t count)
{
    if (count > 0)
        cc_say_unwatched("mem", what, count);
}

void cc_ration_tell(void)
{
    tell("stray reads of blocks that went unguarded to save time; CORCHECK_GUARD_ALL=1 guards them",
         too_fast);
    tell("stray reads of blocks that went unguarded to save memory, since too many were live",
         too_many[CC_BY_REGION]);
    tell(cc_too_many_protected, too_many[CC_BY_PROTECTION]);
    tell("blocks that were too large for the guarded heap, or came when it was full", unwatched);
}
