#include "layer/core/thread.h"

#include <errno.h>
#include <stdlib.h>

#include "asm/checked_call.h"
#include "os/loader.h"
#include "os/memory.h"
#include "os/suspension.h"
#include "os/thread.h"
#include "trace/writer.h"

static const struct {
    cc_counted counts;
    const char *name;
} steps[] = {
    {CC_COUNTS_HOOK, "direct enter"},    {CC_COUNTS_HOOK, "direct leave"},
    {CC_COUNTS_HOOK, "direct tailcall"}, {CC_COUNTS_LOAD, CC_OPEN_NAME},
    {CC_COUNTS_LOAD, "DllMain"},         {CC_COUNTS_LOAD, "DllGetClassObject"},
    {CC_COUNTS_LOAD, "CreateInstance"},  {CC_COUNTS_LOAD, CC_CLOSE_NAME},
    {CC_COUNTS_DROPPED_ERRORS, ""},      {CC_COUNTS_DROPPED_WARNINGS, ""},
};
_Static_assert(CC_LENGTH(steps) == CC_COUNTER_COUNT - CC_STEP_DIRECT_ENTER, "one for each");

static uint32_t first_symbol;
/* An ended thread's state goes to the next new one, so memory follows the live threads. */
static cc_thread *all_threads;
static cc_lock threads_lock = CC_LOCK_INITIALIZER;
CC_THREAD_LOCAL cc_thread *cc_current_thread;
atomic_bool cc_subject_has_handlers;

static void explain(unsigned counter, cc_counted counts, const char *name)
{
    cc_trace_explain_counter(
        (cc_counter_meaning){first_symbol + counter, counts, .name = cc_text_of(name)});
}

void cc_threads_start(void)
{
    first_symbol = cc_trace_new_symbols(CC_COUNTER_COUNT);
    for (unsigned i = 0; i < CC_METHOD_COUNT; i++)
        explain(i, cc_methods[i].is_api ? CC_COUNTS_API : CC_COUNTS_CALLBACK, cc_methods[i].name);
    for (unsigned i = 0; i < CC_RULE_COUNT; i++)
        explain(CC_METHOD_COUNT + i, CC_COUNTS_CHECKS, cc_rules[i].id);
    for (unsigned i = 0; i < CC_LENGTH(steps); i++)
        explain(CC_STEP_DIRECT_ENTER + i, steps[i].counts, steps[i].name);
}

void cc_count_step_as_check(cc_step step, cc_rule rule)
{
    explain(step, CC_COUNTS_CHECKS, cc_rules[rule].id);
}

void cc_count_step_as_inners(cc_step step, const char *library)
{
    cc_trace_explain_counter((cc_counter_meaning){
        first_symbol + step, CC_COUNTS_INNER_DIRECT,
        cc_text_of(steps[step - CC_STEP_DIRECT_ENTER].name), .place = cc_text_of(library)});
}

static void give_up_state(void)
{
    cc_thread *ended = cc_current_thread;
    if (!ended)
        return;
    /* A thread that left through pthread_exit has calls that will never return. */
    for (unsigned i = 0; i < CC_COUNTER_COUNT; i++)
        ended->counters->counters[i].active = 0;
    cc_current_thread = NULL;
    cc_checked_thread.counters = NULL;
    cc_lock_take(&threads_lock);
    *ended = (cc_thread){.counters = ended->counters, .next = ended->next};
    cc_lock_drop(&threads_lock);
}

static cc_thread *take_state(void)
{
    cc_lock_take(&threads_lock);
    cc_thread *state = all_threads;
    while (state && state->os_thread != 0)
        state = state->next;
    if (!state) {
        state = cc_pages_take(sizeof *state);
        cc_counter_block *counters = cc_trace_counters(first_symbol, CC_COUNTER_COUNT);
        /* With no memory for one page, the app is about to die anyway. */
        if (!state || !counters)
            abort();
        *state = (cc_thread){.counters = counters, .next = all_threads};
        all_threads = state;
    }
    state->os_thread = cc_thread_id();
    state->counters->thread = cc_trace_thread();
    cc_lock_drop(&threads_lock);
    return state;
}

