/* Chooses the fault, and fits it to the reference. */
#include "faults/fault.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "faults/forgery.h"
#include "log/events.h"
#include "log/visit.h"
#include "os/environment.h"
#include "os/monitor.h"
#include "reference/callbacks.h"
#include "reference/com.h"
#include "reference/settings.h"

#define INFO_FLAGS                                                                                 \
    (COR_PRF_ENABLE_FUNCTION_ARGS | COR_PRF_ENABLE_FUNCTION_RETVAL | COR_PRF_ENABLE_FRAME_INFO)

const GUID cc_faults_clsid = {0x8d3c5e71, 0x4b2a, 0x4f96, {0xa1, 0xc7, 0xc0, 0xc4, 0xec, 0, 0, 2}};
bool cc_near_miss;
ICorProfilerInfo13 *cc_runtime;

static cc_fault_list *lists;
static const cc_fault *chosen;
static HRESULT (*shut_down_reference)(ICorProfilerCallback11 *);

void cc_add_faults(cc_fault_list *list)
{
    list->next = lists;
    lists = list;
}

void cc_fault_fires(void)
{
    static atomic_bool fired;
    if (fired || atomic_exchange(&fired, true))
        return;
    int saved_errno = errno;
    if (cc_open_trace()) /* a fault may strike before there is a profiler object */
        cc_log_FaultFired(chosen->name);
    errno = saved_errno;
}

bool cc_fault_strikes(void)
{
    if (!cc_info())
        return false;
    cc_fault_fires();
    return true;
}

unsigned cc_fault_slowdown(void)
{
    const char *factor = cc_variable("CORCHECK_SLOWDOWN");
    return factor ? (unsigned)strtoul(factor, NULL, 10) : 1;
}

HRESULT cc_reference_shutdown(ICorProfilerCallback11 *self)
{
    return shut_down_reference(self);
}

static void use_hooks(const char *kind)
{
    /* The app's methods are enough for a scenario that is not about hooks, and far cheaper. */
    if (!(cc_settings.mask & COR_PRF_MONITOR_ENTERLEAVE))
        cc_settings.exclude = "System.*";
    cc_settings.mask |= COR_PRF_MONITOR_ENTERLEAVE;
    cc_settings.hooks = kind;
}

void cc_use_direct_hooks(void)
{
    use_hooks("3");
    cc_settings.mask &= ~INFO_FLAGS;
}

void cc_use_hooks_with_info(void)
{
    use_hooks("3WithInfo");
    cc_settings.mask |= INFO_FLAGS;
}

void cc_on_own_thread(void *(*work)(void *), void *argument)
{
    if (!cc_call_on_new_thread(work, argument))
        cc_refuse("cannot start a thread");
}

static void replace_handlers(const ICorProfilerCallback11Vtbl *replacements)
{
    void (*slot)(void);
    for (size_t offset = 0; offset < sizeof cc_handlers; offset += sizeof slot) {
        memcpy(&slot, (const char *)replacements + offset, sizeof slot);
        if (slot)
            memcpy((char *)&cc_handlers + offset, &slot, sizeof slot);
    }
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    if (!chosen) {
        const char *name = cc_setting("CORCHECK_FAULT");
        cc_refuse("CORCHECK_FAULT names no fault: %s", name ? name : "it is not set");
        return E_FAIL;
    }
    void *info = NULL;
    if (!cc_settings_read() ||
        !cc_require(CC_CALL(runtime, QueryInterface, &IID_ICorProfilerInfo13, &info),
                    "QueryInterface for ICorProfilerInfo13"))
        return E_FAIL;
    cc_runtime = info;
    cc_settings.mask |= chosen->events;
    shut_down_reference = cc_handlers.Shutdown;
    replace_handlers(&chosen->on);
    if (chosen->forge)
        cc_use_forger(chosen->forge);
    if (chosen->install && !chosen->install())
        return E_FAIL;
    HRESULT result = chosen->begin ? chosen->begin() : S_OK;
    if (SUCCEEDED(result))
        result = cc_profiler_start(runtime);
    return SUCCEEDED(result) && chosen->finish ? chosen->finish() : result;
}

static const cc_fault *find(const char *name)
{
    for (const cc_fault_list *list = lists; name && list; list = list->next) {
        for (const cc_fault *each = list->faults; each->name; each++) {
            if (strcmp(each->name, name) == 0)
                return each;
        }
    }
    return NULL;
}

HRESULT cc_faulty_class_object(const GUID *clsid, const GUID *iid, void **object)
{
    const char *near_miss = cc_setting("CORCHECK_NEAR_MISS");
    cc_near_miss = near_miss && strcmp(near_miss, "0") != 0;
    chosen = find(cc_setting("CORCHECK_FAULT"));
    cc_handlers.Initialize = initialize;
    if (chosen && chosen->get_class_object)
        return chosen->get_class_object(clsid, iid, object);
    return cc_get_class_object(&cc_faults_clsid, clsid, iid, object);
}
