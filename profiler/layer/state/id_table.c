/* The entries lie side by side, and a hash table with open addressing holds their places. That
 * keeps the table small enough for the cache. The memory comes straight from the system: the
 * subject may call from a signal handler, and a block this large would come from libc's malloc. */
#include "layer/state/id_table.h"

#include <stdlib.h>

#include "layer/core/part.h"
#include "os/file.h"
#include "os/memory.h"
#include "os/thread.h"

enum {
    FIRST_BITS = 10,
    QUARANTINE = 1 << 14,
    ENTRIES_IN_BLOCK = 1 << 14,
    MOST_BLOCKS = 1 << 14,
};

typedef struct slot {
    uint32_t hash;
    uint32_t place; /* of its entry, from 1; 0 if the slot is empty */
} slot;

static cc_lock table_lock = CC_LOCK_INITIALIZER;
static slot *slots;
static CC_LASTING unsigned bits; /* the table keeps its size */
static CC_LASTING cc_id_entry *blocks[MOST_BLOCKS];
static uint32_t used;

static uintptr_t quarantine[QUARANTINE]; /* a ring of the latest to die */
static size_t deaths;

static size_t slot_count(void)
{
    return slots ? (size_t)1 << bits : 0;
}

static cc_id_entry *entry_at(uint32_t place)
{
    return &blocks[(place - 1) / ENTRIES_IN_BLOCK][(place - 1) % ENTRIES_IN_BLOCK];
}

static uint32_t hash_of(uintptr_t id)
{
    return (uint32_t)(id * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static size_t home_of(uint32_t hash)
{
    return hash >> (32 - bits);
}

static size_t wrapped(size_t at)
{
    return at & (slot_count() - 1);
}

/* The slot for `id`, or else the empty one where it belongs. */
static slot *slot_for(uintptr_t id)
{
    uint32_t hash = hash_of(id);
    size_t at = home_of(hash);
    while (slots[at].place != 0 && (slots[at].hash != hash || entry_at(slots[at].place)->id != id))
        at = wrapped(at + 1);
    return &slots[at];
}

static cc_id_entry *existing(uintptr_t id)
{
    uint32_t place = slots ? slot_for(id)->place : 0;
    return place ? entry_at(place) : NULL;
}

static bool add_slots(void)
{
    unsigned more_bits = slots ? bits + 1 : FIRST_BITS;
    slot *bigger = cc_pages_take_backed(sizeof *bigger << more_bits);
    if (!bigger)
        return false;
    slot *old = slots;
    size_t old_count = slot_count();
    slots = bigger;
    bits = more_bits;
    for (size_t i = 0; i < old_count; i++) {
        size_t at = home_of(old[i].hash);
        while (old[i].place != 0 && slots[at].place != 0)
            at = wrapped(at + 1);
        if (old[i].place != 0)
            slots[at] = old[i];
    }
    cc_unmap(old, old_count * sizeof *old);
    return true;
}

/* An empty entry for `id`, which has none. Null without memory. */
static cc_id_entry *add(uintptr_t id)
{
    size_t block = used / ENTRIES_IN_BLOCK;
    if (block == MOST_BLOCKS || (2 * (size_t)used >= slot_count() && !add_slots()))
        return NULL;
    if (!blocks[block] && !(blocks[block] = cc_pages_take(ENTRIES_IN_BLOCK * sizeof **blocks)))
        return NULL;
    slot *own = slot_for(id);
    *own = (slot){hash_of(id), ++used};
    *entry_at(used) = (cc_id_entry){.id = id};
    return entry_at(used);
}

/* Moves later slots back over the gap, so that no search stops short of them. */
static void empty(slot *emptied)
{
    size_t gap = (size_t)(emptied - slots);
    for (size_t at = wrapped(gap + 1); slots[at].place != 0; at = wrapped(at + 1)) {
        if (wrapped(at - home_of(slots[at].hash)) >= wrapped(at - gap)) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap] = (slot){0};
}

/* The last entry takes its place. */
static void erase(cc_id_entry *entry)
{
    const cc_id_entry *last = entry_at(used--);
    slot *own = slot_for(entry->id);
    slot_for(last->id)->place = own->place;
    empty(own);
    free(entry->name);
    *entry = *last;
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
    for (uint32_t place = 1; place <= used && !match; place++) {
        const cc_id_entry *each = entry_at(place);
        if (each->kind == kind && (uint32_t)each->id == value)
            match = each;
    }
    bool found = copy_out(match, entry, name);
    cc_lock_drop(&table_lock);
    return found;
}

size_t cc_live_id_count(void)
{
    size_t live = 0;
    cc_lock_take(&table_lock);
    for (uint32_t place = 1; place <= used; place++)
        live += entry_at(place)->state != CC_STATE_DEAD;
    cc_lock_drop(&table_lock);
    return live;
}

void cc_id_put(cc_id_entry entry)
{
    cc_lock_take(&table_lock);
    cc_id_entry *own = existing(entry.id);
    own = own ? own : add(entry.id);
    free(own ? own->name : entry.name);
    if (own)
        *own = entry;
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
    for (uint32_t place = 1; place <= used; place++) {
        cc_id_entry *each = entry_at(place);
        if (each->owner == module && each->state != CC_STATE_DEAD) {
            mark_dead(each, now);
            cc_buffer_append(&dead, &each->id, sizeof each->id);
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
    for (; used > 0; used--)
        free(entry_at(used)->name);
    if (slots)
        memset(slots, 0, slot_count() * sizeof *slots);
    memset(quarantine, 0, (deaths < QUARANTINE ? deaths : QUARANTINE) * sizeof *quarantine);
    deaths = 0;
    cc_lock_drop(&table_lock);
}

CC_REGISTER_PART(forget)
