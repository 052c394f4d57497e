#include "layer/watch/lock/windows/loader.h"

#include <errno.h>
#include <string.h>

#include "base/unicode.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/windows/stops.h"
#include "layer/watch/lock/windows/watchdog.h"
#include "os/stacks/libraries.h"
#include "os/suspension.h"
#include "os/thread_end.h"
#include "os/windows/threading/threads.h"

enum {
    SEARCH_SYSTEM_FOLDER = 0x800,
    AS_DATA = 0x1 | 0x2 | 0x20 | 0x40, /* the flags with which no DllMain runs */
    MOST_PROBED = 32,
    DEEPEST_LOOK = 128,
};

static const char loads_more[] = "its DllMain may run before those of the DLLs that it needs";

/* One of the subject's calls of the loader. */
typedef struct loader_call {
    cc_attempt made; /* its `own` is null if the thread does not wait */
    cc_wait outer_wait;
    const cc_call *callback;
    const struct loader_call *outer;
} loader_call;

static CC_LASTING CC_THREAD_LOCAL const loader_call *innermost;
/* The libraries in which the C runtime looks for newer functions, under its own locks. */
static CC_LASTING void *_Atomic probed[MOST_PROBED];

void cc_claim_loader_lock(cc_attempt *made)
{
    made->claim =
        (cc_claim){CC_LOADER_LOCK, .stack = cc_stack_here(), .place = made->setting.place};
}

void cc_leave_out_load(cc_setting *setting)
{
    const cc_claim *loader = cc_claim_in(setting, CC_LOADER_LOCK);
    if (!loader || !(innermost || (cc_current_thread && cc_counter_for(CC_STEP_OPEN)->active)))
        return;
    size_t place = (size_t)(loader - setting->held);
    memmove(&setting->held[place], loader + 1, (--setting->count - place) * sizeof *loader);
}

/* The runtime makes some callbacks under the loader lock itself, as a thread ends. */
static bool is_in_dll_main(void)
{
    if (!cc_holds_loader_lock() || cc_were_threads_killed())
        return false;
    const cc_call *callback = cc_current_callback();
    return !callback || (innermost && innermost->callback == callback);
}

void cc_report_under_loader_lock(bool can_hang, const char *deed, const char *harm)
{
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return;
    cc_report((cc_finding){CC_RULE_lock_loader, .stack = cc_stack_here(), .unwind = true,
                           .harmless = !can_hang, .of_no_callback = is_in_dll_main()},
              "a thread %s while it holds the loader lock, as in DllMain; %s", deed, harm);
    cc_work_end(visit);
}

static bool is_probed(const void *library)
{
    for (size_t i = 0; i < MOST_PROBED && probed[i]; i++) {
        if (probed[i] == library)
            return true;
    }
    return false;
}

static void note_probed(void *library)
{
    for (size_t i = 0; i < MOST_PROBED; i++) {
        void *found = NULL;
        if (atomic_compare_exchange_strong(&probed[i], &found, library) || found == library)
            return;
    }
}

static void begin_call(loader_call *call, const char *deed, bool counts_for_order)
{
    *call = (loader_call){.callback = cc_current_callback(), .outer = innermost};
    innermost = call;
    if (cc_holds_loader_lock())
        return;
    if (cc_has_stopped_native_code()) {
        cc_report_stoppers_need(CC_NEEDS_LOADER, deed);
        return;
    }
    if (!cc_attempt_begin(&call->made, NULL))
        return;
    cc_claim_loader_lock(&call->made);
    if (counts_for_order)
        cc_note_order(call->made.own, &call->made.setting, &call->made.claim);
    call->outer_wait = cc_begin_wait(&call->made, false, false);
}

static void end_call(const loader_call *call)
{
    innermost = call->outer;
    if (!call->made.own)
        return;
    cc_end_watched_wait(&call->made, &call->outer_wait);
    cc_holder_end(call->made.own);
}

/* Microsoft's C runtime asks for a system library in this way, as it starts and later. */
static bool is_probe(const char *path, uint32_t flags)
{
    return flags == SEARCH_SYSTEM_FOLDER && !strpbrk(path, ".\\/");
}

/* Returns whether it is a probe. */
static bool begin_load(loader_call *call, const char *path, uint32_t flags)
{
    int saved_errno = errno;
    bool probes = path && is_probe(path, flags);
    if (path && !probes && !(flags & AS_DATA) && cc_holds_loader_lock() &&
        !cc_library_is_loaded(path))
        cc_report_under_loader_lock(false, "loads a library", loads_more);
    errno = saved_errno;
    begin_call(call, "calls LoadLibrary", !probes && !(flags & AS_DATA));
    return probes;
}

static bool begin_wide_load(loader_call *call, const uint16_t *path, uint32_t flags)
{
    cc_buffer text = {0};
    cc_append_utf16_as_utf8(&text, path, path ? cc_utf16_length(path, SIZE_MAX) : 0);
    bool probes = begin_load(call, text.data, flags);
    cc_buffer_free(&text);
    return probes;
}

#define WATCH_LOAD(name, begin, flags, parameters, arguments)                                      \
    static CC_LASTING cc_libc_##name *next_##name;                                                 \
    static void *watch_##name parameters                                                           \
    {                                                                                              \
        loader_call call;                                                                          \
        bool probes = begin(&call, path, flags);                                                   \
        void *library = next_##name arguments;                                                     \
        end_call(&call);                                                                           \
        if (probes && library)                                                                     \
            note_probed(library);                                                                  \
        return library;                                                                            \
    }
