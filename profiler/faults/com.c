/* Reference counts that do not add up, and a QueryInterface that does not tell the truth. */
#include "reference/com.h"
#include "base/buffer.h"
#include "faults/fault.h"
#include "log/visit.h"
#include "reference/callbacks.h"

static IMetaDataImport *open_metadata(ModuleID module)
{
    void *metadata = NULL;
    if (!cc_info() || CC_CALL(cc_runtime, GetModuleMetaData, module, CC_OPEN_FOR_READ,
                              &IID_IMetaDataImport, &metadata) != S_OK)
        return NULL;
    cc_fault_fires();
    return metadata;
}

static IMetaDataImport *metadata_of(ClassID class, mdToken *type)
{
    ModuleID module;
    if (!cc_info() || FAILED(CC_CALL(cc_runtime, GetClassIDInfo, class, &module, type)) || !module)
        return NULL;
    return open_metadata(module);
}

static HRESULT leak_metadata(ICorProfilerCallback11 *self, ClassID class, HRESULT status)
{
    (void)self;
    mdToken type, base;
    uint32_t length, flags;
    IMetaDataImport *metadata = SUCCEEDED(status) ? metadata_of(class, &type) : NULL;
    if (!metadata)
        return S_OK;
    CC_CALL(metadata, GetTypeDefProps, type, NULL, 0, &length, &flags, &base);
    if (cc_near_miss)
        CC_RELEASE(metadata);
    return S_OK;
}

static HRESULT leak_cursor(ICorProfilerCallback11 *self, ClassID class, HRESULT status)
{
    (void)self;
    mdToken type, methods[16];
    uint32_t count;
    void *cursor = NULL;
    IMetaDataImport *metadata = SUCCEEDED(status) ? metadata_of(class, &type) : NULL;
    if (!metadata)
        return S_OK;
    while (CC_CALL(metadata, EnumMethods, &cursor, type, methods, CC_LENGTH(methods), &count) ==
           S_OK) {
    }
    if (cc_near_miss)
        CC_CALL(metadata, CloseEnum, cursor);
    CC_RELEASE(metadata);
    return S_OK;
}

static ICorProfilerModuleEnum *list_modules(void)
{
    ICorProfilerModuleEnum *modules;
    return cc_fault_strikes() && SUCCEEDED(CC_CALL(cc_runtime, EnumModules, &modules)) ? modules
                                                                                       : NULL;
}

static HRESULT leak_enumerator(ICorProfilerCallback11 *self, ClassID class, HRESULT status)
{
    (void)self, (void)class, (void)status;
    ICorProfilerModuleEnum *modules = list_modules();
    uint32_t count;
    if (!modules)
        return S_OK;
    CC_CALL(modules, GetCount, &count);
    if (cc_near_miss)
        CC_RELEASE(modules);
    return S_OK;
}

/* A smart pointer is copied without an AddRef, and both copies release. */
static HRESULT release_twice(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    IMetaDataImport *metadata = SUCCEEDED(status) ? open_metadata(module) : NULL;
    if (!metadata)
        return S_OK;
    if (cc_near_miss)
        metadata->vtbl->AddRef(metadata);
    CC_RELEASE(metadata);
    CC_RELEASE(metadata);
    return S_OK;
}

/* A helper returns the pointer out of a smart pointer that it then destroys. */
static HRESULT use_released_metadata(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    IMetaDataImport *metadata = SUCCEEDED(status) ? open_metadata(module) : NULL;
    mdToken token;
    if (!metadata)
        return S_OK;
    if (cc_near_miss)
        metadata->vtbl->AddRef(metadata);
    CC_RELEASE(metadata);
    CC_CALL(metadata, GetModuleFromScope, &token);
    if (cc_near_miss)
        CC_RELEASE(metadata);
    return S_OK;
}

