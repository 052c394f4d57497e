#include "layer/state/objects.h"

#include "layer/state/lives.h"
#include "os/thread.h"

enum {
    ENTRY_BITS = 17,
    GENERATIONS = 3
};

static cc_lock objects_lock = CC_LOCK_INITIALIZER;
static cc_object_entry entries[1 << ENTRY_BITS];
static uint32_t collections;
static unsigned in_progress;

static struct {
    uint32_t number;
    cc_moment when;
} last_collection[GENERATIONS];

static cc_object_entry *slot_for(ObjectID object)
{
    return &entries[object * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ENTRY_BITS)];
}

void cc_object_issued(ObjectID object, const cc_call *by)
{
    cc_moment now = cc_moment_of(by);
    cc_lock_take(&objects_lock);
    *slot_for(object) = (cc_object_entry){object, collections, now};
    cc_lock_drop(&objects_lock);
}

bool cc_object_find(ObjectID object, cc_object_entry *entry)
{
    cc_lock_take(&objects_lock);
    *entry = *slot_for(object);
    cc_lock_drop(&objects_lock);
    return object != 0 && entry->id == object;
}

bool cc_object_find_by_low_half(uint32_t value, cc_object_entry *entry)
{
    size_t at = 0;
    cc_lock_take(&objects_lock);
    while (at < CC_LENGTH(entries) && (entries[at].id == 0 || (uint32_t)entries[at].id != value))
        at++;
    if (at < CC_LENGTH(entries))
        *entry = entries[at];
    cc_lock_drop(&objects_lock);
    return at < CC_LENGTH(entries);
}

void cc_objects_forget_all(void)
{
    cc_lock_take(&objects_lock);
    memset(entries, 0, sizeof entries);
    in_progress = 0;
    cc_lock_drop(&objects_lock);
}

void cc_collection_began(const cc_call *started)
{
    size_t count = cc_value_count(started, 1);
    const BOOL *collected = (const BOOL *)started->arguments[1];
    cc_moment now = cc_moment_of(started);
    cc_lock_take(&objects_lock);
    collections++;
    in_progress++;
    for (size_t i = 0; i < count && i < GENERATIONS; i++) {
        if (collected[i]) {
            last_collection[i].number = collections;
            last_collection[i].when = now;
        }
    }
    cc_lock_drop(&objects_lock);
}

void cc_collection_ended(void)
{
    cc_lock_take(&objects_lock);
    in_progress -= in_progress > 0;
    cc_lock_drop(&objects_lock);
}

bool cc_collection_in_progress(void)
{
    cc_lock_take(&objects_lock);
    bool any = in_progress > 0;
    cc_lock_drop(&objects_lock);
    return any;
}

bool cc_collected_since(const cc_object_entry *entry, unsigned generation, cc_moment *when)
{
    cc_lock_take(&objects_lock);
    bool since = last_collection[generation].number > entry->collections;
    *when = last_collection[generation].when;
    cc_lock_drop(&objects_lock);
    return since;
}
