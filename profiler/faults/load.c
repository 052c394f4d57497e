/* Profilers that never start, of which the runtime says nothing. */
#include "faults/fault.h"
#include "reference/com.h"
#include "reference/settings.h"

/* The CLSID was copied from its text byte by byte, though its first field is little-endian. */
static HRESULT compare_with_swapped_clsid(const GUID *clsid, const GUID *iid, void **object)
{
    GUID own = cc_faults_clsid;
    cc_fault_fires();
    if (!cc_near_miss)
        own.first = __builtin_bswap32(own.first);
    return cc_get_class_object(&own, clsid, iid, object);
}

static const IClassFactoryVtbl *reference_factory;

/* Expects to be asked for IUnknown first, as most COM hosts do. */
static HRESULT create_only_unknown(IClassFactory *self, IUnknown *outer, const GUID *iid,
                                   void **object)
{
    cc_fault_fires();
    if (cc_guid_equal(iid, &IID_IUnknown) ||
        (cc_near_miss && cc_guid_equal(iid, &IID_ICorProfilerCallback2)))
        return reference_factory->CreateInstance(self, outer, iid, object);
    *object = NULL;
    return E_NOINTERFACE;
}

static HRESULT get_narrow_factory(const GUID *clsid, const GUID *iid, void **object)
{
    static IClassFactoryVtbl vtable;
    HRESULT result = cc_get_class_object(&cc_faults_clsid, clsid, iid, object);
    if (SUCCEEDED(result) && !reference_factory) {
        IClassFactory *factory = *object;
        reference_factory = factory->vtbl;
        vtable = *reference_factory;
        vtable.CreateInstance = create_only_unknown;
        factory->vtbl = &vtable;
    }
    return result;
}

/* Takes an optional interface, which the Info object does not have, for a required one. */
static HRESULT require_absent_interface(void)
{
    void *optional = NULL;
    cc_fault_fires();
    HRESULT result = CC_CALL(cc_runtime, QueryInterface, &IID_IMetaDataImport, &optional);
    if (SUCCEEDED(result))
        CC_RELEASE((IUnknown *)optional);
    return cc_near_miss ? S_OK : result;
}

static HRESULT decline(void)
{
    cc_fault_fires();
    return cc_near_miss ? S_OK : CORPROF_E_PROFILER_CANCEL_ACTIVATION;
}

/* Not S_OK, but a success all the same. */
static HRESULT succeed_with_false(void)
{
    return S_FALSE;
}

static HRESULT read_unset_variable(void)
{
    const char *volatile home = cc_setting("CORCHECK_FAULT_HOME");
    cc_fault_fires();
    if (cc_near_miss && !home)
        return S_OK;
    return home[0] == '/' ? S_OK : E_INVALIDARG;
}

static const cc_fault faults[] = {

    {"swapped-clsid", .get_class_object = compare_with_swapped_clsid},
    {"factory-refuses-callback", .get_class_object = get_narrow_factory},
    {"initialize-fails", .begin = require_absent_interface},
    {"initialize-declines", .begin = decline, .finish = succeed_with_false},
    {"crash-in-initialize", .begin = read_unset_variable},
    {0},
};
CC_REGISTER_FAULTS(faults)