cc_thread *cc_adopt_thread(void)
{
    int saved_errno = errno;
    cc_hold_signals();
    if (!cc_current_thread) /* a signal handler may have done it meanwhile */
        cc_current_thread = take_state();
    cc_at_thread_exit(give_up_state);
    cc_release_signals();
    errno = saved_errno;
    return cc_current_thread;
}

bool cc_is_runtimes_thread(uint32_t os_thread)
{
    cc_lock_take(&threads_lock);
    const cc_thread *each = all_threads;
    while (each && !(each->os_thread == os_thread && each->is_runtimes))
        each = each->next;
    cc_lock_drop(&threads_lock);
    return each;
}

bool cc_find_callback_elsewhere(cc_activity *callback)
{
    bool found = false;
    cc_lock_take(&threads_lock);
    for (const cc_thread *each = all_threads; each && !found; each = each->next) {
        for (cc_activity i = 0; i < CC_METHOD_COUNT && each != cc_current_thread && !found; i++) {
            found = !cc_methods[i].is_api && each->counters->counters[i].active > 0;
            *callback = i;
        }
    }
    cc_lock_drop(&threads_lock);
    return found;
}

bool cc_is_any_in_progress(const cc_activity *activities, size_t count)
{
    bool found = false;
    cc_lock_take(&threads_lock);
    for (const cc_thread *each = all_threads; each && !found; each = each->next) {
        for (size_t i = 0; i < count && !found; i++)
            found = each->counters->counters[activities[i]].active > 0;
    }
    cc_lock_drop(&threads_lock);
    return found;
}

uint64_t cc_oldest_callback_elsewhere(unsigned clock)
{
    uint64_t oldest = 0;
    for (const cc_thread *each = all_threads; each; each = each->next) {
        const cc_counter *counters = each->counters->counters;
        for (cc_activity i = 0; i < CC_METHOD_COUNT && each != cc_current_thread; i++) {
            bool is_older = oldest == 0 || counters[clock].nanoseconds < oldest;
            if (!cc_methods[i].is_api && counters[i].active > 0 && is_older)
                oldest = counters[clock].nanoseconds;
        }
    }
    return oldest;
}

void cc_call_push(cc_call *call)
{
    cc_thread *thread = cc_this_thread();
    call->outer = thread->innermost;
    thread->innermost = call;
    cc_counter *counter = cc_counter_for(call->activity);
    counter->calls++;
    counter->active++;
    call->started = cc_nanoseconds();
}

void cc_call_pop(cc_call *call)
{
    uint64_t taken = cc_nanoseconds() - call->started - call->measuring_time;
    cc_counter *counter = cc_counter_for(call->activity);
    counter->active--;
    counter->nanoseconds += taken;
    counter->longest = taken > counter->longest ? taken : counter->longest;
    cc_this_thread()->innermost = call->outer;
}

cc_call *cc_current_callback(void)
{
    cc_call *call = cc_this_thread()->innermost;
    while (call && cc_method_of(call)->is_api)
        call = call->outer;
    return call;
}

bool cc_is_in_signal_handler(void)
{
    /* A callback may be the runtime's answer to a hardware exception, which is safe ground. */
    const cc_call *call = cc_this_thread()->innermost;
    while (call && (cc_method_of(call)->is_api || !call->self))
        call = call->outer;
    return cc_has_stopped_others() || cc_is_interrupted_since(call);
}

void cc_step_begin(cc_step step)
{
    cc_counter_for(step)->calls++;
    cc_counter_for(step)->active++;
}

void cc_step_end(cc_step step)
{
    cc_counter_for(step)->active--;
}

bool cc_work_begin(cc_visit *visit)
{
    cc_thread *thread = cc_this_thread();
    if (thread->working)
        return false;
    thread->working = true;
    atomic_signal_fence(memory_order_seq_cst);
    *visit = cc_visit_begin(0);
    return true;
}

void cc_work_end(cc_visit visit)
{
    cc_visit_end(visit);
    atomic_signal_fence(memory_order_seq_cst);
    cc_this_thread()->working = false;
}
