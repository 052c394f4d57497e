#include "layer/watch/leak/ledger.h"

#include <stdlib.h>

#include "layer/watch/mem/own_allocator.h"
#include "os/descriptors.h"

enum {
    WINDOW = 4 << 20
};

static int64_t plenty[CC_RESOURCES] = {
    [CC_DESCRIPTORS] = 1280,
    [CC_THREADS] = 512,
    [CC_TIMERS] = 1280,
    [CC_MAPPINGS] = INT64_C(16) << 30,
    [CC_MEMORY] = INT64_C(512) << 20,
};

/* The app must not run out of descriptors before the leak is reported. */
static void fit_to_limits(void)
{
    uint64_t half = cc_descriptors_allowed() / 2;
    if (half < (uint64_t)plenty[CC_DESCRIPTORS])
        plenty[CC_DESCRIPTORS] = (int64_t)half;
}

static uint64_t key_of(cc_resource resource, cc_stack stack)
{
    return (uint64_t)(resource + 1) << 32 | stack;
}

static cc_account *open_account(cc_ledger *ledger, uint64_t key)
{
    cc_account *account = calloc(1, sizeof *account);
    cc_account **place = account ? cc_buffer_extend(&ledger->accounts, sizeof(void *)) : NULL;
    if (!place) {
        free(account);
        return NULL;
    }
    cc_map_put(&ledger->by_key, key, (uintptr_t)account);
    return *place = account;
}

static void enter(cc_ledger *ledger, cc_resource resource, cc_stack stack, cc_tally held)
{
    uint64_t key = key_of(resource, stack);
    cc_account *account = cc_map_pointer(&ledger->by_key, key);
    if (!account && held.blocks != 0)
        account = open_account(ledger, key);
    if (!account)
        return;
    account->resource = resource;
    account->stack = stack;
    account->amounts[ledger->samples - 1] = held.bytes;
    account->last_blocks = held.blocks;
    if (ledger->samples == 1)
        account->first_blocks = held.blocks;
}

void cc_ledger_sample(cc_ledger *ledger, uint32_t events)
{
    if (ledger->samples == 0)
        fit_to_limits();
    ledger->samples += ledger->samples < CC_MOST_SAMPLES;
    ledger->events[ledger->samples - 1] = events;
    for (cc_resource resource = 0; resource < CC_RESOURCES; resource++) {
        cc_tally sum = {0};
        for (cc_stack stack = 1, limit = cc_stack_limit(); stack < limit; stack++) {
            cc_tally held = cc_held(resource, stack);
            enter(ledger, resource, stack, held);
            sum = (cc_tally){sum.blocks + held.blocks, sum.bytes + held.bytes};
        }
        enter(ledger, resource, CC_ALL_STACKS, sum);
    }
}

void cc_ledger_free(cc_ledger *ledger)
{
    CC_EACH_ACCOUNT(each, ledger)
        free(each);
    cc_buffer_free(&ledger->accounts);
    cc_map_free(&ledger->by_key);
    *ledger = (cc_ledger){0};
}

const cc_account *cc_account_like(const cc_ledger *ledger, const cc_account *other)
{
    return cc_map_pointer(&ledger->by_key, key_of(other->resource, other->stack));
}

/* A log that is worth mapping is larger than a soak can fill. So is the heap of a subject that has
 * its own, and that heap's tables grow until it is collected. */
static int64_t window_for(cc_resource resource)
{
    return resource == CC_MAPPINGS || cc_subject_has_allocator() ? WINDOW : 0;
}

cc_course cc_course_of(const cc_ledger *ledger, const cc_account *account)
{
    return (cc_course){ledger->samples,
                       ledger->events,
                       account->amounts,
                       account->last_blocks - account->first_blocks,
                       cc_has_size(account->resource),
                       plenty[account->resource],
                       window_for(account->resource)};
}

unsigned cc_ledger_judge(cc_ledger *ledger, cc_trend (*judge)(const cc_course *, uint32_t),
                         uint32_t bound)
{
    unsigned trends = 0;
    CC_EACH_ACCOUNT(each, ledger) {
        cc_course course = cc_course_of(ledger, each);
        each->trend = judge(&course, bound);
        trends |= 1U << each->trend;
    }
    return trends;
}
