/* What a profiler that attaches has missed. The runtime lists it, but keeps none of it alive. */
#pragma once

#include <stdatomic.h>

#include "api/api.h"

/* Each is given an ID that lasts until it returns. The last two may be null. */
typedef struct cc_finders {
    void (*module)(ModuleID module);
    void (*thread)(ThreadID thread);
    void (*function)(FunctionID function);
} cc_finders;

/* Call these in InitializeForAttach and in ProfilerAttachComplete. The second returns the first
 * failure of an enumeration. */
void cc_catch_up_expect(void);
HRESULT cc_catch_up(const cc_finders *finders);

/* Call these in ModuleUnloadStarted and ThreadDestroyed. They wait while the ID may be in use. */
void cc_catch_up_before_unload(void);
void cc_catch_up_before_thread_ends(ThreadID thread);

/* Gives a thread that was found the name that the system has for it; the API has none. */
void cc_name_found_thread(ThreadID thread);

/* Ties the calling thread to its ThreadID in the trace, once for each attach. */
extern _Atomic uint8_t cc_attachment; /* changes with each attach; 0 before the first */
void cc_introduce_thread_now(void);

static inline void cc_introduce_thread(void)
{
    if (cc_attachment != 0)
        cc_introduce_thread_now();
}
