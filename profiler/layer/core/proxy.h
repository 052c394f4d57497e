/* A loader may give its inner libraries proxies of the runtime's interfaces, so that their requests
 * arrive from its own code. This finds the library that made each. */
#pragma once

#include "layer/core/call.h"
#include "os/stacks/stacks.h"

/* The loader has given an inner library this object in place of the layer's ICorProfilerInfo. */
void cc_note_proxy(const void *proxy);

/* The return address of the innermost call that an inner library is making on this thread. A tail
 * call has none, and gets one byte past the start of its turn's function. Otherwise 0. */
uintptr_t cc_inner_caller(void);

/* Sets the request's `site` to the inner library's call, if the loader only passed that on. */
void cc_see_through_proxy(cc_call *request);

/* What a finding's stack says of the other party: the loader, or the inner library. */
typedef struct cc_other_party {
    const char *title;
    cc_stack stack; /* 0 if there is nothing to say */
} cc_other_party;

/* Takes a loader's proxy off the top of this thread's return addresses, so that they start at
 * `site`. If `site` is the loader's own, names the inner library that it was working for. */
cc_other_party cc_start_at_site(uintptr_t *addresses, size_t *count, uintptr_t site);
/* The same for a stored stack; 0 if it does not reach an inner library's `site`. */
cc_stack cc_stack_from(cc_stack stack, uintptr_t site);
