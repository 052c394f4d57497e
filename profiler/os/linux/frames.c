#include "os/frames.h"

#include <unwind.h>

/* DWARF's number for it. */
#if defined(__x86_64__)
#define FRAME_POINTER 6
#else
#define FRAME_POINTER 29
#endif

typedef struct walk {
    cc_frame_visitor *visit;
    void *context;
    bool is_past_own_frame;
} walk;

static _Unwind_Reason_Code step(struct _Unwind_Context *unwinder, void *context)
{
    walk *state = context;
    int was_interrupted = 0;
    cc_native_frame frame = {_Unwind_GetIPInfo(unwinder, &was_interrupted),
                             _Unwind_GetCFA(unwinder), _Unwind_GetGR(unwinder, FRAME_POINTER),
                             .was_interrupted = false};
    frame.was_interrupted = was_interrupted;
    bool goes_on = !state->is_past_own_frame || state->visit(&frame, state->context);
    state->is_past_own_frame = true;
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void cc_each_native_frame(cc_frame_visitor *visit, void *context)
{
    _Unwind_Backtrace(step, &(walk){.visit = visit, .context = context});
}

uintptr_t cc_function_around(uintptr_t address)
{
    return (uintptr_t)_Unwind_FindEnclosingFunction((void *)address);
}
