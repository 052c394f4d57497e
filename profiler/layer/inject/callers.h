/* A wrapper class, or the stub that Native AOT shares between calls, makes all requests of a method
 * from one site. What tells them apart is the chain of the subject's functions that led there. */
#pragma once

#include "base/buffer.h"
#include "layer/core/call.h"
#include "os/stacks/unwinder.h"

enum {
    CC_MOST_CALLERS = 32
};

typedef struct cc_callers {
    /* Innermost first, without the site. A recursion counts once, however deep it is. The frames of
     * the C and C++ libraries are left out, since their offsets differ between machines. */
    cc_frame frames[CC_MOST_CALLERS];
    size_t count;
    bool is_cut; /* there are more, which could not be followed */
} cc_callers;

/* Call it on the thread that makes the request. */
void cc_callers_of(const cc_call *request, cc_callers *callers);
/* Of the innermost `depth` of them. It is never 0. */
uint64_t cc_callers_hash(const cc_callers *callers, size_t depth);
/* Appends them as a plan names them: "1a.2b/libother.so+3c", or "-" for none. Offsets are in the
 * site's library until another is named. */
void cc_callers_print(cc_buffer *text, const cc_callers *callers, uintptr_t site);
