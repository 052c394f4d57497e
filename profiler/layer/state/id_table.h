/* The IDs that the subject has been given, and a bounded quarantine of those that have died. */
#pragma once

#include "layer/state/moment.h"

typedef enum cc_id_state {
    CC_STATE_LOADING,
    CC_STATE_LIVE,
    CC_STATE_DEAD,
} cc_id_state;

typedef struct cc_id_entry {
    uintptr_t id;
    cc_meaning kind;
    cc_id_state state;
    bool only_listed; /* by an enumerator, whose list may be stale, or in a signal handler */
    cc_moment born, died;
    ModuleID owner; /* the collectible module that it will die with, or 0 */
    char *name;     /* owned by the table; kept for what can die, and cannot be asked about then */
} cc_id_entry;

/* Copies the entry, with its name, if `name` is not null, going there instead. */
bool cc_id_find(uintptr_t id, cc_id_entry *entry, cc_buffer *name);
/* Finds an ID, living or dead, of which `value` is the low half. */
bool cc_id_find_by_low_half(uint32_t value, cc_meaning kind, cc_id_entry *entry, cc_buffer *name);
/* It reads the whole table. */
size_t cc_live_id_count(void);

/* Adds the entry, in place of any for the same address. */
void cc_id_put(cc_id_entry entry);
void cc_id_retire(uintptr_t id, cc_moment now);
void cc_id_retire_owned_by(ModuleID module, cc_moment now);
