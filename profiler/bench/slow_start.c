/* The reference profiler, after half a second of work as it loads: an agent's managed half, say. */
#include <time.h>

#include "reference/com.h"

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;) {
    }
    return cc_get_class_object(clsid, clsid, iid, object);
}
