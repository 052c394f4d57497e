/* The rule about a ReJIT that is requested inside a callback. It is here because the request is far
 * more likely to deadlock while the thread holds one of the subject's locks. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/held.h"

/* These run before, or apart from, any managed code, so the runtime holds none of its locks. */
static bool is_safe_place(const cc_call *callback)
{
    return callback->activity == CC_ON_Initialize ||
           callback->activity == CC_ON_InitializeForAttach ||
           callback->activity == CC_ON_ProfilerAttachComplete;
}

static void check_place(cc_call *request)
{
    cc_checked(CC_RULE_rejit_request_in_callback);
    const cc_call *callback = cc_current_callback();
    if (!callback || is_safe_place(callback))
        return;
    cc_finding finding = {CC_RULE_rejit_request_in_callback, request, .detail = callback->activity};
    cc_held_lock lock = {0};
    bool holds = cc_held_locks(&lock, 1) > 0;
    const cc_related taken[] = {{"the lock was taken at", lock.stack}, {0}};
    if (holds) {
        finding.detail += CC_METHOD_COUNT;
        finding.related = taken;
    } else if (!cc_is_watched(CC_WATCH_LOCK)) {
        finding.history = "locks are not watched in this run, so the thread may have held one";
    }
    finding.pressing = holds || finding.history;
    cc_report(finding, "%s was called inside %s%s%s", cc_call_name(request), cc_call_name(callback),
              holds ? ", while the thread held the profiler's " : "",
              holds ? cc_lock_kind_name(lock.kind) : "");
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_place,
     CC_ONLY(CC_API_Info_RequestReJIT, CC_API_Info_RequestReJITWithInliners,
             CC_API_Info_RequestRevert)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
