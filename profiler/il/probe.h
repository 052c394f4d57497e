/* Code that runs when a method is entered and when it returns.
 *
 *     const cc_il_instruction code[] = {
 *         {CC_IL_LDC_I4, id}, {CC_IL_LDC_I8, (intptr_t)callback},
 *         {CC_IL_CONV_I, 0},  {CC_IL_CALLI, signature_token},
 *     };
 *     const cc_il_probe probe = {code, CC_LENGTH(code), 2};
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "il/body.h"
#include "il/error.h"

/* Straight-line code that leaves the stack as it found it. A zeroed probe inserts nothing. */
typedef struct cc_il_probe {
    const cc_il_instruction *code;
    size_t count;
    uint16_t stack; /* the most slots that it uses at once */
} cc_il_probe;

bool cc_il_probe_is_straight(const cc_il_probe *probe);

/* Makes `on_entry` run once for each call, before all else and outside every try block, and
 * `on_exit` once on each way of returning: before a ret, a jmp or a tail call. So it runs before a
 * tail callee does, and not at all when an exception ends the method. Raises maxstack by the larger
 * of the two needs.
 *
 * On failure `error` says why, and the body is unchanged unless memory ran out. */
bool cc_il_add_probes(cc_il_body *body, const cc_il_probe *on_entry, const cc_il_probe *on_exit,
                      cc_il_error *error);
