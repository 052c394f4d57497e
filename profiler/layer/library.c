/* The entry point of the layer's library. The runtime loads this, and this loads the subject. */

#include "layer/core/callback.h"
#include "layer/core/part.h"
#include "layer/core/profiler.h"
#include "layer/opening.h"
#include "layer/subject.h"
#include "os/loader.h"
#include "os/thread.h"

typedef HRESULT get_class_object(const GUID *clsid, const GUID *iid, void **object);

CC_EXPORT get_class_object DllGetClassObject;

static IClassFactory *subject_factory;

static HRESULT factory_query_interface(IClassFactory *self, const GUID *iid, void **object)
{
    bool known = cc_guid_equal(iid, &IID_IUnknown) || cc_guid_equal(iid, &IID_IClassFactory);
    *object = known ? self : NULL;
    if (known)
        subject_factory->vtbl->AddRef(subject_factory);
    return known ? S_OK : E_NOINTERFACE;
}

static uint32_t factory_add_reference(IClassFactory *self)
{
    (void)self;
    return subject_factory->vtbl->AddRef(subject_factory);
}

static uint32_t factory_release(IClassFactory *self)
{
    (void)self;
    return subject_factory->vtbl->Release(subject_factory);
}

static HRESULT create_instance(IClassFactory *self, IUnknown *outer, const GUID *iid, void **object)
{
    CC_WATCH_FOR_EXCEPTIONS();
    (void)self;
    void *made = NULL;
    cc_step_begin(CC_STEP_CREATE);
    HRESULT result = CC_CALL(subject_factory, CreateInstance, outer, iid, &made);
    cc_step_end(CC_STEP_CREATE);
    CC_TELL_PARTS(profiler_created, result, made);
    /* After a failure the runtime would release whatever is here, with the library gone. */
    *object = SUCCEEDED(result) && made ? cc_profiler_wrap(made) : NULL;
    return *object || FAILED(result) ? result : E_FAIL;
}

static HRESULT lock_server(IClassFactory *self, BOOL lock)
{
    (void)self;
    return CC_CALL(subject_factory, LockServer, lock);
}

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    CC_WATCH_FOR_EXCEPTIONS();
    static const IClassFactoryVtbl vtable = {factory_query_interface, factory_add_reference,
                                             factory_release, create_instance, lock_server};
    static IClassFactory factory = {&vtable};
    *object = NULL;
    cc_before_class_object();
    void *subject = cc_subject_handle();
    if (!subject)
        return E_FAIL;
    if (cc_profiler_in_use()) /* the layer has room for one */
        return CORPROF_E_PROFILER_ALREADY_ACTIVE;
    get_class_object *entry = (get_class_object *)cc_library_function(subject, "DllGetClassObject");
    CC_TELL_PARTS(entry_point_sought, entry != NULL);
    if (!entry)
        return E_FAIL;

    void *found = NULL;
    cc_step_begin(CC_STEP_GET_CLASS_OBJECT);
    HRESULT result = entry(clsid, iid, &found);
    cc_step_end(CC_STEP_GET_CLASS_OBJECT);
    CC_TELL_PARTS(factory_returned, result, found);
    if (FAILED(result) || !found)
        return FAILED(result) ? result : E_FAIL;
    subject_factory = found;
    *object = &factory;
    return result;
}
