/* Turns a misuse of memory into a finding. It may be called from anywhere: if the layer is at work
 * on the thread, the finding waits for the next call through the layer, or for the exit. */
#pragma once

#include "layer/core/report.h"
#include "layer/watch/mem/slots.h"

typedef enum cc_mistake {
    CC_OVERRUN,
    CC_UNDERRUN,
    CC_STALE_USE,
    CC_STALE_POINTER, /* was read from a freed block, and followed */
    CC_STRAY_USE,     /* of the heap, far from any block */
    CC_DESTROYED_USE, /* of a static object's own bytes */
    CC_SECOND_FREE,
    CC_INNER_FREE,
    CC_FOREIGN_FREE,
} cc_mistake;

typedef struct cc_misuse {
    cc_mistake mistake;
    const char *actor, *verb; /* "memcpy", "wrote"; no actor means the subject's own code */
    const char *object;       /* what CC_FOREIGN_FREE was given */
    cc_stack stack;           /* of the access; or, if it is late, of the call that found it */
    bool is_late;             /* only the damage was seen */
    bool in_trap;
    bool contained;

    /* From the block or the static object. */
    size_t size;
    ptrdiff_t offset;
    cc_stack allocated, freed;
    uint16_t destroyer;
} cc_misuse;

/* What a finding shows of a static object. They are numbered from 1. */
typedef struct cc_static_origin {
    cc_stack constructed, destructor;
} cc_static_origin;

enum {
    CC_MOST_STATICS = 1 << 14
};

extern cc_static_origin cc_static_origins[CC_MOST_STATICS];

void cc_misuse_start(void);
/* A forked child reports nothing, since it has no trace. */
bool cc_is_forked_child(void);

void cc_report_misuse(cc_misuse misuse);
/* Adds what is known of the block. Each kind of access is reported once for a block. */
void cc_report_misuse_of(cc_block *block, const void *address, cc_misuse misuse);
/* Inside cc_work_begin. */
void cc_report_waiting_misuses(void);
