#include "layer/thread.h"

#include <errno.h>
#include <stdlib.h>

#include "asm/checked_call.h"
#include "os/memory.h"
#include "os/thread.h"
#include "trace/writer.h"

/* The trampoline counts a direct hook's call once, for all of the rules that it checks. */
#define DIRECT_RULES                                                                               \
    "\nrule hook.register\nrule hook.callee-saved\nrule hook.stack-pointer"                        \
    "\nrule hook.stack-overwrite" CC_MACHINE_RULES "\nrule hook.errno"

static const char *const step_labels[] = {
    ("hook direct enter" CC_MACHINE_RULES_AT_ENTER DIRECT_RULES),
    ("hook direct leave" CC_MACHINE_RULES_AT_LEAVE DIRECT_RULES),
    ("hook direct tailcall" CC_MACHINE_RULES_AT_LEAVE DIRECT_RULES),
    "load dlopen",
    "load DllMain",
    "load DllGetClassObject",
    "load CreateInstance",
    "load dlclose",
    "dropped errors",
    "dropped warnings",
};
_Static_assert(CC_LENGTH(step_labels) == CC_COUNTER_COUNT - CC_STEP_DIRECT_ENTER, "one for each");

static uint32_t first_symbol;
/* An ended thread's state goes to the next new one, so memory follows the live threads. */
static cc_thread *all_threads;
static cc_lock threads_lock = CC_LOCK_INITIALIZER;
CC_THREAD_LOCAL cc_thread *cc_current_thread;

void cc_threads_start(void)
{
    for (unsigned i = 0; i < CC_COUNTER_COUNT; i++) {
        cc_buffer label = {0};
        if (i < CC_METHOD_COUNT)
            cc_buffer_puts(&label, cc_methods[i].label);
        else if (i < CC_STEP_DIRECT_ENTER)
            cc_buffer_printf(&label, "rule %s", cc_rules[i - CC_METHOD_COUNT].id);
        else
            cc_buffer_puts(&label, step_labels[i - CC_STEP_DIRECT_ENTER]);
        uint32_t symbol = cc_trace_new_symbol();
        first_symbol = i == 0 ? symbol : first_symbol;
        cc_trace_name(symbol, false, &label);
        cc_buffer_free(&label);
    }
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
    cc_current_thread = take_state();
    cc_at_thread_exit(give_up_state);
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
