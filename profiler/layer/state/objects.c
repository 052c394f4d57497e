#include "layer/state/objects.h"

#include "layer/core/part.h"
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

static void note_reference(cc_call *callback)
{
    cc_object_issued(*(const ObjectID *)callback->arguments[1], callback);
}

static void note_collection_started(cc_call *started)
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

static void note_collection_finished(cc_call *finished)
{
    (void)finished;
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

static void forget(void)
{
    cc_lock_take(&objects_lock);
    memset(entries, 0, sizeof entries);
    memset(last_collection, 0, sizeof last_collection);
    collections = in_progress = 0;
    cc_lock_drop(&objects_lock);
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, note_reference, CC_ONLY(CC_ON_ObjectReferenceCallback)},
    /* Objects stand still while the subject is in either of these two callbacks. */
    {CC_NOTE_EFFECTS, note_collection_started, CC_ONLY(CC_ON_GarbageCollectionStarted)},
    {CC_NOTE_CALLBACK, note_collection_finished, CC_ONLY(CC_ON_GarbageCollectionFinished)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
