#include "layer/watch/mem/census.h"

#include <stdatomic.h>

static struct {
    _Atomic uint64_t allocated, freed;
    _Atomic int64_t bytes;
} tallies[CC_MOST_STACKS];

cc_tally cc_census_of(cc_stack stack)
{
    uint64_t freed = tallies[stack].freed;
    return (cc_tally){(int64_t)(tallies[stack].allocated - freed), tallies[stack].bytes};
}

uint64_t cc_census_allocated(cc_stack stack)
{
    return tallies[stack].allocated;
}

void cc_census_add(cc_stack stack, size_t size)
{
    tallies[stack].bytes += (int64_t)size;
    tallies[stack].allocated++;
}

void cc_census_remove(cc_stack stack, size_t size)
{
    tallies[stack].bytes -= (int64_t)size;
    tallies[stack].freed++;
}
