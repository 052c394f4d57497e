#include "os/fresh_start.h"

#if CC_LIBRARIES_UNLOAD

void cc_start_afresh(void)
{
}

void cc_retire(void)
{
}

void cc_outlast_fresh_starts(const void *variable, size_t size)
{
    (void)variable, (void)size;
}

#endif
