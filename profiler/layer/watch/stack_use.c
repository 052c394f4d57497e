/* How much of the stack each callback uses, without the runtime's use below its requests.
 *
 * A measured callback gets a wiped stack, and its lowest mark is found afterwards. That takes some
 * microseconds, so a frequent callback is only sampled. A request shows its caller's depth for
 * nothing, so every one of those counts. */
#include <errno.h>

#include "layer/core/border.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/core/turn.h"
#include "layer/watch/intercept.h"
#include "os/frames.h"
#include "os/stacks/libraries.h"
#include "os/stacks/marks.h"
#include "trace/writer.h"

enum {
    /* The whole stack of a thread that musl creates, and all that .NET's
     * EnsureSufficientExecutionStack leaves. */
    SMALL_STACK = 128 << 10,
    /* How many calls of a callback are measured on each thread, before sampling starts. */
    FIRST_CALLS = 512,
    FIRST_COSTLY_CALLS = 8192, /* the runtime's own work for these dwarfs ours */
    SAMPLE_EVERY = 256,
};

static cc_counter_block *deepest; /* for each callback, in `longest` */
static uint32_t first_calls[CC_METHOD_COUNT];
static atomic_bool has_overflowed[CC_MOST_INNERS + 1][CC_METHOD_COUNT]; /* the subject's first */

/* The runtime makes these on the main thread, or on a thread of its own. */
static bool has_large_stack(cc_activity callback)
{
    return callback == CC_ON_Initialize || callback == CC_ON_InitializeForAttach ||
           callback == CC_ON_LoadAsNotificationOnly || callback == CC_ON_ProfilerAttachComplete ||
           callback == CC_ON_ProfilerDetachSucceeded;
}

/* The function whose frame crosses the limit has left the first return address beyond it. */
static uintptr_t function_at_limit(const cc_call *callback, uintptr_t lowest)
{
    uintptr_t at = ((uintptr_t)callback - SMALL_STACK) & -sizeof at;
    for (; at >= lowest; at -= sizeof at) {
        uintptr_t word = *(const volatile uintptr_t *)at;
        if (word == 0 || cc_libraries[cc_known_library_at(word)].owner != CC_OWNER_SUBJECT)
            continue;
        uintptr_t function = cc_function_around(word);
        if (function != 0 && function != word)
            return function;
    }
    return 0;
}

/* The subject's own threads are as large as it makes them. */
static bool is_on_apps_thread(const cc_call *callback)
{
    for (; callback; callback = callback->outer) {
        if (has_large_stack(callback->activity))
            return false;
        if (!callback->outer && cc_method_of(callback)->is_api)
            return false;
    }
    return true;
}

static void note_depth(cc_call *callback, uintptr_t lowest, const cc_call *request)
{
    uint64_t used = (uintptr_t)callback - lowest;
    cc_counter *counter = &deepest->counters[callback->activity];
    _Atomic uint64_t *most = (_Atomic uint64_t *)&counter->longest;
    uint64_t before = *most;
    while (used > before && !atomic_compare_exchange_weak(most, &before, used)) {
    }
    const cc_turn *turn = callback->handed.turn;
    uintptr_t function = cc_entry_of(callback);
    cc_inner *inner = turn ? turn->inner : cc_inner_count > 0 ? cc_inner_at(function) : NULL;
    if (inner)
        cc_charge(inner, CC_SHARE_STACK, callback->activity, used);
    atomic_bool *reported = has_overflowed[inner ? inner - cc_inners + 1 : 0];
    bool overflows = used > SMALL_STACK && is_on_apps_thread(callback) &&
                     !atomic_exchange(&reported[callback->activity], true);
    cc_visit visit;
    if ((before != 0 && !overflows) || !cc_work_begin(&visit))
        return;
    if (before == 0) {
        counter->calls = 1;
        cc_trace_explain_counter((cc_counter_meaning){deepest->first_symbol + callback->activity,
                                                      CC_COUNTS_STACK,
                                                      .name = cc_text_of(cc_call_name(callback))});
    }
    if (overflows) {
        /* Unless the stack was wiped, it has the return addresses of earlier calls too. */
        uintptr_t site = callback->stack_is_wiped || !request ? function_at_limit(callback, lowest)
                                                              : cc_function_around(request->site);
        cc_report((cc_finding){CC_RULE_mem_stack_use, .site = site ? site : function,
                               .harmless = callback->activity == CC_ON_Shutdown},
                  "a callback uses %u KB of the stack, and a small thread has only %u KB",
                  (unsigned)((used + 1023) >> 10), SMALL_STACK >> 10);
    }
    cc_work_end(visit);
}

static void measure(cc_crossing crossing, cc_call *callback, const cc_call *request)
{
    switch (crossing) {
    case CC_CALLBACK_STARTS:
        cc_checked(CC_RULE_mem_stack_use);
        cc_wipe_marks(CC_WHOLE_STACK);
        break;
    case CC_CALLBACK_ASKS:
        note_depth(callback, cc_lowest_mark(CC_NEARBY), request);
        break;
    case CC_CALLBACK_GOES_ON:
        cc_wipe_marks(CC_NEARBY);
        break;
    case CC_CALLBACK_CHANGES_HANDS:
        note_depth(callback, cc_lowest_mark(CC_WHOLE_STACK), NULL);
        cc_wipe_marks(CC_WHOLE_STACK);
        break;
    case CC_CALLBACK_ENDS:
        note_depth(callback, cc_lowest_mark(CC_WHOLE_STACK), NULL);
        break;
    }
}

static bool is_to_be_measured(const cc_call *callback)
{
    uint64_t calls = cc_counter_for(callback->activity)->calls;
    if (calls > first_calls[callback->activity] && calls % SAMPLE_EVERY != 0)
        return false;
    /* One inside a request may be in a signal handler. */
    if (!callback->outer) {
        int saved_errno = errno;
        cc_marks_prepare();
        errno = saved_errno;
    }
    return cc_is_on_thread_stack(callback);
}

static void guard(cc_crossing crossing, cc_call *call)
{
    bool is_request = crossing == CC_CALLBACK_ASKS || crossing == CC_CALLBACK_GOES_ON;
    cc_call *callback = is_request ? cc_this_thread()->innermost : call;
    if (is_request && !(callback && !cc_method_of(callback)->is_api && call < callback &&
                        cc_is_on_thread_stack(call) && cc_is_on_thread_stack(callback)))
        return;
    if (crossing == CC_CALLBACK_STARTS)
        callback->stack_is_wiped = is_to_be_measured(callback);
    if (callback->stack_is_wiped) {
        int saved_errno = errno;
        uint64_t began = cc_nanoseconds();
        measure(crossing, callback, is_request ? call : NULL);
        callback->measuring_time += cc_nanoseconds() - began;
        errno = saved_errno;
    } else if (crossing == CC_CALLBACK_ASKS) {
        note_depth(callback, (uintptr_t)(call + 1), call);
    }
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_MEM))
        return;
    deepest = cc_trace_counters(cc_trace_new_symbols(CC_METHOD_COUNT), CC_METHOD_COUNT);
    for (cc_activity each = 0; each < CC_METHOD_COUNT; each++) {
        const char *name = cc_activity_name(each);
        bool is_costly = strstr(name, "LoadFinished") || strstr(name, "Compilation");
        first_calls[each] = is_costly ? FIRST_COSTLY_CALLS : FIRST_CALLS;
    }
    cc_border_guard = deepest ? guard : NULL;
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
