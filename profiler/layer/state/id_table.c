/* Open addressing, in memory straight from the system: the subject may call from a signal handler,
 * and a block this large would come from libc's malloc. */
#include "layer/state/id_table.h"

#include <stdlib.h>

#include "layer/core/part.h"
#include "os/file.h"
#include "os/memory.h"
#include "os/thread.h"

enum {
    FIRST_BITS = 10,
    QUARANTINE = 1 << 14
};

static cc_lock table_lock = CC_LOCK_INITIALIZER;
static cc_id_entry *slots;
static CC_LASTING unsigned bits; /* the table keeps its size */
static size_t used;

static uintptr_t quarantine[QUARANTINE]; /* a ring of the latest to die */
static size_t deaths;

static size_t slot_count(void)
{
    return slots ? (size_t)1 << bits : 0;
}

static size_t home_of(uintptr_t id)
{
    return (size_t)(id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

static size_t wrapped(size_t at)
{
    return at & (slot_count() - 1);
}

/* The slot that holds `id`, or else the empty one where it belongs. */
static cc_id_entry *slot_for(uintptr_t id)
{
    size_t at = home_of(id);
    while (slots[at].id != id && slots[at].id != 0)
        at = wrapped(at + 1);
    return &slots[at];
}

static cc_id_entry *existing(uintptr_t id)
{
    cc_id_entry *slot = slots && id ? slot_for(id) : NULL;
    return slot && slot->id ? slot : NULL;
}

static bool make_room(void)
{
    if (2 * used < slot_count())
        return true;
    unsigned more_bits = slots ? bits + 1 : FIRST_BITS;
    cc_id_entry *bigger = cc_pages_take_backed(sizeof *bigger << more_bits);
    if (!bigger)
        return false;
    cc_id_entry *old = slots;
    size_t old_count = slot_count();
    slots = bigger;
    bits = more_bits;
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].id != 0)
            *slot_for(old[i].id) = old[i];
    }
    cc_unmap(old, old_count * sizeof *old);
    return true;
}

/* Moves later entries back over the gap, so that no search stops short of them. */
static void erase(cc_id_entry *entry)
{
    free(entry->name);
    size_t gap = (size_t)(entry - slots);
    for (size_t at = wrapped(gap + 1); slots[at].id != 0; at = wrapped(at + 1)) {
        if (wrapped(at - home_of(slots[at].id)) >= wrapped(at - gap)) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap] = (cc_id_entry){0};
    used--;
}

static bool copy_out(const cc_id_entry *found, cc_id_entry *entry, cc_buffer *name)
{
    if (found) {
        *entry = *found;
        entry->name = NULL;
        if (name && found->name)
            cc_buffer_puts(name, found->name);
    }
    return found;
}

bool cc_id_find(uintptr_t id, cc_id_entry *entry, cc_buffer *name)
{
    cc_lock_take(&table_lock);
    bool found = copy_out(existing(id), entry, name);
    cc_lock_drop(&table_lock);
    return found;
}

bool cc_id_find_by_low_half(uint32_t value, cc_meaning kind, cc_id_entry *entry, cc_buffer *name)
{
    cc_lock_take(&table_lock);
    const cc_id_entry *match = NULL;
    for (size_t i = 0; i < slot_count() && !match; i++) {
        if (slots[i].id != 0 && slots[i].kind == kind && (uint32_t)slots[i].id == value)
            match = &slots[i];
    }
    bool found = copy_out(match, entry, name);
    cc_lock_drop(&table_lock);
    return found;
}

size_t cc_live_id_count(void)
{
    size_t live = 0;
    cc_lock_take(&table_lock);
    for (size_t i = 0; i < slot_count(); i++)
        live += slots[i].id != 0 && slots[i].state != CC_STATE_DEAD;
    cc_lock_drop(&table_lock);
    return live;
}

void cc_id_put(cc_id_entry entry)
{
    cc_lock_take(&table_lock);
    cc_id_entry *slot = existing(entry.id);
    if (!slot && make_room()) {
        slot = slot_for(entry.id);
        used++;
    }
    free(slot ? slot->name : entry.name);
    if (slot)
        *slot = entry;
    cc_lock_drop(&table_lock);
}

static void mark_dead(cc_id_entry *entry, cc_moment now)
{
    entry->state = CC_STATE_DEAD;
    entry->died = now;
}

/* May move entries. */
static void enter_quarantine(uintptr_t id)
{
    uintptr_t *place = &quarantine[deaths++ % QUARANTINE];
    cc_id_entry *oldest = *place == id ? NULL : existing(*place);
    if (oldest && oldest->state == CC_STATE_DEAD)
        erase(oldest);
    *place = id;
}

void cc_id_retire(uintptr_t id, cc_moment now)
{
    cc_lock_take(&table_lock);
    cc_id_entry *entry = existing(id);
    if (entry && entry->state != CC_STATE_DEAD) {
        mark_dead(entry, now);
        enter_quarantine(id);
    }
    cc_lock_drop(&table_lock);
}

void cc_id_retire_owned_by(ModuleID module, cc_moment now)
{
    cc_buffer dead = {0};
    cc_lock_take(&table_lock);
    for (size_t i = 0; i < slot_count(); i++) {
        if (slots[i].id != 0 && slots[i].owner == module && slots[i].state != CC_STATE_DEAD) {
            mark_dead(&slots[i], now);
            cc_buffer_append(&dead, &slots[i].id, sizeof(uintptr_t));
        }
    }
    for (size_t i = 0; i < CC_COUNT(&dead, uintptr_t); i++)
        enter_quarantine(CC_ITEMS(&dead, uintptr_t)[i]);
    cc_lock_drop(&table_lock);
    cc_buffer_free(&dead);
}

static void forget(void)
{
    cc_lock_take(&table_lock);
    for (size_t i = 0; i < slot_count(); i++) {
        free(slots[i].name);
        slots[i] = (cc_id_entry){0};
    }
    memset(quarantine, 0, (deaths < QUARANTINE ? deaths : QUARANTINE) * sizeof *quarantine);
    used = deaths = 0;
    cc_lock_drop(&table_lock);
}

CC_REGISTER_PART(forget)
