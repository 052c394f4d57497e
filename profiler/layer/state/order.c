/* TSan is kept from seeing the locks of the runtime and the layer, and cannot see the runtime's
 * atomics. So it knows only the orders that are declared here, which are those that a profiler may
 * rely on. What a thread did before it releases a channel comes before all that follows a later
 * acquire of that channel. */
#include "layer/state/order.h"

#include <stdatomic.h>

#include "layer/core/part.h"
#include "log/visit.h"
#include "os/thread.h"

CC_EXPORT __attribute__((weak)) void cc_acquire(void *channel) __asm__("__tsan_acquire");
CC_EXPORT __attribute__((weak)) void cc_release(void *channel) __asm__("__tsan_release");

typedef uint64_t channel;

enum {
    ID_CHANNEL_BITS = 16
};

static CC_LASTING channel published; /* every callback acquires it */
static CC_LASTING channel finished;  /* every callback releases it */
static CC_LASTING channel compiled;  /* a method's hooks come after its compilation */
/* An ID is used after its birth. Two that share a channel can only hide a race. */
static CC_LASTING channel of_ids[1 << ID_CHANNEL_BITS];

typedef enum role {
    BEGINS_IDS = 1 << 0,
    COMPILES = 1 << 1,
    IS_HOOK = 1 << 2,
    FOLLOWS_ALL = 1 << 3,
    PRECEDES_ALL = 1 << 4,
    STOPS_THE_WORLD = FOLLOWS_ALL | PRECEDES_ALL,
} role;

/* By a part of the name, so that a row covers each version of a method. */
static const struct {
    const char *name;
    role roles;
} rows[] = {
    {"Initialize", PRECEDES_ALL},
    {"Load", BEGINS_IDS},
    {"Creat", BEGINS_IDS},
    {"ModuleAttachedToAssembly", BEGINS_IDS},
    {"ThreadAssignedToOSThread", BEGINS_IDS},
    {"ThreadNameChanged", BEGINS_IDS},
    {"GetReJITParameters", BEGINS_IDS},
    {"Compilation", BEGINS_IDS | COMPILES},
    {"CachedFunctionSearch", BEGINS_IDS | COMPILES},
    {"FunctionIDMapper", COMPILES},
    {"FunctionHook", IS_HOOK},
    {"FunctionEnter", IS_HOOK},
    {"FunctionLeave", IS_HOOK},
    {"FunctionTailcall", IS_HOOK},
    {"Unload", FOLLOWS_ALL},
    {"Shutdown", FOLLOWS_ALL},
    {"ProfilerDetachSucceeded", FOLLOWS_ALL},
    {"RuntimeSuspend", STOPS_THE_WORLD},
    {"RuntimeResume", STOPS_THE_WORLD},
    {"GarbageCollection", STOPS_THE_WORLD},
    {"ObjectsAllocatedByClass", STOPS_THE_WORLD},
    {"RootReferences", STOPS_THE_WORLD},
    {"ObjectReferences", STOPS_THE_WORLD},
    {"ConditionalWeakTableElementReferences", STOPS_THE_WORLD},

    /* Requests. Some cause callbacks on other threads, and some wait for those threads. */
    {"::SetEventMask", PRECEDES_ALL},
    {"::RequestRe", PRECEDES_ALL},
    {"::RequestProfilerDetach", PRECEDES_ALL},
    {"::EventPipeStartSession", PRECEDES_ALL},
    {"::EventPipeAddProviderToSession", PRECEDES_ALL},
    {"::EventPipeStopSession", FOLLOWS_ALL},
    {"::SuspendRuntime", FOLLOWS_ALL},
    {"::ResumeRuntime", PRECEDES_ALL},
    {"::ForceGC", STOPS_THE_WORLD},
};

static CC_LASTING unsigned roles[CC_METHOD_COUNT];
static CC_LASTING atomic_uint modules_loaded;

