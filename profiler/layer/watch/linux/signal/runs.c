#include "layer/watch/linux/signal/runs.h"

#include <unwind.h>

#include "os/linux/libc.h"
#include "os/stacks/libraries.h"

CC_THREAD_LOCAL volatile cc_run_hint cc_thread_run;

/* Where every handler returns to, and how far that frame's run lies from its stack pointer. */
static uintptr_t return_site, run_offset;
static uintptr_t loader_base;

__attribute__((no_sanitize("address"))) static void enter(cc_handler *handler, int number,
                                                          siginfo_t *details, void *context)
{
    const cc_run run = {handler, number};
    cc_run_hint outer = cc_thread_run;
    cc_thread_run = (cc_run_hint){.run = &run};
    handler(number, details, context);
    cc_thread_run = outer;
}

void cc_run_handler(cc_handler *handler, int number, siginfo_t *details, void *context)
{
    /* The compiler must not make a second copy of it. */
    static void (*const volatile only_copy)(cc_handler *, int, siginfo_t *, void *) = enter;
    only_copy(handler, number, details, context);
}

static void measure(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
    cc_caller caller = CC_CALLER;
    return_site = caller.return_address;
    run_offset = (uintptr_t)cc_thread_run.run - caller.stack_pointer;
}

void cc_runs_start(void)
{
    loader_base = cc_separate_loader();
    cc_run_handler(measure, 0, NULL, NULL);
}

typedef struct search {
    cc_caller from;
    bool has_begun;
    bool is_anothers; /* the runtime or the layer made the call, or another's handler did */
    cc_owner last_owner;
    const cc_run *found;
    size_t count;
    uintptr_t addresses[CC_DEEPEST_STACK];
} search;

static bool is_loader(const cc_library *library)
{
    return library->base == loader_base && loader_base != 0;
}

static void note_frame(search *state, uintptr_t address)
{
    const cc_library *library = &cc_libraries[cc_known_library_at(address)];
    cc_owner owner = state->last_owner = is_loader(library) ? CC_OWNER_CALLER : library->owner;
    if (owner == CC_OWNER_RUNTIME || owner == CC_OWNER_LAYER)
        state->is_anothers |= state->count == 0;
    else if ((owner == CC_OWNER_SUBJECT || state->count > 0) && state->count < CC_DEEPEST_STACK)
        state->addresses[state->count++] = address;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
    search *state = context;
    int was_interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
    state->has_begun |= address == state->from.return_address;
    if (!state->has_begun)
        return _URC_NO_REASON;
    state->is_anothers |= was_interrupted != 0;
    if (address == return_site && !was_interrupted) {
        state->found = (const cc_run *)(_Unwind_GetCFA(frame) + run_offset);
        return _URC_END_OF_STACK;
    }
    note_frame(state, address - 1);
    return _URC_NO_REASON;
}

cc_blame cc_blame_for(cc_caller caller)
{
    const cc_library *direct = &cc_libraries[cc_known_library_at(caller.return_address - 1)];
    bool is_theirs = direct->owner == CC_OWNER_RUNTIME || direct->owner == CC_OWNER_LAYER;
    if (is_theirs && direct != cc_libraries && !is_loader(direct) &&
        caller.return_address != return_site)
        return (cc_blame){0};

    /* The unwinder may call the C library too. */
    cc_run_hint hint = cc_thread_run;
    cc_thread_run.run = NULL;
    if (direct == cc_libraries) /* perhaps a library that the subject has just loaded */
        cc_library_at(caller.return_address - 1);
    search state = {.from = caller};
    _Unwind_Backtrace(visit, &state);
    /* Where the subject has no unwind tables, the hint is all that there is. */
    if (!state.found && state.last_owner == CC_OWNER_SUBJECT && !hint.has_jumped)
        state.found = hint.run;

    cc_blame blame = {0};
    if (state.found && !state.is_anothers) {
        blame = (cc_blame){*state.found, .is_last_call = state.count == 0,
                           .through_loader = is_loader(direct)};
        if (blame.is_last_call)
            state.addresses[state.count++] = (uintptr_t)state.found->handler;
        blame.stack = cc_stack_of(state.addresses, state.count);
    }
    cc_thread_run.run = state.found;
    return blame;
}
