#include "layer/rules/call/circumstances.h"

#include "asm/checked_call.h"
#include "layer/core/thread.h"

const cc_call *cc_true_callback(void)
{
    const cc_call *each = cc_this_thread()->innermost;
    while (each && (cc_method_of(each)->is_api || each->activity == CC_ON_StackSnapshotCallback ||
                    each->activity == CC_ON_ObjectReferenceCallback ||
                    each->activity == CC_ON_EventPipeProviderCallback))
        each = each->outer;
    return each;
}

bool cc_is_in_direct_hook(void)
{
    return cc_checked_thread.frame;
}

bool cc_is_in_true_callback(void)
{
    return !cc_is_in_direct_hook() && cc_true_callback();
}

static bool is_in(cc_activity activity)
{
    const cc_call *callback = cc_true_callback();
    return callback && callback->activity == activity;
}

bool cc_is_in_hook(void)
{
    static const cc_activity hooks[] = {CC_ON_ANY_STUB_HOOK};
    for (size_t i = 0; i < CC_LENGTH(hooks); i++) {
        if (is_in(hooks[i]))
            return true;
    }
    return cc_is_in_direct_hook();
}

bool cc_is_in_shutdown(void)
{
    return is_in(CC_ON_Shutdown);
}

bool cc_is_in_initialize(void)
{
    return is_in(CC_ON_Initialize);
}

bool cc_may_race_detach(const cc_call *request)
{
    return !is_in(CC_ON_ProfilerDetachSucceeded) &&
           (cc_current_callback() || !cc_method_of(request)->is_action);
}

bool cc_is_another_thread(ThreadID thread)
{
    ICorProfilerInfo12 *info = cc_info();
    ThreadID own = 0;
    if (info)
        CC_CALL(info, GetCurrentThreadID, &own);
    return thread != 0 && thread != own;
}

const char *cc_zero_id(const cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *each = &method->parameters[i];
        if ((1U << each->meaning & CC_ANY_ID) && !each->is_pointer && !each->may_be_zero &&
            request->arguments[i] == 0)
            return each->name;
    }
    return NULL;
}

const char *cc_null_argument(const cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    for (int i = 0; i < method->parameter_count; i++) {
        if (method->parameters[i].tested && cc_is_missing(request, i))
            return method->parameters[i].name;
    }
    return NULL;
}
