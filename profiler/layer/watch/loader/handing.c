#include "layer/watch/loader/handing.h"

#include <errno.h>

#include "asm/constant_function.h"
#include "layer/core/proxy.h"
#include "layer/core/thread.h"
#include "layer/core/turn.h"
#include "layer/state/loader/askers.h"
#include "layer/watch/loader/thunks.h"
#include "os/imports.h"
#include "os/loader.h"
#include "os/stacks/libraries.h"
#include "os/unwinding.h"

typedef struct interface {
    const GUID *iid;
    unsigned slots;
    bool is_runtimes;
} interface;

// clang-format off
#define CALLBACK(version) \
    {&IID_ICorProfilerCallback##version, \
     sizeof(ICorProfilerCallback##version##Vtbl) / sizeof(uintptr_t), true}
#define OF_ENGINE(slots, ...) {&(const GUID){__VA_ARGS__}, slots, false}
static const interface interfaces[] = {
    CALLBACK(), CALLBACK(2), CALLBACK(3), CALLBACK(4), CALLBACK(5), CALLBACK(6), CALLBACK(7),
    CALLBACK(8), CALLBACK(9), CALLBACK(10), CALLBACK(11),
    /* The CLR Instrumentation Engine's IInstrumentationMethod, and those that add ExceptionEvents,
     * JitEvents, JitEvents2 and Attach to that name. */
    OF_ENGINE(16, 0x0d92a8d9, 0x6645, 0x4803, {0xb9, 0x4b, 0x06, 0xa1, 0xc4, 0xf4, 0xe6, 0x33}),
    OF_ENGINE(15, 0x8310b758, 0x6642, 0x46ad, {0x94, 0x23, 0xdd, 0xa5, 0xf9, 0xe2, 0x78, 0xae}),
    OF_ENGINE(5, 0x9b028f9e, 0xe2e0, 0x4a61, {0x86, 0x2b, 0xa4, 0xe1, 0x15, 0x86, 0x57, 0xd0}),
    OF_ENGINE(6, 0xdc5b373d, 0xc38d, 0x4299, {0x83, 0xd9, 0x12, 0x9b, 0x6a, 0xcc, 0xee, 0x2f}),
    OF_ENGINE(5, 0x3bd6c171, 0x4f3c, 0x45c3, {0x8c, 0xb9, 0xbc, 0x8c, 0x33, 0x7d, 0x16, 0x83}),
};
// clang-format on

enum {
    UNKNOWNS_SLOTS = sizeof(IUnknownVtbl) / sizeof(uintptr_t)
};

static uintptr_t *vtable_of(const void *object)
{
    return *(uintptr_t *const *)object;
}

static bool is_layers(uintptr_t address)
{
    return cc_owner_of_code(address) == CC_OWNER_LAYER;
}

/* A loader may catch what an inner library throws. */
void cc_frame_is_unwound(void)
{
    cc_turn *turn = cc_current_turn();
    if (turn)
        cc_turn_end(turn);
}

__attribute__((noinline)) static intptr_t forward_in(cc_turn *turn, const cc_thunk *thunk,
                                                     const cc_thunk_call *call)
{
    CC_WATCH_FOR_UNWINDING();
    intptr_t result = cc_thunk_forward(thunk, call);
    turn->callback->handed.was_used |= !thunk->is_empty && (HRESULT)result != E_NOTIMPL;
    cc_turn_end(turn);
    return result;
}

/* After its last callback the object may be gone. */
static void follow_new_vtable(const cc_turn *ended, IUnknown *object)
{
    cc_activity callback = ended->callback->activity;
    if (object && object == ended->inner->object && callback != CC_ON_Shutdown &&
        callback != CC_ON_ProfilerDetachSucceeded && vtable_of(object) != ended->inner->vtable)
        cc_follow_object(object, ended->inner->library);
}

static intptr_t take_turn(const cc_thunk *thunk, const cc_thunk_call *call)
{
    cc_turn turn = {thunk->inner, .function = thunk->function};
    if (cc_turn_begin(&turn)) {
        intptr_t result = forward_in(&turn, thunk, call);
        follow_new_vtable(&turn, (IUnknown *)call->arguments[0]);
        return result;
    }
    /* A callback may be waiting for this thread, and would seem to be slow in the loader. */
    if (!cc_current_thread || !cc_current_thread->innermost)
        thunk->inner->was_called_elsewhere = true;
    return cc_thunk_forward(thunk, call);
}

static void replace_in_proxy(const void *proxy, cc_activity method,
                             intptr_t (*behaviour)(const cc_thunk *, const cc_thunk_call *))
{
    uintptr_t *slot = vtable_of(proxy) + cc_methods[method].slot;
    if (!is_layers(*slot))
        cc_overwrite(slot,
                     cc_thunk_for((cc_thunk){behaviour, *slot, .library = cc_library_at(*slot)}));
}

/* The loader may merge this mask with others, and give the runtime only the result. */
static intptr_t ask_for(cc_call *request, const cc_thunk *thunk, const cc_thunk_call *call)
{
    cc_thread *thread = cc_this_thread();
    uintptr_t outer = thread->proxied_from;
    thread->proxied_from = outer ? outer : cc_inner_caller();
    request->site = thread->proxied_from;
    if (!outer)
        cc_note_mask_asked(request);
    intptr_t result = cc_thunk_forward(thunk, call);
    thread->proxied_from = outer;
    return result;
}

static intptr_t set_mask(const cc_thunk *thunk, const cc_thunk_call *call)
{
    cc_call request = {CC_API_Info_SetEventMask, .arguments = {(uint32_t)call->arguments[1]}};
    return ask_for(&request, thunk, call);
}

static intptr_t set_mask2(const cc_thunk *thunk, const cc_thunk_call *call)
{
    cc_call request = {CC_API_Info_SetEventMask2,
                       .arguments = {(uint32_t)call->arguments[1], (uint32_t)call->arguments[2]}};
    return ask_for(&request, thunk, call);
}

/* Only its answers show which version of ICorProfilerInfo a proxy has. */
static intptr_t query_proxy(const cc_thunk *thunk, const cc_thunk_call *call)
{
    static const GUID *const first_four[] = {&IID_ICorProfilerInfo, &IID_ICorProfilerInfo2,
                                             &IID_ICorProfilerInfo3, &IID_ICorProfilerInfo4};
    intptr_t result = cc_thunk_forward(thunk, call);
    const GUID *iid = (const GUID *)call->arguments[1];
    void **answer = (void **)call->arguments[2];
    if (FAILED((HRESULT)result) || !iid || !answer || !*answer)
        return result;
    bool is_info = false, has_mask2 = true;
    for (const cc_wrapped_iid *each = cc_wrapped_iids; each->iid; each++)
        is_info |= each->as == CC_WRAPPED_INFO && cc_guid_equal(iid, each->iid);
    for (size_t i = 0; i < CC_LENGTH(first_four); i++)
        has_mask2 &= !cc_guid_equal(iid, first_four[i]);
    if (is_info && !cc_guid_equal(iid, &IID_IUnknown)) {
        cc_note_proxy(*answer);
        replace_in_proxy(*answer, CC_API_Info_SetEventMask, set_mask);
        if (has_mask2)
            replace_in_proxy(*answer, CC_API_Info_SetEventMask2, set_mask2);
    }
    return result;
}

static intptr_t initialize(const cc_thunk *thunk, const cc_thunk_call *call)
{
    const void *info = (const void *)call->arguments[1];
    if (info &&
        cc_libraries[cc_known_library_at((uintptr_t)vtable_of(info))].owner != CC_OWNER_LAYER) {
        cc_note_proxy(info);
        replace_in_proxy(info, CC_API_IUnknown_QueryInterface, query_proxy);
    }
    intptr_t result = take_turn(thunk, call);
    thunk->inner->start =
        (cc_inner_start){CC_INNER_INITIALIZE, cc_stack_of(&thunk->function, 1), (HRESULT)result};
    /* It may have chosen other callbacks, now that it knows its settings. */
    if (SUCCEEDED((HRESULT)result) && call->arguments[0] == (uintptr_t)thunk->inner->object)
        cc_follow_object(thunk->inner->object, thunk->library);
    return result;
}

static uint32_t references_to(IUnknown *object)
{
    object->vtbl->AddRef(object);
    return object->vtbl->Release(object);
}

/* An object that has not counted a reference would be destroyed by its release. */
void *cc_peek_interface(IUnknown *object, const GUID *iid)
{
    void *answer = NULL;
    uint32_t held = object->vtbl->AddRef(object);
    if (FAILED(CC_CALL(object, QueryInterface, iid, &answer)))
        answer = NULL;
    if (answer && references_to(object) > held)
        CC_RELEASE((IUnknown *)answer);
    if (held > 1)
        CC_RELEASE(object);
    return answer;
}

static void follow(uintptr_t *vtable, const interface *as, cc_inner *inner)
{
    for (unsigned slot = UNKNOWNS_SLOTS; slot < as->slots; slot++) {
        uintptr_t function = cc_without_thunk(vtable[slot]);
        if (function == 0)
            continue;
        /* A careless QueryInterface claims versions that the vtable is too short for. */
        if (!cc_is_code(function))
            break;
        bool starts = as->is_runtimes && (slot == cc_methods[CC_ON_Initialize].slot ||
                                          slot == cc_methods[CC_ON_InitializeForAttach].slot);
        cc_overwrite(&vtable[slot],
                     cc_thunk_for((cc_thunk){starts ? initialize : take_turn, function, inner,
                                             inner->library, cc_is_constant_function(function)}));
        if (as->is_runtimes)
            inner->functions[slot] = function;
    }
}

void cc_follow_object(IUnknown *object, unsigned library)
{
    int saved_errno = errno;
    for (const interface *each = interfaces; each < interfaces + CC_LENGTH(interfaces); each++) {
        const void *found = cc_peek_interface(object, each->iid);
        cc_inner *inner = found ? cc_inner_for(library) : NULL;
        /* A profiler that claims every interface is no plug-in of the engine's. */
        if (inner && (each->is_runtimes || !inner->functions[UNKNOWNS_SLOTS]))
            follow(vtable_of(found), each, inner);
        if (inner) {
            inner->object = object;
            inner->vtable = vtable_of(object);
        }
    }
    errno = saved_errno;
}

void cc_leave_object(IUnknown *object)
{
    for (const interface *each = interfaces; each->is_runtimes; each++) {
        const void *found = cc_peek_interface(object, each->iid);
        for (unsigned slot = UNKNOWNS_SLOTS; found && slot < each->slots; slot++)
            cc_overwrite(vtable_of(found) + slot, cc_without_thunk(vtable_of(found)[slot]));
    }
}
