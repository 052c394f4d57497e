/* Reads the parts of a method body in place, for the decoder, the verifier and listings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "il/error.h"
#include "il/opcode.h"

typedef struct cc_il_header {
    uint32_t size; /* of the header itself; zero if it could not be read */
    uint32_t code_size;
    uint32_t maxstack;
    uint32_t locals_token;
    bool fat;
    bool init_locals;
    bool has_sections;
} cc_il_header;

/* Fails also if the code is empty or does not fit in `size`; `header` is then filled in. */
bool cc_il_read_header(const uint8_t *bytes, size_t size, cc_il_header *header, cc_il_error *error);

typedef struct cc_il_raw_instruction {
    uint32_t offset;
    uint32_t end;
    cc_il_opcode opcode;
    const cc_il_opcode_info *info; /* null for an unknown opcode, which has no operand */
    int64_t operand;               /* a branch's displacement, or a switch's count */
} cc_il_raw_instruction;

/* Reads the instruction at `offset`, which is below `size`. Returns false if it is cut short. */
bool cc_il_read_instruction(const uint8_t *code, uint32_t size, uint32_t offset,
                            cc_il_raw_instruction *instruction);

/* The instruction in its longest form: `ldloc 1` for `ldloc.1`, `ldc.i4 5` for `ldc.i4.5`, and `br`
 * for `br.s`. Only its opcode and operand change. */
cc_il_raw_instruction cc_il_spelt_out(const cc_il_raw_instruction *instruction);
/* A hash, never 0, that is the same for each form of an instruction and wherever it branches to. */
uint64_t cc_il_meaning(const cc_il_raw_instruction *instruction);

/* One for a branch, the cases of a switch, and otherwise none. */
uint32_t cc_il_target_count(const cc_il_raw_instruction *instruction);
/* The offset that a target names, which may lie outside the code. */
int64_t cc_il_target(const uint8_t *code, const cc_il_raw_instruction *instruction, uint32_t index);

typedef struct cc_il_range {
    uint64_t start;
    uint64_t end; /* exclusive */
} cc_il_range;

typedef struct cc_il_raw_clause {
    uint32_t kind;
    uint32_t type_or_filter;
    cc_il_range try_block;
    cc_il_range handler;
    bool chained; /* in a later section of clauses than the first, which alone the runtime reads */
} cc_il_raw_clause;

/* Reads the sections after a header that was read with success. Appends each cc_il_raw_clause to
 * `clauses`, unless that is null. `extent` gets the size that the body claims, even on failure. */
bool cc_il_read_sections(const uint8_t *bytes, size_t size, const cc_il_header *header,
                         cc_buffer *clauses, size_t *extent, cc_il_error *error);

/* Appends each whole cc_il_raw_instruction of the code, which is cut to fit in `size`. Returns the
 * start of the code, or null if the header cannot be read. */
const uint8_t *cc_il_read_code(const uint8_t *bytes, size_t size, cc_il_header *header,
                               cc_buffer *instructions);
/* The index of the instruction that holds `offset`, or their count if none does. */
size_t cc_il_index_of(const cc_buffer *instructions, uint32_t offset);
