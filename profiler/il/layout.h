/* Where each instruction of a body will lie, and in which form. The encoder and the printer share
 * it, so that a listing shows the bytes that the runtime gets. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "il/body.h"
#include "il/error.h"

typedef struct cc_il_place {
    uint32_t offset;
    cc_il_opcode opcode; /* the instruction's own, or its long form if it had to be widened */
} cc_il_place;

typedef struct cc_il_layout {
    const cc_il_body *body;
    cc_il_place *places; /* indexed by cc_il_ref; CC_IL_END lies at `code_size` */
    uint32_t code_size;
    bool fat;
    uint32_t maxstack; /* as the header will state it: a tiny one always means 8 */
} cc_il_layout;

/* Lays out `body`, widening just the short branches that cannot reach, in time linear in its size.
 * Fails if an edit left something that the format cannot express. On success the caller frees
 * `layout`, which is good until the next edit. */
bool cc_il_lay_out(const cc_il_body *body, cc_il_layout *layout, cc_il_error *error);
void cc_il_layout_free(cc_il_layout *layout);

uint32_t cc_il_label_offset(const cc_il_layout *layout, cc_il_label label);
