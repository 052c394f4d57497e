#include "layer/core/call.h"

#include "layer/core/thread.h"
#include "os/thread.h"

uintptr_t cc_value_at(const cc_call *call, int index, size_t place)
{
    const cc_parameter *parameter = &cc_method_of(call)->parameters[index];
    uintptr_t value = call->arguments[index];
    if (parameter->is_pointer)
        memcpy(&value, (const char *)value + place * parameter->stride, sizeof value);
    return value;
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

uint64_t cc_call_pop(cc_call *call)
{
    uint64_t taken = cc_nanoseconds() - call->started;
    cc_counter *counter = cc_counter_for(call->activity);
    counter->active--;
    counter->nanoseconds += taken;
    counter->longest = taken > counter->longest ? taken : counter->longest;
    cc_this_thread()->innermost = call->outer;
    if (call->outer && cc_method_of(call)->is_api)
        call->outer->in_runtime += taken;
    return taken;
}

cc_call *cc_current_callback(void)
{
    cc_call *call = cc_this_thread()->innermost;
    while (call && cc_method_of(call)->is_api)
        call = call->outer;
    return call;
}
