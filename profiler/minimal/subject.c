#include "minimal/subject.h"

#include <stdatomic.h>

#include "os/thread.h"

typedef void any_method(void);

CC_EXPORT HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object);

static subject_definition definition;
static ICorProfilerCallback11 profiler = {&definition.callbacks};
static atomic_uint references;

void *subject_query(void *object, const GUID *iid)
{
    void *answer = NULL;
    return CC_CALL((IUnknown *)object, QueryInterface, iid, &answer) == S_OK ? answer : NULL;
}

uint32_t subject_references(void)
{
    return references;
}

HRESULT subject_query_interface(ICorProfilerCallback11 *self, const GUID *iid, void **object)
{
    static const GUID *const versions[] = {CC_CALLBACK_IIDS};
    *object = NULL;
    for (unsigned version = 0; version <= definition.version; version++) {
        if (cc_guid_equal(iid, versions[version])) {
            references++;
            *object = self;
        }
    }
    return *object ? S_OK : E_NOINTERFACE;
}

static uint32_t add_reference(ICorProfilerCallback11 *self)
{
    (void)self;
    return ++references;
}

static uint32_t release(ICorProfilerCallback11 *self)
{
    (void)self;
    return --references;
}

static HRESULT load_as_main(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    *notification_only = false;
    return S_OK;
}

static HRESULT ignore(void)
{
    return S_OK;
}

static void define(const GUID *clsid)
{
    definition = (subject_definition){.callbacks = {.QueryInterface = subject_query_interface,
                                                    .AddRef = add_reference,
                                                    .Release = release,
                                                    .LoadAsNotificationOnly = load_as_main},
                                      .version = 11};
    subject_define(&definition, clsid);
    any_method *slots[sizeof definition.callbacks / sizeof(any_method *)];
    memcpy(slots, &definition.callbacks, sizeof slots);
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        slots[i] = slots[i] ? slots[i] : (any_method *)ignore;
    memcpy(&definition.callbacks, slots, sizeof slots);
}

static HRESULT factory_query_interface(IClassFactory *self, const GUID *iid, void **object)
{
    bool known = cc_guid_equal(iid, &IID_IUnknown) || cc_guid_equal(iid, &IID_IClassFactory);
    *object = known ? self : NULL;
    return known ? S_OK : E_NOINTERFACE;
}

static uint32_t factory_count_reference(IClassFactory *self)
{
    (void)self;
    return 1;
}

static HRESULT create_instance(IClassFactory *self, IUnknown *outer, const GUID *iid, void **object)
{
    (void)self;
    *object = NULL;
    return outer ? CLASS_E_NOAGGREGATION : CC_CALL(&profiler, QueryInterface, iid, object);
}

static HRESULT lock_server(IClassFactory *self, BOOL lock)
{
    (void)self, (void)lock;
    return S_OK;
}

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    static const IClassFactoryVtbl vtable = {factory_query_interface, factory_count_reference,
                                             factory_count_reference, create_instance, lock_server};
    static IClassFactory factory = {&vtable};
    define(clsid);
    return factory_query_interface(&factory, iid, object);
}
