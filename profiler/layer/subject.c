#include "layer/subject.h"

#include "layer/core/attachment.h"
#include "layer/core/dispatch.h"
#include "layer/core/part.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "log/process.h"
#include "os/environment.h"
#include "os/loader.h"
#include "trace/writer.h"

static void *subject;

static bool start_layer(void)
{
    static bool started;
    if (started)
        return true;
    const char *trace = cc_variable("CORCHECK_LAYER_TRACE");
    if ((trace && !cc_trace_open(trace)) || !cc_layer_settings_read() || !cc_dispatch_start())
        return false;
    if (cc_is_being_attached())
        cc_trace_await_main_thread();
    cc_threads_start();
    CC_TELL_PARTS(start, );
    /* Before the subject's constructors run: profilers find their other files by this. */
    cc_redirect_profiler_path(cc_variable("CORCHECK_LAYER"), cc_layer_settings.subject);
    started = true;
    return true;
}

void *cc_open_subject(void)
{
    if (!start_layer())
        return NULL;
    const char *problem;
    CC_TELL_PARTS(library_opening, );
    cc_step_begin(CC_STEP_OPEN);
    subject = cc_library_open(cc_layer_settings.subject, &problem);
    cc_step_end(CC_STEP_OPEN);
    CC_TELL_PARTS(library_opened, problem);
    return subject;
}

void *cc_subject_handle(void)
{
    return subject;
}

void cc_close_subject(void)
{
    CC_TELL_PARTS(library_closing, subject);
    cc_step_begin(CC_STEP_CLOSE);
    cc_library_close(subject);
    cc_step_end(CC_STEP_CLOSE);
    subject = NULL;
    bool still_mapped = cc_library_is_loaded(cc_layer_settings.subject);
    CC_TELL_PARTS(library_closed, still_mapped);
    cc_attachment_ended(still_mapped);
}