static HRESULT use_released_enumerator(ICorProfilerCallback11 *self, ModuleID module,
                                       HRESULT status)
{
    (void)self, (void)module, (void)status;
    ICorProfilerModuleEnum *modules = list_modules(), *copy;
    uint32_t count;
    if (!modules)
        return S_OK;
    HRESULT cloned = CC_CALL(modules, Clone, &copy);
    CC_RELEASE(modules);
    if (SUCCEEDED(cloned)) {
        CC_CALL(cc_near_miss ? copy : modules, GetCount, &count);
        CC_RELEASE(copy);
    }
    return S_OK;
}

typedef HRESULT query(ICorProfilerCallback11 *self, const GUID *iid, void **object);

static HRESULT claim_everything(ICorProfilerCallback11 *self, const GUID *iid, void **object)
{
    cc_fault_fires();
    if (cc_near_miss)
        return cc_profiler_query_interface(self, iid, object);
    *object = self;
    return S_OK;
}

static HRESULT forget_to_fail(ICorProfilerCallback11 *self, const GUID *iid, void **object)
{
    cc_fault_fires();
    HRESULT result = cc_profiler_query_interface(self, iid, object);
    return cc_near_miss ? result : S_OK;
}

static HRESULT answer_only_the_runtime(ICorProfilerCallback11 *self, const GUID *iid, void **object)
{
    cc_fault_fires();
    if (cc_near_miss || cc_guid_equal(iid, &IID_ICorProfilerCallback2) ||
        cc_guid_equal(iid, &IID_ICorProfilerCallback11))
        return cc_profiler_query_interface(self, iid, object);
    *object = NULL;
    return E_NOINTERFACE;
}

/* The factory always gives the same profiler object, so that one can be changed beforehand. */
static HRESULT answer_queries_with(query *answer, const GUID *clsid, const GUID *iid, void **object)
{
    static ICorProfilerCallback11Vtbl vtable;
    void *factory, *profiler;
    if (SUCCEEDED(cc_get_class_object(&cc_faults_clsid, clsid, &IID_IClassFactory, &factory)) &&
        SUCCEEDED(
            CC_CALL((IClassFactory *)factory, CreateInstance, NULL, &IID_IUnknown, &profiler))) {
        vtable = cc_callbacks;
        vtable.QueryInterface = answer;
        ((ICorProfilerCallback11 *)profiler)->vtbl = &vtable;
    }
    return cc_get_class_object(&cc_faults_clsid, clsid, iid, object);
}

static HRESULT create_boaster(const GUID *clsid, const GUID *iid, void **object)
{
    return answer_queries_with(claim_everything, clsid, iid, object);
}

static HRESULT create_forgetful(const GUID *clsid, const GUID *iid, void **object)
{
    return answer_queries_with(forget_to_fail, clsid, iid, object);
}

static HRESULT create_minimal(const GUID *clsid, const GUID *iid, void **object)
{
    return answer_queries_with(answer_only_the_runtime, clsid, iid, object);
}

static const cc_fault faults[] = {
    {"leak-metadata", COR_PRF_MONITOR_CLASS_LOADS, .on.ClassLoadFinished = leak_metadata},
    {"leak-enumerator", COR_PRF_MONITOR_CLASS_LOADS, .on.ClassLoadFinished = leak_enumerator},
    {"leak-metadata-cursor", COR_PRF_MONITOR_CLASS_LOADS, .on.ClassLoadFinished = leak_cursor},
    {"release-metadata-twice", .on.ModuleLoadFinished = release_twice},
    {"use-released-metadata", .on.ModuleLoadFinished = use_released_metadata},
    {"use-released-enumerator", .on.ModuleLoadFinished = use_released_enumerator},
    {"claim-every-interface", .get_class_object = create_boaster},
    {"query-succeeds-with-null", .get_class_object = create_forgetful},
    {"refuse-older-interfaces", .get_class_object = create_minimal},
    {0},
};
CC_REGISTER_FAULTS(faults)
