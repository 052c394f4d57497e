#include "layer/rules/life.h"

#include "asm/checked_call.h"
#include "layer/settings.h"
#include "layer/thread.h"
#include "layer/wrapper.h"
#include "os/tasks.h"
#include "os/thread.h"

static atomic_bool shut_down;

void cc_note_shutdown(void)
{
    cc_checked(CC_RULE_life_call_after_shutdown);
    cc_checked(CC_RULE_life_late_callback);
    shut_down = true;
}

void cc_check_not_shut_down(cc_call *request)
{
    if (!shut_down || !cc_is_info_call(request))
        return;
    /* Managed code that runs on can reach the subject through a hook or a probe as well. */
    if (cc_current_callback() || cc_checked_thread.frame)
        cc_report((cc_finding){CC_RULE_life_late_callback, .call = request},
                  "%s was called from a callback after Shutdown had returned",
                  cc_call_name(request));
    else
        cc_report((cc_finding){CC_RULE_life_call_after_shutdown, .call = request},
                  "%s was called after Shutdown had returned", cc_call_name(request));
}

static bool is_listed(const cc_buffer *threads, uint32_t thread)
{
    for (size_t i = 0; i < CC_COUNT(threads, uint32_t); i++) {
        if (CC_ITEMS(threads, uint32_t)[i] == thread)
            return true;
    }
    return false;
}

/* How many threads that are not the runtime's are inside `code`, and where one of them is. */
static unsigned count_threads_inside(cc_code_range code, const cc_buffer *earlier, uintptr_t *site)
{
    unsigned count = 0;
    cc_buffer threads = cc_list_threads();
    for (size_t i = 0; i < CC_COUNT(&threads, uint32_t); i++) {
        uint32_t thread = CC_ITEMS(&threads, uint32_t)[i];
        uintptr_t at;
        if (thread == cc_thread_id() || is_listed(earlier, thread) ||
            cc_is_runtimes_thread(thread) || !cc_thread_is_inside(thread, code, &at))
            continue;
        count++;
        *site = at ? at - 1 : *site;
    }
    cc_buffer_free(&threads);
    return count;
}

/* Reported beforehand, since such a thread may crash the moment that the code is gone. */
cc_unload_check cc_unload_begin(void *library, const cc_buffer *earlier)
{
    cc_unload_check check = {cc_library_code(library), 0};
    uintptr_t site = 0;
    unsigned count = count_threads_inside(check.code, earlier, &site);
    cc_visit visit;
    cc_checked(CC_RULE_life_thread_at_unload);
    if (count > 0 && cc_work_begin(&visit)) {
        check.finding =
            cc_report_for_now((cc_finding){CC_RULE_life_thread_at_unload, .site = site},
                              "the library was unloaded with %u of its threads running", count);
        cc_work_end(visit);
    }
    return check;
}

/* The library may have pinned itself, or joined its threads in a destructor. */
void cc_unload_end(cc_unload_check check, const cc_buffer *earlier)
{
    uintptr_t site = 0;
    if (check.finding != 0 && (cc_library_is_loaded(cc_layer_settings.subject) ||
                               count_threads_inside(check.code, earlier, &site) == 0))
        cc_withdraw(check.finding);
}

void cc_report_escaping_exception(void)
{
    const cc_call *call = cc_this_thread()->innermost;
    cc_visit visit;
    /* One that comes out of an API call is the runtime's own. */
    if ((call && cc_method_of(call)->is_api) || !cc_work_begin(&visit))
        return;
    cc_report((cc_finding){CC_RULE_life_exception_escaped, call, .unwind = true},
              "a C++ exception was thrown out of %s", call ? cc_call_name(call) : "the profiler");
    cc_work_end(visit);
}
