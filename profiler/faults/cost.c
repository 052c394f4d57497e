/* Legal ways to make the app slow. */
#include "api/gc_callbacks.h"
#include "faults/fault.h"
#include "os/plain_thread.h"
#include "reference/decline.h"
#include "reference/settings.h"

#define NO_PRECOMPILED_CODE                                                                        \
    (COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_MONITOR_CODE_TRANSITIONS |                               \
     COR_PRF_DISABLE_ALL_NGEN_IMAGES | COR_PRF_USE_PROFILE_IMAGES)

enum {
    UPLOAD_MILLISECONDS = 300
};

static void *upload_report(void *unused)
{
    cc_sleep_milliseconds(UPLOAD_MILLISECONDS * cc_fault_slowdown());
    return unused;
}

static HRESULT upload_at_unload(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self, (void)module;
    cc_own_thread uploader;
    cc_fault_fires();
    if (!cc_near_miss)
        upload_report(NULL);
    else if (cc_plain_thread_start(&uploader, upload_report, NULL))
        cc_plain_thread_release(uploader);
    return S_OK;
}

static bool count_collections(void)
{
    cc_fault_fires();
    cc_settings.mask &= ~COR_PRF_MONITOR_GC;
    cc_settings.mask |= cc_near_miss ? COR_PRF_HIGH_BASIC_GC : COR_PRF_MONITOR_GC;
    return true;
}

static bool decline_unwanted_reports(void)
{
    cc_fault_fires();
    return cc_decline(cc_near_miss ? "Object*,Root*,Conditional*,Handle*"
                                   : "*References*,ObjectsAllocatedByClass,Handle*");
}

static bool decline_class_counts(void)
{
    cc_fault_fires();
    if (cc_near_miss)
        cc_settings.mask |= COR_PRF_HIGH_MONITOR_GC_SKIP_ALLOCATED_BY_CLASS_STATISTIC;
    return cc_decline("ObjectsAllocatedByClass");
}

static HRESULT succeed(void)
{
    return S_OK;
}

static HRESULT fail(void)
{
    return E_FAIL;
}

/* The stub goes into the vtable itself, since the reference's entries log before they delegate. */
static HRESULT use_stub_for_objects(ICorProfilerCallback11 *self, int32_t count,
                                    const BOOL *collected, COR_PRF_GC_REASON reason)
{
    (void)count, (void)collected, (void)reason;
    static ICorProfilerCallback11Vtbl with_stub;
    cc_fault_fires();
    if (self->vtbl != &with_stub) {
        with_stub = *self->vtbl;
        CC_SET_CALLBACK(with_stub, ObjectReferences, cc_near_miss ? fail : succeed);
        self->vtbl = &with_stub;
    }
    return S_OK;
}

static bool see_every_method(void)
{
    cc_fault_fires();
    cc_settings.mask &= ~NO_PRECOMPILED_CODE;
    cc_settings.mask |= cc_near_miss ? COR_PRF_MONITOR_CACHE_SEARCHES | COR_PRF_DISABLE_INLINING
                                     : COR_PRF_DISABLE_ALL_NGEN_IMAGES;
    return true;
}

static HRESULT open_for_writing(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    void *metadata;
    if (SUCCEEDED(status) && cc_fault_strikes() &&
        CC_CALL(cc_runtime, GetModuleMetaData, module,
                cc_near_miss ? CC_OPEN_FOR_READ : CC_OPEN_FOR_WRITE, &IID_IMetaDataImport,
                &metadata) == S_OK)
        CC_RELEASE((IUnknown *)metadata);
    return S_OK;
}

static const cc_fault faults[] = {
    {"open-every-module-for-writing", .on.ModuleLoadFinished = open_for_writing},
    {"slow-callback", .on.ModuleUnloadStarted = upload_at_unload},
    {"heap-walk-to-count-gcs", .install = count_collections},
    {"decline-gc-reports", COR_PRF_MONITOR_GC, .install = decline_unwanted_reports},
    {"decline-class-counts", COR_PRF_MONITOR_GC, .install = decline_class_counts},
    {"stub-for-object-references", COR_PRF_MONITOR_GC,
     .on.GarbageCollectionStarted = use_stub_for_objects},
    {"disable-precompiled-code", .install = see_every_method},
    {0},
};
CC_REGISTER_FAULTS(faults)
