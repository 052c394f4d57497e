/* The packed form of a heap walk. It is inline because it runs once for each object.
 *
 * A run is objects of one type and size that lie end to end. It is stored as LEB128 numbers: the
 * type's symbol above two flags, the size, then the signed distance from the end of the run before
 * unless that is 0, and the count unless that is 1. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "trace/event_id.h"

enum {
    CC_FROZEN_HEAP = 5, /* after the runtime's own generations */
    CC_LONGEST_RUN_BYTES = 40,
    CC_RUN_JUMPS = 1,
    CC_RUN_REPEATS = 2,
    CC_RUN_FLAG_BITS = 2,
};

typedef struct cc_heap_run {
    uint64_t start;
    uint64_t size; /* of each object; 0 if the runtime would not say, and then there is one */
    uint64_t count;
    uint32_t type;
} cc_heap_run;

static inline bool cc_is_heap_map_event(cc_event_id event)
{
    return event >= CC_EVENT_HeapObjects && event <= CC_EVENT_HeapMapped;
}

/* The room that an object takes: the runtime's sizes leave out the padding. */
static inline uint64_t cc_object_room(uint64_t size)
{
    return (size + 7) & ~UINT64_C(7);
}

static inline uint64_t cc_run_end(const cc_heap_run *run)
{
    return run->start + run->count * cc_object_room(run->size);
}

static inline uint8_t *cc_run_put_number(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

/* Stores at most CC_LONGEST_RUN_BYTES, and returns their end. */
static inline uint8_t *cc_run_put(uint8_t *at, const cc_heap_run *run, uint64_t last_end)
{
    uint64_t jump = run->start - last_end;
    unsigned flags = (jump != 0 ? CC_RUN_JUMPS : 0) | (run->count != 1 ? CC_RUN_REPEATS : 0);
    at = cc_run_put_number(at, (uint64_t)run->type << CC_RUN_FLAG_BITS | flags);
    at = cc_run_put_number(at, run->size);
    if (flags & CC_RUN_JUMPS)
        at = cc_run_put_number(at, jump << 1 ^ -(jump >> 63));
    return flags & CC_RUN_REPEATS ? cc_run_put_number(at, run->count) : at;
}

typedef struct cc_packed_runs {
    const uint8_t *at, *end;
    uint64_t last_end;
} cc_packed_runs;

static inline bool cc_run_take_number(cc_packed_runs *from, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64 && from->at < from->end; shift += 7) {
        uint8_t byte = *from->at++;
        *number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* False if the bytes are no run. */
static inline bool cc_run_take(cc_packed_runs *from, cc_heap_run *run)
{
    uint64_t head, jump = 0;
    run->count = 1;
    if (!cc_run_take_number(from, &head) || !cc_run_take_number(from, &run->size) ||
        (head & CC_RUN_JUMPS && !cc_run_take_number(from, &jump)) ||
        (head & CC_RUN_REPEATS && !cc_run_take_number(from, &run->count)))
        return false;
    run->type = (uint32_t)(head >> CC_RUN_FLAG_BITS);
    run->start = from->last_end + (jump >> 1 ^ -(jump & 1));
    uint64_t room = cc_object_room(run->size), bytes;
    return (room > 0 ? run->count > 0 : run->count == 1 && run->size == 0) &&
           !__builtin_mul_overflow(run->count, room, &bytes) &&
           !__builtin_add_overflow(run->start, bytes, &from->last_end);
}
