/* The entry point of libcorcheck_faults.so. */
#include "faults/fault.h"
#include "os/fresh_start.h"
#include "reference/com.h"

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    cc_start_afresh();
    return cc_faulty_class_object(clsid, iid, object);
}
