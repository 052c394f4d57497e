/* The entry point of libcorcheck_reference.so. */
#include "os/fresh_start.h"
#include "reference/com.h"
#include "reference/settings.h"

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    static const GUID own = {0x8d3c5e71, 0x4b2a, 0x4f96, {0xa1, 0xc7, 0xc0, 0xc4, 0xec, 0, 0, 1}};
    static const GUID copy = {0x8d3c5e71, 0x4b2a, 0x4f96, {0xa1, 0xc7, 0xc0, 0xc4, 0xec, 0, 1, 1}};
    cc_start_afresh();
    bool is_copy = clsid && cc_guid_equal(clsid, &copy);
    if (is_copy)
        cc_settings_be_companion();
    return cc_get_class_object(is_copy ? &copy : &own, clsid, iid, object);
}
