#include "layer/core/callback.h"

#include "layer/core/border.h"
#include "layer/core/dispatch.h"
#include "layer/core/injection.h"
#include "layer/core/part.h"
#include "layer/core/profiler.h"
#include "layer/core/turn.h"

bool cc_callback_begin(cc_call *callback)
{
    if (callback->self) {
        callback->target = cc_subject_profiler();
        callback->site =
            (*(const uintptr_t *const *)callback->target)[cc_method_of(callback)->slot];
        cc_dispatch(CC_STAGE_FILTER, callback);
    }
    callback->chained = !cc_this_thread()->working;
    cc_inject(CC_CALLBACK_ARRIVES, callback);
    cc_visit visit;
    if (cc_work_begin(&visit)) {
        cc_this_thread()->is_runtimes |= !cc_this_thread()->innermost;
        cc_dispatch(CC_STAGE_BEFORE_SUBJECT, callback);
        cc_work_end(visit);
        if (!callback->withheld) {
            cc_call_push(callback);
            cc_inject(CC_CALLBACK_ENTERS, callback);
            cc_stopwatch_start(&cc_this_thread()->stopwatch, callback);
            cc_cross(CC_CALLBACK_STARTS, callback);
        }
    }
    return !callback->withheld;
}

void cc_callback_end(cc_call *callback)
{
    if (!callback->withheld && callback->chained) {
        cc_cross(CC_CALLBACK_ENDS, callback);
        cc_stopwatch_stop(&cc_this_thread()->stopwatch, callback);
        if (cc_inner_count > 0)
            cc_charge_if_inners(callback);
        cc_inject(CC_CALLBACK_RETURNED, callback);
    }
    cc_visit visit;
    if (!callback->chained || !cc_work_begin(&visit))
        return;
    if (!callback->withheld) {
        cc_dispatch(CC_STAGE_SUBJECT_RETURNED, callback);
        cc_call_pop(callback);
    }
    cc_dispatch(CC_STAGE_AFTER_SUBJECT, callback);
    cc_work_end(visit);
    cc_inject(CC_CALLBACK_LEAVES, callback);
}

void cc_exception_passes(uint32_t code, bool is_unwinding)
{
    cc_thread *thread = cc_this_thread();
    if (!is_unwinding) {
        CC_TELL_PARTS(exception_escaping, code);
        return;
    }
    /* The runtime will catch it, so the calls down to this frame's will never return. */
    const cc_call *callback = cc_current_callback();
    while (callback && thread->innermost != callback->outer)
        cc_call_pop(thread->innermost);
}
