#include "reference/trace_settings.h"

#include <stdlib.h>

#include "reference/settings.h"
#include "trace/writer.h"

void cc_apply_trace_settings(void)
{
    if (cc_setting("CORCHECK_TIME") && !cc_trace_clock())
        cc_trace_keep_time(cc_clock_choose());
    const char *text = cc_setting("CORCHECK_MAX_SIZE");
    if (!text)
        return;
    char *end;
    uint64_t bytes = strtoull(text, &end, 10);
    if (*end == '\0' && *text >= '0' && *text <= '9')
        cc_trace_limit(bytes);
    else
        cc_refuse("CORCHECK_MAX_SIZE is not a number of bytes, and is ignored: %s", text);
}
