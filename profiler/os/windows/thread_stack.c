#include "os/thread_stack.h"

#include "os/windows/system.h"

bool cc_thread_stack(cc_stack_bounds *bounds)
{
    ULONG_PTR bottom, top;
    GetCurrentThreadStackLimits(&bottom, &top);
    *bounds = (cc_stack_bounds){top, top - bottom, 0};
    return true;
}
