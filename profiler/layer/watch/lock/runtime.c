/* The lists are as measured on .NET 8, 9 and 10, by making each request from one thread while
 * another stood still in each callback. On .NET 11 each callback has the mode that it has on 10.
 * A ReJIT request suspends nothing on any of them. */
#include "layer/watch/lock/runtime.h"

#include "api/gc_callbacks.h"
#include "asm/checked_call.h"
#include "layer/core/part.h"
#include "layer/state/hooks.h"
#include "layer/state/version.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/graph.h"
#include "os/loader.h"
#include "os/suspension.h"

#define ON(name) CC_ON_##name,
#define SUSPENDING                                                                                 \
    CC_API_Info_SuspendRuntime, CC_API_Info_ForceGC, CC_API_Info_EnumerateGCHeapObjects
#define REJITTING                                                                                  \
    CC_API_Info_RequestReJIT, CC_API_Info_RequestReJITWithInliners, CC_API_Info_RequestRevert

enum {
    COOPERATIVE = 1,
    IN_SUSPENSION = 2,
    REJITS = 4,
    ONCE = 8
};

static const cc_activity cooperative[] = {
    CC_ON_AssemblyLoadStarted,
    CC_ON_AssemblyLoadFinished,
    CC_ON_ModuleLoadStarted,
    CC_ON_ThreadAssignedToOSThread,
    CC_ON_ObjectAllocated,
    CC_ON_ExceptionThrown,
    CC_ON_ExceptionUnwindFinallyEnter,
    CC_ON_ExceptionUnwindFinallyLeave,
    CC_ON_ExceptionCatcherEnter,
    CC_ON_ExceptionCatcherLeave,
    CC_ON_HandleCreated,
    CC_ON_HandleDestroyed,
    CC_ON_DynamicMethodUnloaded,
    CC_ON_ANY_STUB_HOOK,
};
/* The thread that suspends the runtime has the thread store's lock throughout these. */
static const cc_activity in_suspension[] = {CC_ON_RuntimeSuspendStarted,
                                            CC_ON_RuntimeSuspendFinished,
                                            CC_ON_RuntimeResumeStarted,
                                            CC_ON_GarbageCollectionStarted,
                                            CC_ON_GarbageCollectionFinished,
                                            CC_ON_FinalizeableObjectQueued,
                                            CC_ON_ObjectCallback,
                                            CC_HEAP_REPORTS(ON)};
static const cc_activity rejits[] = {REJITTING};
static const cc_activity once[] = {CC_ON_EITHER_INITIALIZE, CC_ON_Shutdown,
                                   CC_ON_ProfilerDetachSucceeded};

static CC_LASTING uint8_t traits[CC_METHOD_COUNT];
static const cc_holder *_Atomic suspender;
static CC_LASTING _Atomic cc_stack suspended_at;

/* The hook's frame and kind tell an enter from its leave, and its count one call from the next. */
static uint64_t hook_visit(const cc_thread *thread)
{
    const cc_checked_frame *frame = cc_checked_thread.frame;
    uint64_t calls = thread->counters->counters[CC_STEP_DIRECT_ENTER + frame->kind].calls;
    return (uintptr_t)frame + frame->kind + (calls << 47);
}

