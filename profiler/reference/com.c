/* A process has one profiler and it is never freed, so both objects are static and their
 * references need no counting. That also means no callback can find the profiler released. */
#include "reference/com.h"

#include <errno.h>

#include "base/buffer.h"
#include "log/process.h"
#include "reference/attach.h"
#include "reference/callbacks.h"
#include "reference/settings.h"
#include "reference/trace_settings.h"
#include "trace/writer.h"

static ICorProfilerCallback11 profiler = {&cc_callbacks};

static HRESULT answer_query(void *self, const GUID *const *known, size_t count, const GUID *iid,
                            void **object)
{
    if (!object)
        return E_POINTER;
    /* The runtime releases whatever is here, even after a failure. */
    *object = NULL;
    for (size_t i = 0; iid && i < count; i++) {
        if (cc_guid_equal(iid, known[i]))
            *object = self;
    }
    return *object ? S_OK : E_NOINTERFACE;
}

HRESULT cc_profiler_query_interface(ICorProfilerCallback11 *self, const GUID *iid, void **object)
{
    static const GUID *const known[] = {CC_CALLBACK_IIDS};
    return answer_query(self, known, CC_LENGTH(known), iid, object);
}

uint32_t cc_profiler_count_reference(ICorProfilerCallback11 *self)
{
    (void)self;
    return 1;
}

static HRESULT factory_query_interface(IClassFactory *self, const GUID *iid, void **object)
{
    static const GUID *const known[] = {&IID_IUnknown, &IID_IClassFactory};
    return answer_query(self, known, CC_LENGTH(known), iid, object);
}

static uint32_t factory_count_reference(IClassFactory *self)
{
    (void)self;
    return 1;
}

bool cc_open_trace(void)
{
    static bool opened;
    int saved_errno = errno;
    const char *path = cc_setting("CORCHECK_TRACE");
    if (!opened && path && cc_trace_open(path)) {
        opened = true;
        cc_apply_trace_settings();
        if (cc_is_being_attached())
            cc_trace_await_main_thread();
    }
    errno = saved_errno;
    return opened || !path;
}

static HRESULT create_instance(IClassFactory *self, IUnknown *outer, const GUID *iid, void **object)
{
    (void)self;
    if (!object)
        return E_POINTER;
    *object = NULL;
    if (outer)
        return CLASS_E_NOAGGREGATION;
    if (cc_is_spent())
        return CORPROF_E_PROFILER_ALREADY_ACTIVE;
    /* Not left to Initialize, because one callback, LoadAsNotificationOnly, comes before it. */
    return cc_open_trace() ? cc_profiler_query_interface(&profiler, iid, object) : E_FAIL;
}

static HRESULT lock_server(IClassFactory *self, BOOL lock)
{
    (void)self;
    (void)lock;
    return S_OK;
}

HRESULT cc_get_class_object(const GUID *own, const GUID *clsid, const GUID *iid, void **object)
{
    static const IClassFactoryVtbl vtable = {factory_query_interface, factory_count_reference,
                                             factory_count_reference, create_instance, lock_server};
    static IClassFactory factory = {&vtable};
    if (!object)
        return E_POINTER;
    *object = NULL;
    if (!clsid || !cc_guid_equal(clsid, own))
        return CLASS_E_CLASSNOTAVAILABLE;
    return factory_query_interface(&factory, iid, object);
}
