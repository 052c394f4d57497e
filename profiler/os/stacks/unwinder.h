/* Walks the calling thread's stack with its unwind tables, and remembers the size of each frame.
 * A walk over known frames then takes a few loads for each. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A function that has made a call. */
typedef struct cc_caller {
    uintptr_t return_address, stack_pointer;
} cc_caller;

/* The caller of the function that this is written in, which must not be inlined. */
#define CC_CALLER                                                                                  \
    ((cc_caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()})

/* A place in a library, which stays the same if the library is loaded again elsewhere. */
typedef uint64_t cc_frame;

static inline cc_frame cc_frame_of(unsigned library, uintptr_t offset)
{
    return (cc_frame)library << 48 | offset;
}

static inline unsigned cc_frame_library(cc_frame frame)
{
    return (unsigned)(frame >> 48);
}

static inline uintptr_t cc_frame_offset(cc_frame frame)
{
    return (uintptr_t)(frame << 16 >> 16);
}

/* Whether `caller` is the subject's code, or a library such as libc that the subject has called. */
bool cc_is_subjects_call(cc_caller caller);
/* The subject's frames, from its innermost one out to the runtime or the layer. Frames of the
 * layer and of libraries such as libc are passed over until then. */
size_t cc_subjects_frames(cc_caller caller, cc_frame *frames, size_t room);

/* How a call has come to the layer. Each address is 0 if there is no such frame. */
typedef struct cc_approach {
    uintptr_t asker;      /* in the code that has made the call */
    uintptr_t go_between; /* in the outermost frame of the libraries such as libc on the way */
    uintptr_t origin;     /* in the frame that has called those: the one that they work for */
} cc_approach;

cc_approach cc_approach_here(void);

enum {
    CC_LONGEST_TRAIL = 12
};

/* The words of the stack that a walk read. While they hold the same, so would another walk. */
typedef struct cc_trail {
    cc_caller from; /* zero if the walk left no trail */
    size_t count;
    struct {
        const uintptr_t *place;
        uintptr_t value;
    } words[CC_LONGEST_TRAIL];
} cc_trail;

/* Like cc_subjects_frames. */
size_t cc_subjects_frames_with_trail(cc_caller caller, cc_frame *frames, size_t room,
                                     cc_trail *trail);

static inline bool cc_is_on_trail(const cc_trail *trail, cc_caller caller)
{
    bool is_same = trail->from.return_address == caller.return_address &&
                   trail->from.stack_pointer == caller.stack_pointer;
    for (size_t i = 0; is_same && i < trail->count; i++)
        is_same = *trail->words[i].place == trail->words[i].value;
    return is_same;
}
