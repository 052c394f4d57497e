/* Where the subject made a call that is judged only later, such as the one that set a body. */
#pragma once

#include "layer/core/call.h"
#include "os/stacks/stacks.h"

enum {
    CC_FRAMES_SHOWN = 16 /* unoptimised C++ may spend half of them in its library */
};

typedef struct cc_origin {
    uintptr_t site; /* the call's return address; 0 for no origin */
    cc_stack stack;
    /* If the call was its callback's last act, it has left no frame, and `stack` has only the
     * callback's entry. This is then the called method's place in its vtable. */
    uint32_t tail_slot;
} cc_origin;

/* Of a request that is in progress on this thread. It unwinds, so hold no lock. */
cc_origin cc_origin_of(const cc_call *request);
