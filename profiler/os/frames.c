/* The walks of os/loader.h. */
#include "os/frames.h"

#include "os/loader.h"

typedef struct backtrace_state {
    uintptr_t *addresses;
    size_t count, room;
} backtrace_state;

static bool note_frame(const cc_native_frame *frame, void *context)
{
    backtrace_state *state = context;
    if (state->count == state->room)
        return false;
    state->addresses[state->count++] = frame->return_address + frame->was_interrupted;
    return true;
}

size_t cc_backtrace(uintptr_t *addresses, size_t room)
{
    backtrace_state state = {addresses, 0, room};
    cc_each_native_frame(note_frame, &state);
    return state.count;
}

typedef struct signal_search {
    uintptr_t local, last_frame;
    bool found;
} signal_search;

static bool look_for_signal(const cc_native_frame *frame, void *context)
{
    signal_search *search = context;
    search->found = frame->was_interrupted;
    /* A handler may have a stack of its own, at any address. */
    bool has_passed = search->last_frame <= search->local && search->local < frame->stack_pointer;
    search->last_frame = frame->stack_pointer;
    return !search->found && !has_passed;
}

bool cc_is_interrupted_since(const void *local)
{
    signal_search search = {(uintptr_t)local, UINTPTR_MAX, false};
    cc_each_native_frame(look_for_signal, &search);
    return search.found;
}
