/* The cost rule about flags that make the runtime compile everything afresh. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/loader/askers.h"
#include "layer/state/mask.h"

static void check_mask(cc_call *initialize)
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
    if (!cc_subject_succeeded(initialize))
        return;
    COR_PRF_MONITOR mask = cc_subject_mask();
    cc_checked(CC_RULE_cost_no_precompiled_code);
    for (size_t i = 0; i < CC_LENGTH(against_precompiled); i++) {
        cc_askers askers = cc_askers_of(against_precompiled[i].flag);
        for (size_t each = 0; (mask & against_precompiled[i].flag) && each < askers.count; each++)
            cc_report((cc_finding){CC_RULE_cost_no_precompiled_code, initialize, askers.sites[each],
                                   .detail = i, .origin = askers.origins[each]},
                      "COR_PRF_%s turns ReadyToRun code off", against_precompiled[i].name);
    }
}

static const cc_observer observers[] = {
    {CC_CHECK_EFFECTS, check_mask, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
