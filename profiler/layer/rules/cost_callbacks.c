#include "layer/rules/cost_callbacks.h"

#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/rules/cost_gc.h"
#include "layer/state/hold.h"
#include "layer/state/mask.h"
#include "os/thread.h"

/* Far above what a busy machine adds by taking the CPU away. */
enum {
    SLOW_MILLISECONDS = 200
};

void cc_check_duration(const cc_call *callback)
{
    /* These are the places for slow work. */
    if (callback->activity == CC_ON_Initialize || callback->activity == CC_ON_InitializeForAttach ||
        callback->activity == CC_ON_ProfilerAttachComplete ||
        callback->activity == CC_ON_Shutdown || callback->activity == CC_ON_ProfilerDetachSucceeded)
        return;
    cc_checked(CC_RULE_cost_slow_callback);
    uint64_t now = cc_nanoseconds();
    cc_check_gc_cost(callback, now);
    uint64_t own = (now - callback->started - callback->in_runtime) / 1000000;
    if (own / cc_layer_settings.slowdown > SLOW_MILLISECONDS &&
        !cc_was_held_since(callback->started))
        cc_report((cc_finding){CC_RULE_cost_slow_callback, callback, .detail = callback->activity},
                  "%s took %llu ms, not counting its calls to the runtime", cc_call_name(callback),
                  (unsigned long long)own);
}

void cc_check_mask_cost(const cc_call *initialize)
{
#define FLAG(name)                                                                                 \
    {                                                                                              \
        COR_PRF_##name, #name                                                                      \
    }
    static const struct {
        COR_PRF_MONITOR flag;
        const char *name;
    } against_precompiled[] = {FLAG(MONITOR_ENTERLEAVE), FLAG(MONITOR_CODE_TRANSITIONS),
                               FLAG(DISABLE_ALL_NGEN_IMAGES), FLAG(USE_PROFILE_IMAGES)};
    COR_PRF_MONITOR mask = cc_subject_mask();
    cc_check_heap_walk(initialize);

    cc_checked(CC_RULE_cost_no_precompiled_code);
    for (size_t i = 0; i < CC_LENGTH(against_precompiled); i++) {
        if (mask & against_precompiled[i].flag)
            cc_report((cc_finding){CC_RULE_cost_no_precompiled_code, initialize, .detail = i},
                      "COR_PRF_%s turns ReadyToRun code off", against_precompiled[i].name);
    }
}
