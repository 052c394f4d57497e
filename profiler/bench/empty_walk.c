/* A profiler that lets the collector walk the heap and does nothing with it, for the benchmark of
 * the heap map. */
#include "reference/callbacks.h"
#include "reference/com.h"

static HRESULT on_object(ICorProfilerCallback11 *self, ObjectID object, ClassID class,
                         uint32_t count, const ObjectID *references)
{
    (void)self, (void)object, (void)class, (void)count, (void)references;
    return S_OK;
}

/* A failure spares the runtime the older form of each batch. */
static HRESULT on_moved(ICorProfilerCallback11 *self, uint32_t count, const ObjectID *from,
                        const ObjectID *to, const uintptr_t *lengths)
{
    (void)self, (void)count, (void)from, (void)to, (void)lengths;
    return E_NOTIMPL;
}

static HRESULT on_surviving(ICorProfilerCallback11 *self, uint32_t count, const ObjectID *starts,
                            const uintptr_t *lengths)
{
    (void)self, (void)count, (void)starts, (void)lengths;
    return E_NOTIMPL;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    /* Not through cc_handlers, whose way in would add to the pause. */
    static ICorProfilerCallback11Vtbl empty;
    empty = cc_callbacks;
    empty.ObjectReferences = on_object;
    empty.MovedReferences2 = on_moved;
    empty.SurvivingReferences2 = on_surviving;
    self->vtbl = &empty;

    void *found = NULL;
    HRESULT result = CC_CALL(runtime, QueryInterface, &IID_ICorProfilerInfo12, &found);
    ICorProfilerInfo12 *info = found;
    return FAILED(result) ? result : CC_CALL(info, SetEventMask, COR_PRF_MONITOR_GC);
}

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    cc_handlers = (ICorProfilerCallback11Vtbl){
        .LoadAsNotificationOnly = cc_handlers.LoadAsNotificationOnly,
        .Initialize = initialize,
    };
    return cc_get_class_object(clsid, clsid, iid, object);
}
