#include "layer/rules/life_unload.h"

#include "asm/checked_call.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "layer/rules/life_detach.h"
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

/* The threads that are not the runtime's and are inside `code`, and where one of them is. */
static cc_buffer threads_inside(cc_code_range code, const cc_buffer *earlier, uintptr_t *site)
{
    cc_buffer inside = {0};
    cc_buffer threads = cc_list_threads();
    for (size_t i = 0; i < CC_COUNT(&threads, uint32_t); i++) {
        uint32_t thread = CC_ITEMS(&threads, uint32_t)[i];
        uintptr_t at;
        if (thread == cc_thread_id() || is_listed(earlier, thread) ||
            cc_is_runtimes_thread(thread) || !cc_thread_is_inside(thread, code, &at))
            continue;
        cc_buffer_append(&inside, &thread, sizeof thread);
        *site = at ? at - 1 : *site;
    }
    cc_buffer_free(&threads);
    return inside;
}

/* Reported beforehand, since such a thread may crash the moment that the code is gone. */
cc_unload_check cc_unload_begin(void *library, const cc_buffer *earlier)
{
    cc_unload_check check = {.code = cc_library_code(library)};
    uintptr_t site = 0;
    check.inside = threads_inside(check.code, earlier, &site);
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return check;
    cc_checked(CC_RULE_life_thread_at_unload);
    if (check.inside.size > 0)
        check.threads =
            cc_report_for_now((cc_finding){CC_RULE_life_thread_at_unload, .site = site},
                              "the library was unloaded with %zu of its threads running",
                              CC_COUNT(&check.inside, uint32_t));
    cc_activity callback;
    cc_checked(CC_RULE_life_callback_at_unload);
    if (cc_find_running_callback(&callback, &site))
        check.callback = cc_report_for_now(
            (cc_finding){CC_RULE_life_callback_at_unload, .site = site},
            "the library was unloaded while %s was running", cc_activity_name(callback));
    int signal_number = cc_signal_handled_in(check.code, &site);
    cc_checked(CC_RULE_life_handler_at_unload);
    if (signal_number != 0)
        check.handler = cc_report_for_now(
            (cc_finding){CC_RULE_life_handler_at_unload, .site = site},
            "the library was unloaded with its handler for signal %d in place", signal_number);
    cc_work_end(visit);
    return check;
}

/* The library may have pinned itself, or tidied up in a destructor. */
void cc_unload_end(cc_unload_check *check, bool still_mapped)
{
    bool all_ended = true;
    for (size_t i = 0; i < CC_COUNT(&check->inside, uint32_t) && all_ended && !still_mapped; i++)
        all_ended = cc_thread_has_ended(CC_ITEMS(&check->inside, uint32_t)[i]);
    cc_buffer_free(&check->inside);
    cc_activity callback;
    uintptr_t handler;
    if (all_ended)
        cc_withdraw(check->threads);
    if (still_mapped || !cc_find_callback_elsewhere(&callback))
        cc_withdraw(check->callback);
    if (still_mapped || cc_signal_handled_in(check->code, &handler) == 0)
        cc_withdraw(check->handler);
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
