/* A hash table from one non-zero 64-bit number to another.
 *
 * Any number of threads may read it, without a lock, while one thread writes. That is why an
 * outgrown table is kept until the map is freed: memory follows the most keys that it has held at
 * once. A zeroed struct is an empty map. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cc_map {
    _Atomic(struct cc_map_table *) table;
} cc_map;

/* The value of `key`, or 0. */
uint64_t cc_map_get(const cc_map *map, uint64_t key);
/* For a map whose values are pointers. A null map is an empty one. */
static inline void *cc_map_pointer(const cc_map *map, uint64_t key)
{
    return map ? (void *)(uintptr_t)cc_map_get(map, key) : NULL;
}
/* A value of 0 removes the key. Returns false if memory ran out. */
bool cc_map_put(cc_map *map, uint64_t key, uint64_t value);
/* Removes every key for which `doomed` returns true. */
void cc_map_remove_if(cc_map *map, bool (*doomed)(uint64_t value, void *context), void *context);
void cc_map_free(cc_map *map);
