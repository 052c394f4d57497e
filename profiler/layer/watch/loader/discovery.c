/* Finds a loader's inner libraries. A loader gets each as the runtime would: it looks up
 * DllGetClassObject, calls that for a factory, and has the factory create the profiler. */
#include "layer/watch/loader/discovery.h"

#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/state/hooks.h"
#include "layer/watch/loader/handing.h"
#include "layer/watch/loader/thunks.h"
#include "os/imports.h"
#include "os/stacks/libraries.h"

enum {
    CREATE_INSTANCE = offsetof(IClassFactoryVtbl, CreateInstance) / sizeof(uintptr_t)
};

/* A library that never starts has no object to follow, but the user should hear of it. */
static void note_step(cc_inner_step step, const cc_thunk *thunk, HRESULT result)
{
    cc_inner *inner = FAILED(result) ? cc_inner_for(thunk->library) : cc_inner_of(thunk->library);
    if (inner)
        inner->start = (cc_inner_start){step, cc_stack_of(&thunk->function, 1), result};
}

static intptr_t create_instance(const cc_thunk *thunk, const cc_thunk_call *call)
{
    intptr_t result = cc_thunk_forward(thunk, call);
    IUnknown **made = (IUnknown **)call->arguments[3];
    note_step(CC_INNER_CREATE_INSTANCE, thunk, (HRESULT)result);
    if (SUCCEEDED((HRESULT)result) && made && *made)
        cc_follow_object(*made, thunk->library);
    return result;
}

static intptr_t get_class_object(const cc_thunk *thunk, const cc_thunk_call *call)
{
    intptr_t result = cc_thunk_forward(thunk, call);
    void **found = (void **)call->arguments[2];
    note_step(CC_INNER_GET_CLASS_OBJECT, thunk, (HRESULT)result);
    if (FAILED((HRESULT)result) || !found || !*found)
        return result;
    bool is_factory = cc_guid_equal((const GUID *)call->arguments[1], &IID_IClassFactory);
    void *factory = is_factory ? *found : cc_peek_interface(*found, &IID_IClassFactory);
    if (factory) {
        uintptr_t *slot = *(uintptr_t **)factory + CREATE_INSTANCE;
        cc_overwrite(slot,
                     cc_thunk_for((cc_thunk){create_instance, *slot, .library = thunk->library}));
    }
    return result;
}

uintptr_t cc_follow_entry_point(uintptr_t found)
{
    cc_libraries_refresh();
    unsigned number = cc_known_library_at(found);
    cc_library *library = &cc_libraries[number];
    if (number == cc_subject_library || library->owner == CC_OWNER_RUNTIME ||
        library->owner == CC_OWNER_LAYER)
        return found;
    library->owner = CC_OWNER_SUBJECT; /* even if it is installed among the system's */
    return cc_thunk_for((cc_thunk){get_class_object, found, .library = number});
}

static void library_opening(void)
{
    for (unsigned i = 0; i < cc_inner_count; i++)
        cc_inners[i].start = (cc_inner_start){0};
}

/* A loader that only chooses among libraries gives the runtime the chosen one's object. */
static void profiler_created(HRESULT result, const void *profiler)
{
    if (SUCCEEDED(result) && profiler && cc_inner_count > 0)
        cc_leave_object((IUnknown *)profiler);
}

static void charge_direct_hooks(cc_call *initialize)
{
    (void)initialize;
    for (CC_HOOK_KIND kind = CC_HOOK_ENTER; kind <= CC_HOOK_TAILCALL; kind++) {
        const cc_inner *inner = cc_inner_at(cc_subjects_direct_hook(kind));
        if (inner)
            cc_count_step_as_inners(CC_STEP_DIRECT_ENTER + kind, cc_libraries[inner->library].path);
    }
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, charge_direct_hooks, CC_ONLY(CC_ON_Initialize)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .library_opening = library_opening,
                 .profiler_created = profiler_created)
