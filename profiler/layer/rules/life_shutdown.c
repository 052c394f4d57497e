/* The life rules about requests that come after Shutdown. */
#include <stdatomic.h>

#include "asm/checked_call.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"

static CC_LASTING atomic_bool shut_down;

static void note_shutdown(cc_call *shutdown)
{
    (void)shutdown;
    cc_checked(CC_RULE_life_call_after_shutdown);
    cc_checked(CC_RULE_life_late_callback);
    shut_down = true;
}

static void check_not_shut_down(cc_call *request)
{
    if (!shut_down)
        return;
    uint32_t thread = cc_this_thread()->os_thread; /* which the subject has failed to stop */
    /* Managed code that runs on can reach the subject through a hook or a probe as well. */
    if (cc_current_callback() || cc_checked_thread.frame)
        cc_report((cc_finding){CC_RULE_life_late_callback, .call = request},
                  "%s was called from a callback after Shutdown had returned",
                  cc_call_name(request));
    else if (cc_method_of(request)->inputs & CC_MEANING(THREAD))
        cc_report((cc_finding){CC_RULE_life_call_after_shutdown, request, .culprit = thread},
                  "%s was called after Shutdown had returned, when a thread can end and free its "
                  "ThreadID with no ThreadDestroyed",
                  cc_call_name(request));
    else
        cc_report((cc_finding){CC_RULE_life_call_after_shutdown, request, .harmless = true,
                               .culprit = thread},
                  "%s was called after Shutdown had returned", cc_call_name(request));
}

static const cc_observer observers[] = {
    {CC_CHECK_ATTACHMENT, check_not_shut_down, CC_WHERE(cc_is_info_method)},
    {CC_CHECK_EFFECTS, note_shutdown, CC_ONLY(CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
