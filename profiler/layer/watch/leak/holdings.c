#include "layer/watch/leak/holdings.h"

#include <stdatomic.h>

/* Only the pages in use take memory. */
static struct {
    _Atomic int64_t blocks, bytes;
} holdings[CC_MEMORY][CC_MOST_STACKS];

void cc_acquired(cc_resource resource, cc_stack stack, size_t size)
{
    holdings[resource][stack].blocks++;
    holdings[resource][stack].bytes += (int64_t)size;
}

void cc_released(cc_resource resource, cc_stack stack, size_t size)
{
    holdings[resource][stack].blocks--;
    holdings[resource][stack].bytes -= (int64_t)size;
}

cc_tally cc_held(cc_resource resource, cc_stack stack)
{
    if (resource == CC_MEMORY)
        return cc_census_of(stack);
    return (cc_tally){holdings[resource][stack].blocks, holdings[resource][stack].bytes};
}
