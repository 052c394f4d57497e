#include "os/windows/process/first_handler.h"

#include <errno.h>
#include <stdatomic.h>

void cc_put_handler_first(void *_Atomic *latest, PVECTORED_EXCEPTION_HANDLER handler)
{
    int saved_errno = errno;
    void *added = AddVectoredExceptionHandler(true, handler);
    void *earlier = added ? atomic_exchange(latest, added) : NULL;
    if (earlier)
        RemoveVectoredExceptionHandler(earlier);
    errno = saved_errno;
}
