/* The values that do not survive an await.
 *
 * A runtime-async method that suspends moves its variables to the heap, and resumes in a new frame.
 * Managed pointers and ref structs cannot be on the heap, so they come back zeroed. An unmanaged
 * pointer is kept, but the frame or the pin that it relied on is gone. */
#pragma once

#include "il/types/stack.h"

enum {
    CC_IL_MOST_PERISHABLES = 64 /* variables of one method; any further ones go unchecked */
};

/* What one instruction does to the variables, with a bit for each. */
typedef struct cc_il_touch {
    uint64_t reads, fills, empties;
    bool makes_address; /* it gives an unmanaged pointer into the frame, or to pinned memory */
} cc_il_touch;

typedef struct cc_il_perishable {
    const cc_il_form *type;
    uint32_t index;
    bool is_local;
} cc_il_perishable;

typedef struct cc_il_perishables {
    cc_il_perishable variables[CC_IL_MOST_PERISHABLES];
    uint32_t count;
    cc_il_touch touches[]; /* by step */
} cc_il_perishables;

/* The typed pass calls these if the typer has `perishables`, which only a method that awaits needs.
 * They note what t->step does. */

/* Before an instruction is applied. */
void cc_il_note_instruction(cc_il_typer *t);
/* For each value that the instruction takes. */
void cc_il_note_operand(cc_il_typer *t, cc_il_slot value);
/* For the `this` of a call, which is an operand too. */
void cc_il_note_this(cc_il_typer *t, cc_il_slot value);
/* Once an await has taken its operand: reports what is lost of the rest of the stack. */
void cc_il_check_stack_at_await(cc_il_typer *t);

/* After the typed pass: reports each variable that is read after an await has lost it. */
void cc_il_check_variables_at_awaits(cc_il_typer *t);
