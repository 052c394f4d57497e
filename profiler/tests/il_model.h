/* A slow and plain second implementation, against which the property tests compare the real one:
 * instructions in an array, references as indexes, and a fresh layout after every widening. */
#pragma once

#include "il_support.h"

#include "il/probe.h"

enum {
    IL_MODEL_CAPACITY = 4096,
    IL_MODEL_CASES = 3,
    IL_MODEL_CLAUSES = 4
};

typedef struct il_model_instruction {
    cc_il_opcode opcode;
    int64_t operand; /* unless it has targets */
    uint32_t target_count;
    uint32_t targets[IL_MODEL_CASES];
    uint32_t exit; /* where a probe must go for this ret or jmp, plus one; zero for the rest */
} il_model_instruction;

typedef struct il_model_clause {
    cc_il_clause_kind kind;
    uint32_t
        bounds[4]; /* try start and end, handler start and end; a filter starts at the second */
} il_model_clause;

typedef struct il_model {
    il_model_instruction code[IL_MODEL_CAPACITY];
    uint32_t count;
    il_model_clause clauses[IL_MODEL_CLAUSES];
    uint32_t clause_count;
    uint32_t maxstack;
} il_model;

/* The next number below `limit` in the sequence that `seed` names. */
uint32_t il_random(uint64_t *seed, uint32_t limit);

/* A random body that is well formed, though not a valid program. */
void il_model_generate(il_model *model, uint64_t *seed);
void il_model_probe(const il_model *model, const cc_il_probe *enter, const cc_il_probe *leave,
                    il_model *probed);
/* Widens the branches of `model` that need it, and writes it with a fat header and section. */
cc_buffer il_model_assemble(il_model *model);
