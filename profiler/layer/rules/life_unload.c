/* The life rules about what is still running in the subject's library when it is unloaded. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/rules/life_detach.h"
#include "layer/state/handlers.h"
#include "os/libc.h"
#include "os/loader.h"
#include "os/tasks.h"
#include "os/thread.h"

/* Each load and unload sets these anew. */
static CC_LASTING cc_buffer earlier_threads; /* uint32_t: those that were there before the load */
static CC_LASTING struct {
    cc_code_range code;
    cc_buffer inside; /* uint32_t: the threads that were in the code */
    cc_finding_number threads, callback;
    size_t handler_count;
    cc_handler handlers[CC_MOST_HANDLERS_LISTED];
    cc_finding_number of_handlers[CC_MOST_HANDLERS_LISTED];
} unload;

static void note_earlier_threads(void)
{
    cc_buffer_free(&earlier_threads);
    earlier_threads = cc_list_threads();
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
static cc_buffer threads_inside(cc_code_range code, uintptr_t *site)
{
    cc_buffer inside = {0};
    cc_buffer threads = cc_list_threads();
    for (size_t i = 0; i < CC_COUNT(&threads, uint32_t); i++) {
        uint32_t thread = CC_ITEMS(&threads, uint32_t)[i];
        uintptr_t at;
        if (thread == cc_thread_id() || is_listed(&earlier_threads, thread) ||
            cc_is_runtimes_thread(thread) || !cc_thread_is_inside(thread, code, &at))
            continue;
        cc_buffer_append(&inside, &thread, sizeof thread);
        *site = at ? at - 1 : *site;
    }
    cc_buffer_free(&threads);
    return inside;
}

static void report_handlers(void)
{
    cc_checked(CC_RULE_life_handler_at_unload);
    unload.handler_count = cc_handlers_in(unload.code, unload.handlers);
    for (size_t i = 0; i < unload.handler_count; i++)
        unload.of_handlers[i] = cc_report_for_now(
            (cc_finding){CC_RULE_life_handler_at_unload, .site = unload.handlers[i].function},
            "the library was unloaded while its %s was still installed", unload.handlers[i].name);
}

static bool is_installed(uintptr_t handler)
{
    cc_handler found[CC_MOST_HANDLERS_LISTED];
    return cc_handlers_in((cc_code_range){handler, handler + 1}, found) > 0;
}

/* Reported beforehand, since such a thread may crash the moment that the code is gone. */
static void report_before_unload(void *library)
{
    if (!CC_LIBRARIES_UNLOAD)
        return;
    unload.code = cc_library_code(library);
    unload.threads = unload.callback = 0;
    unload.handler_count = 0;
    uintptr_t site = 0;
    unload.inside = threads_inside(unload.code, &site);
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return;
    /* A callback that is still running accounts for one thread. */
    uint64_t scope = CC_COUNT(&unload.inside, uint32_t) == 1 ? (uintptr_t)library : 0;
    cc_checked(CC_RULE_life_thread_at_unload);
    if (unload.inside.size > 0)
        unload.threads = cc_report_for_now(
            (cc_finding){CC_RULE_life_thread_at_unload, .site = site, .scope = scope},
            "the library was unloaded while %zu of its threads were still running",
            CC_COUNT(&unload.inside, uint32_t));
    cc_activity callback;
    cc_checked(CC_RULE_life_callback_at_unload);
    if (cc_find_running_callback(&callback, &site))
        unload.callback = cc_report_for_now(
            (cc_finding){CC_RULE_life_callback_at_unload, .site = site, .scope = scope},
            "the library was unloaded while %s was running", cc_activity_name(callback));
    report_handlers();
    cc_work_end(visit);
}

/* The library may have pinned itself, or tidied up in a destructor. */
static void withdraw_if_harmless(bool still_mapped)
{
    bool all_ended = true;
    for (size_t i = 0; i < CC_COUNT(&unload.inside, uint32_t) && all_ended && !still_mapped; i++)
        all_ended = cc_thread_has_ended(CC_ITEMS(&unload.inside, uint32_t)[i]);
    cc_buffer_free(&unload.inside);
    cc_activity callback;
    if (all_ended)
        cc_withdraw(unload.threads);
    if (still_mapped || !cc_find_callback_elsewhere(&callback))
        cc_withdraw(unload.callback);
    for (size_t i = 0; i < unload.handler_count; i++) {
        if (still_mapped || !is_installed(unload.handlers[i].function))
            cc_withdraw(unload.of_handlers[i]);
    }
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .library_opening = note_earlier_threads,
                 .library_closing = report_before_unload, .library_closed = withdraw_if_harmless)
