#include "layer/state/moment.h"

#include "layer/core/part.h"
#include "os/thread.h"
#include "trace/writer.h"

cc_moment cc_moment_of(const cc_call *call)
{
    static CC_LASTING _Atomic uint64_t start;
    uint64_t now = cc_nanoseconds();
    if (start == 0)
        start = now;
    return (cc_moment){(uint32_t)((now > start ? now - start : 0) / 1000000), cc_trace_thread(),
                       call->activity};
}

void cc_append_moment(cc_buffer *history, const char *what, cc_moment moment)
{
    cc_buffer_printf(history, "%s%s %s %s, on t%u, at %u ms", history->size ? "\n" : "", what,
                     cc_methods[moment.activity].is_api ? "by" : "in",
                     cc_activity_name(moment.activity), moment.thread, moment.milliseconds);
}
