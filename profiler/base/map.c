#include "base/map.h"

#include <stdlib.h>

typedef struct slot {
    _Atomic uint64_t key, value;
} slot;

typedef struct cc_map_table {
    struct cc_map_table *earlier; /* the list of those that were allocated before it */
    struct cc_map_table *twin;    /* of the same size; the two take turns */
    atomic_uint refills;          /* odd during one */
    unsigned bits;                /* the table has 2^bits slots, at most half of them in use */
    size_t used;
    slot slots[];
} table;

enum {
    FIRST_BITS = 6
};

static size_t slot_count(const table *in)
{
    return in ? (size_t)1 << in->bits : 0;
}

/* The slot that holds `key`, or else the empty one where it belongs. */
static slot *find(table *in, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    for (size_t at = (size_t)(key * golden_ratio >> (64 - in->bits));; at++) {
        slot *candidate = &in->slots[at & (slot_count(in) - 1)];
        uint64_t held = atomic_load_explicit(&candidate->key, memory_order_acquire);
        if (held == key || held == 0)
            return candidate;
    }
}

static uint64_t value_in(table *in, uint64_t key)
{
    slot *found = find(in, key);
    /* The writer may have given the empty slot to another key in the meantime. */
    if (atomic_load_explicit(&found->key, memory_order_acquire) != key)
        return 0;
    return atomic_load_explicit(&found->value, memory_order_acquire);
}

/* The current table is never the one being refilled, so this never waits for the writer. */
uint64_t cc_map_get(const cc_map *map, uint64_t key)
{
    for (;;) {
        table *current = atomic_load_explicit(&map->table, memory_order_acquire);
        if (!current || key == 0)
            return 0;
        unsigned refills = atomic_load_explicit(&current->refills, memory_order_acquire);
        uint64_t value = value_in(current, key);
        if (refills % 2 == 0 &&
            refills == atomic_load_explicit(&current->refills, memory_order_acquire))
            return value;
    }
}

static void store(table *in, uint64_t key, uint64_t value)
{
    slot *found = find(in, key);
    atomic_store_explicit(&found->value, value, memory_order_release);
    if (atomic_load_explicit(&found->key, memory_order_relaxed) == 0) {
        atomic_store_explicit(&found->key, key, memory_order_release);
        in->used++;
    }
}

static table *newest(table *of)
{
    return of && of->twin && of->twin->earlier == of ? of->twin : of;
}

static table *allocated(table *old, unsigned bits)
{
    table *made = calloc(1, sizeof *made + (sizeof(slot) << bits));
    if (made) {
        made->earlier = newest(old);
        made->bits = bits;
    }
    return made;
}

static table *twin_of(table *old)
{
    if (!old->twin && (old->twin = allocated(old, old->bits)))
        old->twin->twin = old;
    return old->twin;
}

/* Leaves the removed keys behind. If they were most of the keys, it need not be larger. */
static table *successor(table *old)
{
    size_t live = 0;
    for (size_t i = 0; i < slot_count(old); i++)
        live += old->slots[i].value != 0;
    table *next = old && 4 * live < slot_count(old)
                      ? twin_of(old)
                      : allocated(old, old ? old->bits + 1 : FIRST_BITS);
    if (!next)
        return NULL;
    next->refills++;
    for (size_t i = 0; next->used > 0 && i < slot_count(next); i++) {
        atomic_store_explicit(&next->slots[i].key, 0, memory_order_release);
        atomic_store_explicit(&next->slots[i].value, 0, memory_order_release);
    }
    next->used = 0;
    for (size_t i = 0; i < slot_count(old); i++) {
        if (old->slots[i].value != 0)
            store(next, old->slots[i].key, old->slots[i].value);
    }
    next->refills++;
    return next;
}

bool cc_map_put(cc_map *map, uint64_t key, uint64_t value)
{
    if (key == 0 || cc_map_get(map, key) == value)
        return true;
    table *current = map->table;
    if (!current || (value != 0 && 2 * current->used >= slot_count(current))) {
        current = successor(current);
        if (!current)
            return false;
        atomic_store_explicit(&map->table, current, memory_order_release);
    }
    store(current, key, value);
    return true;
}

void cc_map_remove_if(cc_map *map, bool (*doomed)(uint64_t value, void *context), void *context)
{
    table *current = map->table;
    for (size_t i = 0; i < slot_count(current); i++) {
        uint64_t value = current->slots[i].value;
        if (value != 0 && doomed(value, context))
            current->slots[i].value = 0;
    }
}

void cc_map_free(cc_map *map)
{
    for (table *next, *each = newest(map->table); each; each = next) {
        next = each->earlier;
        free(each);
    }
    map->table = NULL;
}
