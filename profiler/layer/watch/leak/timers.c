#include "layer/watch/leak/timers.h"

#include <stdatomic.h>

#include "layer/watch/fd/table.h"
#include "layer/watch/leak/holdings.h"

enum {
    SLOTS = 1 << 15,
    MOST_PROBES = 64
};

static struct {
    _Atomic uint64_t key;
    _Atomic cc_stack stack;
} timers[SLOTS];

/* The kernel's first timer is number 0, so a key is one more than the ID. */
static size_t slot_of(uint64_t key, size_t probe)
{
    return ((size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) + probe) % SLOTS;
}

void cc_timer_created(uint64_t timer)
{
    cc_stack stack = cc_stack_here();
    for (size_t probe = 0; probe < MOST_PROBES && cc_is_watched_process(); probe++) {
        uint64_t none = 0;
        size_t slot = slot_of(timer + 1, probe);
        if (atomic_compare_exchange_strong(&timers[slot].key, &none, timer + 1)) {
            timers[slot].stack = stack;
            cc_acquired(CC_TIMERS, stack, 1);
            return;
        }
    }
}

void cc_timer_deleting(uint64_t timer)
{
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        uint64_t key = timer + 1;
        size_t slot = slot_of(key, probe);
        cc_stack stack = timers[slot].stack;
        if (key != 0 && atomic_compare_exchange_strong(&timers[slot].key, &key, 0)) {
            cc_released(CC_TIMERS, stack, 1);
            return;
        }
    }
}
