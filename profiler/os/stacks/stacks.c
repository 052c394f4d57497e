#include "os/stacks/stacks.h"

#include <string.h>

#include "base/hash.h"
#include "os/stacks/libraries.h"

enum {
    BUCKETS = 1 << 14
};

typedef struct record {
    cc_stack next; /* in its bucket */
    uint32_t count;
    uint64_t hash;
    cc_frame frames[CC_DEEPEST_STACK];
} record;

/* Only the pages in use take memory. */
static record records[CC_MOST_STACKS];
static _Atomic cc_stack buckets[BUCKETS];
static _Atomic cc_stack taken;

static cc_stack stored(const cc_frame *frames, size_t count)
{
    if (count == 0)
        return 0;
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = cc_mix(hash, frames[i]);
    _Atomic cc_stack *bucket = &buckets[(hash >> 32) % BUCKETS];
    cc_stack first = *bucket, fresh = 0;
    do {
        for (cc_stack each = first; each != 0; each = records[each].next) {
            if (records[each].hash == hash && records[each].count == count &&
                memcmp(records[each].frames, frames, count * sizeof *frames) == 0)
                return each;
        }
        if (fresh == 0 && (taken >= CC_MOST_STACKS - 1 || (fresh = ++taken) >= CC_MOST_STACKS))
            return 0;
        records[fresh] = (record){.next = first, .count = (uint32_t)count, .hash = hash};
        memcpy(records[fresh].frames, frames, count * sizeof *frames);
    } while (!atomic_compare_exchange_weak(bucket, &first, fresh));
    return fresh;
}

__attribute__((noinline)) cc_stack cc_stack_here(void)
{
    cc_frame frames[CC_DEEPEST_STACK];
    return stored(frames, cc_subjects_frames(CC_CALLER, frames, CC_DEEPEST_STACK));
}

__attribute__((noinline)) cc_stack cc_stack_top(size_t depth)
{
    cc_frame frames[CC_DEEPEST_STACK];
    size_t room = depth < CC_DEEPEST_STACK ? depth : CC_DEEPEST_STACK;
    return stored(frames, cc_subjects_frames(CC_CALLER, frames, room));
}

cc_stack cc_stack_with_trail(cc_caller caller, size_t depth, cc_trail *trail)
{
    cc_frame frames[CC_DEEPEST_STACK];
    size_t room = depth < CC_DEEPEST_STACK ? depth : CC_DEEPEST_STACK;
    return stored(frames, cc_subjects_frames_with_trail(caller, frames, room, trail));
}

cc_stack cc_stack_of(const uintptr_t *addresses, size_t count)
{
    cc_frame frames[CC_DEEPEST_STACK];
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < CC_DEEPEST_STACK; i++) {
        unsigned library = cc_library_at(addresses[i]);
        if (library != 0)
            frames[kept++] = cc_frame_of(library, addresses[i] - cc_libraries[library].base);
    }
    return stored(frames, kept);
}

size_t cc_stack_frames(cc_stack stack, const cc_frame **frames)
{
    *frames = records[stack].frames;
    return records[stack].count;
}

cc_stack cc_stack_limit(void)
{
    cc_stack highest = taken;
    return highest < CC_MOST_STACKS ? highest + 1 : CC_MOST_STACKS;
}
