#include "log/process.h"

#include "base/unicode.h"
#include "log/events.h"
#include "log/scope.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "os/environment.h"
#include "os/thread.h"
#include "trace/writer.h"

bool cc_is_being_attached(void)
{
    return cc_variable("CORCHECK_ATTACH") && cc_thread_id() != cc_main_thread_id();
}

void cc_log_ready(COR_PRF_MONITOR mask)
{
    ICorProfilerInfo12 *info = cc_info();
    uint16_t major, minor, build;
    cc_buffer version = {0};
    if (info && SUCCEEDED(CC_CALL(info, GetRuntimeInformation, NULL, NULL, &major, &minor, &build,
                                  NULL, 0, NULL, NULL)))
        cc_buffer_printf(&version, "%u.%u.%u", major, minor, build);
    cc_log_ProfilerReady(cc_buffer_text(&version), mask);
    cc_buffer_free(&version);
}

void cc_thread_assigned(ThreadID thread, OSThreadID os_thread)
{
    if (os_thread == cc_thread_id())
        cc_trace_bind_thread(cc_symbol(CC_ID_THREAD, thread, CC_LIVE));
}

void cc_thread_named(ThreadID thread, const WCHAR *units, uint32_t length)
{
    cc_buffer name = {0};
    cc_append_utf16_as_utf8(&name, units, units ? length : 0);
    cc_trace_name(cc_symbol(CC_ID_THREAD, thread, CC_LIVE), cc_is_app_thread(cc_buffer_text(&name)),
                  &name);
    cc_buffer_free(&name);
}