bool cc_has_thread_sanitizer(void)
{
    return cc_acquire && cc_release;
}

static void assign_roles(void)
{
    for (cc_activity each = 0; each < CC_METHOD_COUNT && cc_has_thread_sanitizer(); each++) {
        for (size_t i = 0; i < CC_LENGTH(rows); i++) {
            bool is_request = rows[i].name[0] == ':';
            if (is_request == cc_methods[each].is_api &&
                strstr(cc_methods[each].name, rows[i].name))
                roles[each] |= rows[i].roles;
        }
    }
}

static channel *channel_of(uintptr_t id)
{
    return &of_ids[id * 0x9e3779b97f4a7c15 >> (64 - ID_CHANNEL_BITS)];
}

/* A callback's inputs, or a request's outputs, but for arrays. */
static void for_each_id(const cc_call *call, void (*act)(void *))
{
    const cc_method *method = cc_method_of(call);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *each = &method->parameters[i];
        if (cc_is_followed(each->meaning) && each->is_output == method->is_api &&
            each->length < 0 && cc_value_count(call, i) > 0 && cc_value_at(call, i, 0) != 0)
            act(channel_of(cc_value_at(call, i, 0)));
    }
}

/* ThreadDestroyed may come on another thread, after all that this one did. */
static void note_finished(void)
{
    ICorProfilerInfo12 *info = cc_info();
    ThreadID thread;
    cc_release(&finished);
    if (info && SUCCEEDED(CC_CALL(info, GetCurrentThreadID, &thread)))
        cc_release(channel_of(thread));
}

static void before_callback(cc_call *callback)
{
    cc_acquire(&published);
    if (callback->withheld)
        return;
    for_each_id(callback, cc_acquire);
    if (roles[callback->activity] & IS_HOOK)
        cc_acquire(&compiled);
    if (roles[callback->activity] & FOLLOWS_ALL)
        cc_acquire(&finished);
}

static void after_callback(cc_call *callback)
{
    unsigned own = callback->withheld ? 0 : roles[callback->activity];
    note_finished();
    if (own & BEGINS_IDS)
        for_each_id(callback, cc_release);
    if (own & COMPILES)
        cc_release(&compiled);
    /* No managed code runs until the core library, the first module, has loaded. */
    if (own & PRECEDES_ALL || (own && modules_loaded <= 1))
        cc_release(&published);
    if (callback->activity == CC_ON_ModuleLoadStarted && modules_loaded < 2)
        modules_loaded++;
}

static void before_request(cc_call *request)
{
    if (roles[request->activity] & PRECEDES_ALL)
        cc_release(&published);
}

static void after_request(cc_call *request)
{
    if (FAILED(cc_result_of(request)))
        return;
    for_each_id(request, cc_acquire);
    if (roles[request->activity] & FOLLOWS_ALL)
        cc_acquire(&finished);
}

void cc_order_before_direct_hook(void)
{
    if (!cc_has_thread_sanitizer())
        return;
    cc_acquire(&published);
    cc_acquire(&compiled);
}

void cc_order_after_direct_hook(void)
{
    if (cc_has_thread_sanitizer())
        note_finished();
}

/* A library's destructors come after its callbacks. */
static void before_close(void *library)
{
    (void)library;
    if (cc_has_thread_sanitizer())
        cc_acquire(&finished);
}

static bool is_sanitized(cc_activity activity)
{
    (void)activity;
    return cc_has_thread_sanitizer();
}

static const cc_observer observers[] = {
    {CC_CHECK_CALLBACK, before_callback, CC_WHERE(is_sanitized)},
    {CC_CHECK_EFFECTS, after_callback, CC_WHERE(is_sanitized)},
    {CC_FORWARD, before_request, CC_WHERE(is_sanitized)},
    {CC_CHECK_RESULT, after_request, CC_WHERE(is_sanitized)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .start = assign_roles,
                 .library_closing = before_close)