WATCH_LOAD(LoadLibraryA, begin_load, 0, (const char *path), (path))
WATCH_LOAD(LoadLibraryW, begin_wide_load, 0, (const uint16_t *path), (path))
WATCH_LOAD(LoadLibraryExA, begin_load, flags, (const char *path, void *file, uint32_t flags),
           (path, file, flags))
WATCH_LOAD(LoadLibraryExW, begin_wide_load, flags,
           (const uint16_t *path, void *file, uint32_t flags), (path, file, flags))

#define WATCH_USE(name, type, parameters, arguments)                                               \
    static CC_LASTING cc_libc_##name *next_##name;                                                 \
    static type watch_##name parameters                                                            \
    {                                                                                              \
        loader_call call;                                                                          \
        begin_call(&call, "calls " #name, !is_probed(library));                                    \
        type result = next_##name arguments;                                                       \
        end_call(&call);                                                                           \
        return result;                                                                             \
    }
WATCH_USE(GetProcAddress, uintptr_t, (void *library, const char *name), (library, name))
WATCH_USE(FreeLibrary, int, (void *library), (library))

#define RISKY(X)                                                                                   \
    X(CoInitialize, int32_t, (void *reserved), (reserved))                                         \
    X(CoInitializeEx, int32_t, (void *reserved, uint32_t model), (reserved, model))                \
    X(CoCreateInstance, int32_t, CC_WORDS_5, CC_PASS_5)                                            \
    X(CreateProcessA, int, CC_WORDS_10, CC_PASS_10)                                                \
    X(CreateProcessW, int, CC_WORDS_10, CC_PASS_10)
#define WATCH_RISKY(name, type, parameters, arguments)                                             \
    static CC_LASTING cc_libc_##name *next_##name;                                                 \
    static type watch_##name parameters                                                            \
    {                                                                                              \
        if (cc_holds_loader_lock())                                                                \
            cc_report_under_loader_lock(false, "calls " #name,                                     \
                                        "that call may load libraries, and wait for threads");     \
        return next_##name arguments;                                                              \
    }
RISKY(WATCH_RISKY)

/* These only read a variable. */
static bool may_wait(cc_activity activity)
{
    return cc_methods[activity].is_api && !cc_is_reference_method(activity) &&
           activity != CC_API_Info_GetCurrentThreadID &&
           activity != CC_API_Info_GetRuntimeInformation && activity != CC_API_Info_GetEventMask &&
           activity != CC_API_Info_GetEventMask2;
}

static const char runtime_may_hang[] =
    "the runtime may wait for a thread that is starting, ending or loading a library";

static void check_request(cc_call *request)
{
    if (is_in_dll_main() && cc_is_watched(CC_WATCH_LOCK))
        cc_report((cc_finding){CC_RULE_lock_loader, request, .of_no_callback = true},
                  "%s was called under the loader lock, as in DllMain; %s", cc_call_name(request),
                  runtime_may_hang);
}

/* Managed code is known by the callbacks that it causes. The DllMain that runs it may be
 * another's. */
static void check_callback(cc_call *callback)
{
    (void)callback;
    const cc_call *outer = cc_this_thread()->innermost;
    if (!cc_holds_loader_lock() || cc_were_threads_killed() || !cc_is_watched(CC_WATCH_LOCK) ||
        (outer && cc_method_of(outer)->is_api))
        return;
    uintptr_t addresses[DEEPEST_LOOK];
    size_t count = cc_whole_backtrace(addresses, DEEPEST_LOOK), first = 0, end;
    while (first < count && !cc_is_subjects(addresses[first]))
        first++;
    for (end = first; end < count && cc_is_subjects(addresses[end]); end++)
        addresses[end]--;
    if (end > first)
        cc_report((cc_finding){CC_RULE_lock_loader, .of_no_callback = true,
                               .stack = cc_stack_of(addresses + first, end - first)},
                  "managed code was called under the loader lock, as in DllMain; %s",
                  runtime_may_hang);
}

static void count_check(const char *problem)
{
    if (!problem && cc_is_watched(CC_WATCH_LOCK))
        cc_checked(CC_RULE_lock_loader);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
#define INTERCEPT(name, ...) CC_INTERCEPT(name, CC_SUBJECT_CHECK, watch_##name, &next_##name);
    INTERCEPT(LoadLibraryA, )
    INTERCEPT(LoadLibraryW, )
    INTERCEPT(LoadLibraryExA, )
    INTERCEPT(LoadLibraryExW, )
    INTERCEPT(GetProcAddress, )
    INTERCEPT(FreeLibrary, )
    RISKY(INTERCEPT)
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_request, CC_WHERE(may_wait)},
    {CC_CHECK_CALLBACK, check_callback,
     CC_ONLY(CC_ON_ThreadCreated, CC_ON_UnmanagedToManagedTransition, CC_ON_JITCompilationStarted,
             CC_ON_JITCachedFunctionSearchStarted, CC_ON_DynamicMethodJITCompilationStarted,
             CC_ON_ClassLoadStarted, CC_ON_ModuleLoadStarted, CC_ON_ObjectAllocated,
             CC_ON_ExceptionThrown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .start = start,
                 .library_opened = count_check)