void cc_find_setting(cc_holder *own, cc_setting *setting)
{
    const cc_thread *thread = own->thread = cc_current_thread;
    unsigned none = own->life ? CC_ON_OWN_THREAD : CC_IN_NO_CALLBACK, place = none;
    cc_claim suspension = {0}, rejit = {0};
    setting->visit = 0;
    setting->is_once = false;
    for (const cc_call *call = thread ? thread->innermost : NULL; call; call = call->outer) {
        unsigned has = traits[call->activity];
        uint16_t activity = (uint16_t)call->activity;
        if (has & REJITS && place != none)
            rejit = (cc_claim){CC_REJIT_LOCK, .place = activity};
        if (cc_method_of(call)->is_api)
            continue;
        place = place == none ? activity : place;
        setting->visit = call->started;
        setting->is_once = has & ONCE;
        /* A request may cause such a callback in any mode. */
        if (has & COOPERATIVE && !call->outer && !suspension.id)
            suspension = (cc_claim){CC_SUSPENSION_LOCK, .place = activity, .mode = CC_SHARED};
        if (has & IN_SUSPENSION && !suspension.id)
            suspension = (cc_claim){CC_SUSPENSION_LOCK, .place = activity};
    }
    if (thread && cc_checked_thread.frame && place == none) {
        place = CC_IN_DIRECT_HOOK;
        setting->visit = hook_visit(thread);
        suspension = (cc_claim){CC_SUSPENSION_LOCK, .place = CC_IN_DIRECT_HOOK, .mode = CC_SHARED};
    }
    if (thread && suspender == own)
        suspension =
            (cc_claim){CC_SUSPENSION_LOCK, 0, suspended_at, .place = CC_API_Info_SuspendRuntime};
    bool has_loader_lock = cc_holds_loader_lock();
    setting->place = (uint16_t)(has_loader_lock && place == none ? CC_IN_DLL_MAIN : place);
    setting->count = 0;
    if (suspension.id)
        setting->held[setting->count++] = suspension;
    if (rejit.id)
        setting->held[setting->count++] = rejit;
    if (has_loader_lock)
        setting->held[setting->count++] = (cc_claim){CC_LOADER_LOCK, .place = setting->place};
    if (cc_has_stopped_native_code())
        setting->held[setting->count++] =
            (cc_claim){CC_STOP_LOCK, 0, own->stopping, .place = setting->place};
    else if (place == CC_ON_RuntimeThreadSuspended && cc_has_stopped_others())
        setting->held[setting->count++] =
            (cc_claim){CC_STOP_LOCK, .place = setting->place, .mode = CC_SHARED};
}

static void begin_request(cc_call *request)
{
    cc_holder *own = request->chained && cc_is_watched(CC_WATCH_LOCK) ? cc_holder_begin() : NULL;
    if (!own)
        return;
    cc_wait wait = {.number = ++own->waits};
    wait.claim.id = traits[request->activity] & REJITS ? CC_REJIT_LOCK : CC_SUSPENSION_LOCK;
    wait.claim.place = (uint16_t)request->activity;
    wait.claim.stack = cc_stack_here();
    cc_find_setting(own, &wait.setting);
    /* The runtime refuses ForceGC on its own threads, and a suspension inside another. */
    bool is_refused = request->activity == CC_API_Info_ForceGC && !own->life;
    for (size_t i = 0; i < wait.setting.count; i++) {
        const cc_claim *held = &wait.setting.held[i];
        is_refused |= held->id == wait.claim.id && held->mode == CC_EXCLUSIVE;
    }
    if (!is_refused && !own->request_call) {
        cc_checked(CC_RULE_lock_runtime_wait);
        wait.setting.count = 0;
        cc_note_order(own, &wait.setting, &wait.claim);
        own->request = wait;
        own->request_call = request;
    }
    cc_holder_end(own);
}

static void end_request(cc_call *request)
{
    cc_holder *own = cc_own_holder;
    if (!own || own->request_call != request)
        return;
    if (request->activity == CC_API_Info_SuspendRuntime && SUCCEEDED(cc_result_of(request))) {
        suspended_at = own->request.claim.stack;
        suspender = own;
    }
    own->request.claim.id = 0;
    own->request_call = NULL;
}

static void forget(void)
{
    suspender = NULL;
}

static void end_suspension(cc_call *request)
{
    (void)request;
    forget();
}

static void note_version(cc_call *initialize)
{
    (void)initialize;
    unsigned major = cc_runtime_major();
    traits[CC_ON_ExceptionUnwindFunctionEnter] = major >= 10 ? COOPERATIVE : 0;
    traits[CC_ON_ExceptionUnwindFunctionLeave] = major != 9 ? COOPERATIVE : 0;
}

static void give(const cc_activity *activities, size_t count, uint8_t trait)
{
    for (size_t i = 0; i < count; i++)
        traits[activities[i]] = trait;
}

static void start(void)
{
    give(cooperative, CC_LENGTH(cooperative), COOPERATIVE);
    give(in_suspension, CC_LENGTH(in_suspension), IN_SUSPENSION);
    give(rejits, CC_LENGTH(rejits), REJITS);
    give(once, CC_LENGTH(once), ONCE);
}

static const cc_observer observers[] = {
    {CC_ANSWER, begin_request, CC_ONLY(SUSPENDING, REJITTING)},
    {CC_NOTE_RESULT, end_request, CC_ONLY(SUSPENDING, REJITTING)},
    {CC_FORWARD, end_suspension, CC_ONLY(CC_API_Info_ResumeRuntime)},
    {CC_SUBJECT_RETURNED, note_version, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers, .start = start)
