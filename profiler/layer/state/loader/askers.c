#include "layer/state/loader/askers.h"

#include "asm/constant_function.h"
#include "layer/core/part.h"
#include "layer/core/profiler.h"
#include "layer/core/proxy.h"
#include "layer/core/thread.h"
#include "layer/state/mask.h"

enum {
    FLAGS = 64
};

static cc_lock asking = CC_LOCK_INITIALIZER;
static cc_origin origins[CC_MOST_INNERS][FLAGS];
static COR_PRF_MONITOR latest, ever; /* whoever asked */

void cc_note_mask_asked(const cc_call *request)
{
    COR_PRF_MONITOR mask = cc_mask_asked_for(request);
    const cc_inner *inner = cc_inner_at(request->site);
    cc_origin origin = inner ? cc_origin_of(request) : (cc_origin){0};
    cc_lock_take(&asking);
    /* A library that keeps every flag may have read the mask and added to it. */
    COR_PRF_MONITOR others = (mask & latest) == latest ? ever : 0;
    for (unsigned flag = 0; inner && flag < FLAGS; flag++) {
        cc_origin *asked_at = &origins[inner - cc_inners][flag];
        if (!(mask >> flag & 1))
            *asked_at = (cc_origin){0};
        else if (asked_at->site == 0 && !(others >> flag & 1))
            *asked_at = origin;
    }
    latest = mask;
    ever |= mask;
    cc_lock_drop(&asking);
}

cc_askers cc_askers_of(COR_PRF_MONITOR flag)
{
    cc_askers found = {0};
    for (unsigned i = 0; i < cc_inner_count; i++) {
        cc_origin origin = origins[i][__builtin_ctzll(flag)];
        if (origin.site != 0) {
            found.sites[found.count] = origin.site;
            found.origins[found.count++] = origin;
        }
    }
    if (found.count == 0)
        found.origins[found.count++] = cc_origin_of_flag(flag);
    return found;
}

uintptr_t cc_handler_of(cc_activity callback, COR_PRF_MONITOR flag)
{
    unsigned slot = cc_methods[callback].slot;
    const cc_inner *asker = cc_inner_count > 0 ? cc_inner_at(cc_askers_of(flag).sites[0]) : NULL;
    if (!asker || !asker->functions[slot])
        return (*(const uintptr_t *const *)cc_subject_profiler())[slot];
    for (unsigned i = 0; i < cc_inner_count; i++) {
        uintptr_t function = cc_inners[i].functions[slot];
        if (cc_inner_at(function) && !cc_is_constant_function(function))
            return function;
    }
    return asker->functions[slot];
}

static void note_request(cc_call *request)
{
    /* What a proxy passes on may have the loader's flags too. What it was asked is noted already.
     */
    bool is_merged = cc_this_thread()->proxied_from != 0;
    bool is_forwarded = !cc_inner_at((uintptr_t)cc_subject_profiler()->vtbl->Initialize);
    cc_call asked = *request;
    asked.site = cc_inner_count > 0 && is_forwarded && !is_merged ? cc_inner_caller() : 0;
    if (SUCCEEDED(cc_result_of(request)))
        cc_note_mask_asked(&asked);
}

static void forget(void)
{
    if (cc_inner_count > 0) /* so that the pages stay untouched for any other subject */
        memset(origins, 0, sizeof origins);
    latest = ever = 0;
}

static const cc_observer observers[] = {
    {CC_NOTE_RESULT, note_request, CC_ONLY(CC_API_Info_SetEventMask, CC_API_Info_SetEventMask2)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
