/* Remembers which collection each ObjectID was handed over after. The memory for this is fixed,
 * so an old entry may be pushed out; its ID is then unknown, which is never a finding. */
#pragma once

#include "layer/state/moment.h"

typedef struct cc_object_entry {
    ObjectID id;
    uint32_t collections; /* that had begun when it was issued */
    cc_moment born;
} cc_object_entry;

void cc_object_issued(ObjectID object, const cc_call *by);
bool cc_object_find(ObjectID object, cc_object_entry *entry);
bool cc_object_find_by_low_half(uint32_t value, cc_object_entry *entry);

bool cc_collection_in_progress(void);
/* Whether `generation` has been collected since the entry was made, and if so when last. */
bool cc_collected_since(const cc_object_entry *entry, unsigned generation, cc_moment *when);
