#include "layer/core/inner.h"

#include "layer/core/thread.h"
#include "os/stacks/libraries.h"
#include "trace/writer.h"

enum {
    COUNTERS = CC_SHARES * CC_METHOD_COUNT
};

cc_inner cc_inners[CC_MOST_INNERS];
atomic_uint cc_inner_count;

static cc_lock adding = CC_LOCK_INITIALIZER;

cc_inner *cc_inner_of(unsigned library)
{
    for (unsigned i = 0; i < cc_inner_count; i++) {
        if (cc_inners[i].library == library)
            return &cc_inners[i];
    }
    return NULL;
}

cc_inner *cc_inner_for(unsigned library)
{
    cc_lock_take(&adding);
    cc_inner *inner = cc_inner_of(library);
    if (!inner && cc_inner_count < CC_MOST_INNERS) {
        cc_counter_block *counters = cc_trace_counters(cc_trace_new_symbols(COUNTERS), COUNTERS);
        if (counters) {
            inner = &cc_inners[cc_inner_count];
            *inner = (cc_inner){library, .counters = counters};
            cc_inner_count++;
        }
    }
    cc_lock_drop(&adding);
    return inner;
}

cc_inner *cc_inner_at(uintptr_t address)
{
    for (unsigned i = 0; i < cc_inner_count; i++) {
        const cc_library *library = &cc_libraries[cc_inners[i].library];
        if (library->loads % 2 == 1 && library->start <= address && address < library->end)
            return &cc_inners[i];
    }
    return NULL;
}

/* All threads share these counters, and each is explained when it is first used. */
void cc_charge(cc_inner *inner, cc_share share, cc_activity callback, uint64_t amount)
{
    static const cc_counted counted[] = {CC_COUNTS_INNER, CC_COUNTS_INNER_DIRECT,
                                         CC_COUNTS_INNER_STACK};
    unsigned index = share * CC_METHOD_COUNT + callback;
    cc_counter *counter = &inner->counters->counters[index];
    cc_visit visit;
    if (__atomic_fetch_add(&counter->calls, 1, __ATOMIC_RELAXED) == 0 && cc_work_begin(&visit)) {
        cc_trace_explain_counter(
            (cc_counter_meaning){inner->counters->first_symbol + index, counted[share],
                                 cc_text_of(cc_activity_name(callback)),
                                 .place = cc_text_of(cc_libraries[inner->library].path)});
        cc_work_end(visit);
    }
    if (share != CC_SHARE_STACK)
        __atomic_fetch_add(&counter->nanoseconds, amount, __ATOMIC_RELAXED);
    _Atomic uint64_t *most = (_Atomic uint64_t *)&counter->longest;
    uint64_t before = *most;
    while (amount > before && !atomic_compare_exchange_weak(most, &before, amount)) {
    }
}
