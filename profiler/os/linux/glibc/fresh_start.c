#include "os/fresh_start.h"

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
