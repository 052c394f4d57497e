/* A body as a listing:
 *
 *     .header fat size=14 maxstack=1 locals=(int32) init
 *     IL_0000: call Program.Work
 *     IL_0005: leave.s IL_000d
 *     ...
 *     .try IL_0000 to IL_0007 finally handler IL_0007 to IL_000d
 *
 * `size` is that of the code. A clause's kind is `catch Type`, `finally`, `fault` or
 * `filter IL_xxxx`, and its ranges exclude their ends. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "il/body.h"
#include "il/metadata.h"
#include "il/raw.h"

/* A name to print in place of an operand of ldc.i8, so that a listing holds no address. */
typedef struct cc_il_constant {
    uint64_t value;
    const char *label;
} cc_il_constant;

/* Appends the listing of `body` as cc_il_encode would write it, with no newline after the last
 * line. `metadata` and `constant` may be null. Returns false, leaving the text as it was, if the
 * body cannot be laid out or memory runs out. */
bool cc_il_print_body(const cc_il_body *body, const cc_il_metadata *metadata,
                      const cc_il_constant *constant, cc_buffer *out);

/* The parts of a listing. `operand` is any but a branch's or a switch's. */
void cc_il_print_header(const cc_il_header *header, const cc_il_metadata *metadata, cc_buffer *out);
void cc_il_print_value(cc_il_operand operand, int64_t value, const cc_il_metadata *metadata,
                       cc_buffer *out);
void cc_il_print_clause(const cc_il_raw_clause *clause, const cc_il_metadata *metadata,
                        cc_buffer *out);
