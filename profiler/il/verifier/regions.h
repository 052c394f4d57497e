/* The blocks that a body's exception clauses mark out, as a tree. For the verifier alone. */
#pragma once

#include "il/verifier/checker.h"

/* Of two regions with one range, the earlier kind is the outer. */
typedef enum cc_il_region_kind {
    CC_IL_REGION_METHOD,
    CC_IL_REGION_CATCH,   /* also the handler after a filter */
    CC_IL_REGION_FINALLY, /* also a fault block */
    CC_IL_REGION_FILTER,
    CC_IL_REGION_TRY
} cc_il_region_kind;

typedef struct cc_il_region {
    cc_il_range range;
    cc_il_region_kind kind;
    uint32_t clause;       /* of those that share a try block, the first */
    uint32_t first_around; /* the first clause whose try block holds this region, or UINT32_MAX */
    /* These are indexes of regions. The method is region 0. */
    uint32_t parent;
    uint32_t handler; /* the innermost that is no try block, of this one and those around it */
    uint32_t barrier; /* likewise, that `leave` cannot get out of */
    uint32_t lobby;   /* what holds the try blocks that start where this one does */
    uint32_t guarded; /* a handler's try block */
} cc_il_region;

/* Checks the clauses' bounds, nesting and order, appends the regions, and gives each step its
 * own. Returns false if they make no tree. */
bool cc_il_find_regions(const cc_il_checker *checker, cc_buffer *regions);

const char *cc_il_region_name(const cc_il_region *region);

static inline bool cc_il_region_holds(const cc_il_region *region, uint64_t offset)
{
    return offset >= region->range.start && offset < region->range.end;
}
