/* The call rule about flags that give no events unless something else is set as well. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/hooks.h"
#include "layer/state/loader/askers.h"
#include "layer/state/mask.h"

static void check_mask_effect(cc_call *initialize)
{
#define NEEDS(flag, other)                                                                         \
    {                                                                                              \
        COR_PRF_##flag, COR_PRF_##other, #flag, "COR_PRF_" #other                                  \
    }
    static const struct {
        COR_PRF_MONITOR flag, needs;
        const char *name, *needed;
    } pairs[] = {
        NEEDS(MONITOR_OBJECT_ALLOCATED, ENABLE_OBJECT_ALLOCATED),
        NEEDS(HIGH_MONITOR_GC_MOVED_OBJECTS, MONITOR_GC),
        NEEDS(HIGH_MONITOR_PINNEDOBJECT_ALLOCATED, HIGH_MONITOR_LARGEOBJECT_ALLOCATED),
        {COR_PRF_MONITOR_ENTERLEAVE, 0, "MONITOR_ENTERLEAVE", "hooks"},
    };
    if (!cc_subject_succeeded(initialize))
        return;
    COR_PRF_MONITOR mask = cc_subject_mask();
    cc_activity registration = cc_methods[CC_API_Info_SetEnterLeaveFunctionHooks3].goal;
    cc_checked(CC_RULE_call_mask_ineffective);
    for (size_t i = 0; i < CC_LENGTH(pairs); i++) {
        bool met = pairs[i].needs ? mask & pairs[i].needs : cc_subject_has_hooks();
        cc_askers askers = cc_askers_of(pairs[i].flag);
        for (size_t each = 0; (mask & pairs[i].flag) && !met && each < askers.count; each++)
            cc_report((cc_finding){CC_RULE_call_mask_ineffective, initialize, askers.sites[each],
                                   .detail = i, .origin = askers.origins[each],
                                   .scope = pairs[i].needs ? 0 : registration},
                      "COR_PRF_%s gives no events without %s", pairs[i].name, pairs[i].needed);
    }
}

static const cc_observer observers[] = {
    {CC_CHECK_EFFECTS, check_mask_effect, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
