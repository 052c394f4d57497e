#include "trace/hook_events.h"

#include "trace/roles.h"

#define HOOKS(version)                                                                             \
    [CC_EVENT_FunctionEnter##version] = CC_WORD_ENTER,                                             \
    [CC_EVENT_FunctionLeave##version] = CC_WORD_LEAVE,                                             \
    [CC_EVENT_FunctionTailcall##version] = CC_WORD_TAILCALL

cc_word_tag cc_hook_of(cc_event_id event)
{
    static const cc_word_tag hooks[CC_EVENT_LIMIT] = {HOOKS(), HOOKS(2), HOOKS(3),
                                                      HOOKS(3WithInfo)};
    return hooks[event];
}

bool cc_is_hidden_event(const cc_trace *trace, const cc_event *event)
{
    return trace->roles & CC_ROLE_HIDDEN && cc_hook_of(event->id) != CC_WORD_RECORD &&
           cc_trace_name_of(trace, event->fields[0].value.symbol)->roles & CC_ROLE_HIDDEN;
}
