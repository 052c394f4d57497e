/* A subject may be a loader, which hands each callback to profilers in other libraries: its inner
 * libraries. A subject that has none pays for this with a test of cc_inner_count. */
#pragma once

#include <stdatomic.h>

#include "layer/core/call.h"
#include "os/stacks/stacks.h"
#include "trace/format.h"

enum {
    CC_MOST_INNERS = 16,
    CC_CALLBACK_SLOTS = sizeof(ICorProfilerCallback11Vtbl) / sizeof(uintptr_t),
};

typedef enum cc_inner_step {
    CC_INNER_GET_CLASS_OBJECT,
    CC_INNER_CREATE_INSTANCE,
    CC_INNER_INITIALIZE,
} cc_inner_step;

/* The latest step of starting an inner library, in this attachment. */
typedef struct cc_inner_start {
    cc_inner_step step;
    cc_stack function; /* stored, since a loader may unload a library that fails */
    HRESULT result;
} cc_inner_start;

typedef struct cc_inner {
    unsigned library;                       /* in cc_libraries */
    cc_counter_block *counters;             /* for each cc_share, one for each callback */
    uintptr_t functions[CC_CALLBACK_SLOTS]; /* its own, by slot; 0 if it has no such callback */
    IUnknown *object; /* the profiler, and the vtable that it had when that was last followed */
    const void *vtable;
    cc_inner_start start;
    atomic_bool was_called_elsewhere; /* on a thread that was in no callback */
} cc_inner;

extern cc_inner cc_inners[CC_MOST_INNERS];
extern atomic_uint cc_inner_count;

/* The library's entry, or null. */
cc_inner *cc_inner_of(unsigned library);
/* The same, made if need be; null if there is no room. */
cc_inner *cc_inner_for(unsigned library);
/* The inner library that holds the address, or null. */
cc_inner *cc_inner_at(uintptr_t address);

typedef enum cc_share {
    CC_SHARE_TURN,   /* the nanoseconds of a turn */
    CC_SHARE_DIRECT, /* those of a callback that the runtime made to the library itself */
    CC_SHARE_STACK,  /* bytes */
    CC_SHARES
} cc_share;

/* Counts towards the library's share of a callback's cost. */
void cc_charge(cc_inner *inner, cc_share share, cc_activity callback, uint64_t amount);
