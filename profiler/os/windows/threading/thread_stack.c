#include "os/thread_stack.h"

#include "os/windows/system.h"

bool cc_thread_stack(cc_stack_bounds *bounds)
{
    ULONG_PTR bottom, top;
    GetCurrentThreadStackLimits(&bottom, &top);
    ULONG kept_for_overflow = 0; /* which only asks */
    SetThreadStackGuarantee(&kept_for_overflow);
    *bounds = (cc_stack_bounds){top, top - bottom, kept_for_overflow};
    return true;
}
