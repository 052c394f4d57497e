/* Wraps a method's code, so that other code runs however it ends:
 *
 *     on_entry
 *     try {
 *         try { the original, with each ret now `result = value; goto returned` }
 *         filter { thrown = the exception; decline it }
 *         returned: thrown = null
 *     } finally { on_exit }
 *     return result
 *
 * A catch would be simpler, but it would run the method's finally blocks before its callers'
 * filters, and mark a rethrow in the stack trace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "il/body.h"
#include "il/probe.h"

enum {
    CC_IL_MAX_LOCALS = 0xfffe
};

typedef struct cc_il_wrapper {
    cc_il_probe on_entry, on_exit;
    uint32_t locals_token; /* the original locals, and after them those below */
    uint16_t thrown;       /* an object: in `on_exit`, null if the method returned */
    bool has_result;
    uint16_t result; /* of the return type: in `on_exit`, set if the method returned */
} cc_il_wrapper;

/* The shortest form of CC_IL_LDLOC, CC_IL_LDLOCA or CC_IL_STLOC for this local. */
cc_il_instruction cc_il_on_local(cc_il_opcode opcode, uint16_t local);

/* Why no wrapper can keep this body's behaviour, or null if one can. */
const char *cc_il_wrap_obstacle(const cc_il_body *body);

/* Returns null, or why it failed. The body is then unchanged, unless memory ran out. */
const char *cc_il_wrap(cc_il_body *body, const cc_il_wrapper *wrapper);
