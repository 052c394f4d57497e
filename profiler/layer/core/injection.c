#include "layer/core/injection.h"

#include <errno.h>

cc_injection *cc_active_injection;

void cc_inject_now(cc_point point, cc_call *call)
{
    int saved_errno = errno;
    cc_active_injection(point, call);
    errno = saved_errno;
}
