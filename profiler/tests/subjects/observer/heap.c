/* The app's latest exception: held by a handle across a collection, then found again in the heap.
 */
#include "tests/subjects/observer/observer.h"

enum {
    STRONG_HANDLE = 2
};

static ObjectHandleID handle;

typedef struct search {
    ObjectID wanted;
    unsigned found, unreadable;
} search;

static BOOL on_reference(ObjectID owner, const ObjectID *reference, void *context)
{
    uintptr_t size = 0;
    HRESULT result = CC_CALL(info, GetObjectSize2, *reference, &size);
    see("reference owner=%d size=%zu %#x", owner == *(ObjectID *)context, size, (unsigned)result);
    return true;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID object)
{
    (void)self;
    COR_PRF_GC_GENERATION_RANGE range;
    SEE(info, GetObjectGeneration, object, &range);
    SEE(info, EnumerateObjectReferences, object, on_reference, &object);
    if (handle != 0)
        SEE(info, DestroyHandle, handle);
    SEE(info, CreateHandle, object, STRONG_HANDLE, &handle);
    return S_OK;
}

static BOOL on_object(ObjectID object, void *context)
{
    search *state = context;
    ClassID class;
    state->found += object == state->wanted;
    state->unreadable += FAILED(CC_CALL(info, GetClassFromObject, object, &class));
    return true;
}

static void visit(void)
{
    search state = {0};
    if (SEE_BARE(info, SuspendRuntime) != S_OK)
        return;
    SEE(info, GetObjectIDFromHandle, handle, &state.wanted);
    SEE(info, EnumerateGCHeapObjects, on_object, &state);
    SEE_BARE(info, ResumeRuntime);
    see("heap found=%u readable=%d", state.found, state.unreadable == 0);
    SEE(info, DestroyHandle, handle);
    SEE_BARE(info, ForceGC);
}

static void define(ICorProfilerCallback11Vtbl *callbacks)
{
    callbacks->ExceptionThrown = exception_thrown;
}

const topic heap_topic = {"heap", COR_PRF_MONITOR_EXCEPTIONS, define, .visit = visit};
