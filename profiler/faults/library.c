/* The entry point of libcorcheck_faults.so, and the choice of the fault. */
#include <stdatomic.h>

#include "base/buffer.h"
#include "faults/fault.h"
#include "log/events.h"
#include "reference/callbacks.h"
#include "reference/com.h"
#include "reference/settings.h"

static const cc_fault *const families[] = {cc_app_faults, cc_hook_faults, cc_il_faults};

static const cc_fault *chosen;
static HRESULT (*initialize_reference)(ICorProfilerCallback11 *, IUnknown *);

void cc_fault_fires(void)
{
    static atomic_bool fired;
    if (!atomic_exchange(&fired, true))
        cc_log_FaultFired(chosen->name);
}

static bool install_fault(void)
{
    const char *name = cc_setting("CORCHECK_FAULT");
    if (!name)
        return cc_refuse("CORCHECK_FAULT is not set");
    for (size_t i = 0; i < CC_LENGTH(families); i++) {
        for (chosen = families[i]; chosen->name; chosen++) {
            if (strcmp(chosen->name, name) == 0)
                return chosen->install();
        }
    }
    return cc_refuse("CORCHECK_FAULT names no fault: %s", name);
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    return install_fault() ? initialize_reference(self, runtime) : E_FAIL;
}

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    static const GUID own = {0x8d3c5e71, 0x4b2a, 0x4f96, {0xa1, 0xc7, 0xc0, 0xc4, 0xec, 0, 0, 2}};
    if (!initialize_reference) {
        initialize_reference = cc_handlers.Initialize;
        cc_handlers.Initialize = initialize;
    }
    return cc_get_class_object(&own, clsid, iid, object);
}
