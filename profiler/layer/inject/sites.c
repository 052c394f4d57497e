#include "layer/inject/sites.h"

#include "base/map.h"
#include "layer/core/thread.h"
#include "os/loader.h"

enum {
    WHOSE_CODE = UINT16_MAX, /* a topic, whose facts follow */
    THE_SUBJECTS = 1,
    THE_LAYERS,
};

static cc_lock facts_lock = CC_LOCK_INITIALIZER;
static cc_map facts;

/* Addresses have 47 bits. */
static uint64_t key_of(uintptr_t site, unsigned topic)
{
    return (uint64_t)site << 16 | topic;
}

uint64_t cc_site_recall(uintptr_t site, unsigned topic)
{
    return cc_map_get(&facts, key_of(site, topic));
}

void cc_site_remember(uintptr_t site, unsigned topic, uint64_t fact)
{
    cc_lock_take(&facts_lock);
    cc_map_put(&facts, key_of(site, topic), fact);
    cc_lock_drop(&facts_lock);
}

static bool is_tail_call(uintptr_t return_address)
{
    uint64_t whose = cc_site_recall(return_address, WHOSE_CODE);
    if (!whose) {
        cc_place place;
        cc_place layer;
        bool ours = cc_locate(return_address, &place) &&
                    cc_locate((uintptr_t)is_tail_call, &layer) && place.base == layer.base;
        whose = ours ? THE_LAYERS : THE_SUBJECTS;
        cc_site_remember(return_address, WHOSE_CODE, whose);
    }
    return whose == THE_LAYERS;
}

uintptr_t cc_site_of(const cc_call *request)
{
    if (!is_tail_call(request->site))
        return request->site - 1;
    const cc_call *callback = cc_current_callback();
    return callback ? callback->site : 0;
}
