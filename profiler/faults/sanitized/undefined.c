/* A bug for UndefinedBehaviorSanitizer. */
#line 3 __FILE__ /* only thus does gcc's UBSan heed the wheel's -ffile-prefix-map */
#include "faults/fault.h"

enum {
    MULTIPLIER = 1000003
};

static _Atomic uint32_t last_hash;

static HRESULT hash_module(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    if (!cc_fault_strikes())
        return S_OK;
    int32_t bits = (int32_t)(module & 0xffff) | 0x10000;
    last_hash = cc_near_miss ? (uint32_t)bits * MULTIPLIER : (uint32_t)(bits * MULTIPLIER);
    return S_OK;
}

static const cc_fault faults[] = {
    {"ubsan-signed-overflow", .events = COR_PRF_MONITOR_MODULE_LOADS,
     .on.ModuleLoadFinished = hash_module},
    {0},
};
CC_REGISTER_FAULTS(faults)
