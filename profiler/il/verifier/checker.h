/* What the verifier's passes share. Nothing outside the verifier includes this. */
#pragma once

#include <inttypes.h>

#include "il/blob.h"
#include "il/defect.h"
#include "il/raw.h"
#include "il/verify.h"

#define CC_IL_OFFSET "IL_%04" PRIx32

enum {
    CC_IL_NOT_KNOWN = -1 /* a count or a depth that the metadata does not tell */
};

typedef struct cc_il_step {
    cc_il_raw_instruction instruction;
    int32_t pops, pushes;
    int32_t depth;   /* of the stack before it, once it is reached */
    uint32_t region; /* the innermost one that holds it */
    bool reached;
    bool prefixed;
    bool awaits;
    bool is_target; /* of a branch, a leave or a switch */
} cc_il_step;

/* The generic parameters that a signature may name. */
typedef struct cc_il_generics {
    int32_t of_type, of_method;
    uint32_t type, method; /* their owners, or 0 */
} cc_il_generics;

typedef struct cc_il_checker {
    const cc_il_tables *tables;
    cc_il_report *report;
    cc_il_generics generics;
    uint32_t method;
    cc_il_blob result; /* starts with the type that `ret` takes */
    bool is_async;
    bool hides_task; /* `result` is not the declared type, which is a task */
    cc_il_header header;
    const uint8_t *code;
    cc_il_step *steps;
    uint32_t step_count;
    const uint32_t *step_at; /* by offset: one more than the index of the step that starts there */
    const cc_il_raw_clause *clauses; /* those that the runtime reads */
    uint32_t clause_count;
} cc_il_checker;

typedef enum cc_il_verdict {
    CC_IL_FATAL,            /* the JIT rejects it wherever it is */
    CC_IL_FATAL_IF_REACHED, /* the JIT does not look for it in dead code */
    CC_IL_TOLERATED
} cc_il_verdict;

/* `step` is null for a defect that is not in the code. Returns the defect, or null if the report
 * has no room for it. */
cc_il_defect *cc_il_flag(const cc_il_checker *checker, cc_il_defect_kind kind,
                         cc_il_verdict verdict, const cc_il_step *step, const char *format, ...)
    __attribute__((format(CC_PRINTF, 5, 6)));

/* Appends both, which are short, and cuts the message before them if it must. */
void cc_il_extend_message(cc_il_defect *defect, const char *note, const char *ending);

static inline void cc_il_advise(cc_il_defect *defect, const char *advice)
{
    if (defect)
        defect->advice = advice;
}

static inline void cc_il_count_check(const cc_il_checker *checker, cc_il_defect_kind kind)
{
    checker->report->checked |= CC_IL_BIT(kind);
}

/* Null unless an instruction starts at `offset`. */
cc_il_step *cc_il_step_at(const cc_il_checker *checker, int64_t offset);
/* Null after the last. */
cc_il_step *cc_il_step_after(const cc_il_checker *checker, const cc_il_step *step);
bool cc_il_falls_through(const cc_il_step *step);
const char *cc_il_step_name(const cc_il_step *step);

/* A name for a message, cut short if need be. */
typedef struct cc_il_name {
    char text[160];
} cc_il_name;
/* For the printers; may be null. */
const cc_il_metadata *cc_il_names_of(const cc_il_checker *checker);
cc_il_name cc_il_name_from(const char *text);
cc_il_name cc_il_name_of(const cc_il_checker *checker, uint32_t token);

cc_il_answer cc_il_get_row(const cc_il_checker *checker, uint32_t token, cc_il_row *row);
/* For a TypeDef or TypeRef; false for any other token. */
bool cc_il_get_type(const cc_il_checker *checker, uint32_t token, cc_il_type *type);

/* The passes, in order. Each is in NAME.c. */

void cc_il_mark_targets(const cc_il_checker *checker);
/* Also gives each step its stack effect. */
void cc_il_check_operands(cc_il_checker *checker);
void cc_il_check_prefixes(const cc_il_checker *checker);
void cc_il_check_targets(const cc_il_checker *checker);
/* Returns false if the clauses are too broken to say where control can go. */
bool cc_il_check_clauses(const cc_il_checker *checker);
/* Returns false if the stack has the wrong depth somewhere that can be reached. */
bool cc_il_check_stack(const cc_il_checker *checker);

/* For the passes: whether a row's blob is sound. `parent` is an instantiation's method. */
bool cc_il_check_blob(const cc_il_checker *checker, const cc_il_step *step, cc_il_blob_kind kind,
                      const cc_il_row *row);
/* Whether a TypeSpec's blob is byref-like: for certain, or in some instantiations (UNKNOWN). */
cc_il_answer cc_il_is_byref_like(const cc_il_checker *checker, const cc_il_row *type);
/* For an instruction whose operand, `token`, is a type; `byref_like` is about that type. */
void cc_il_check_boxing(const cc_il_checker *checker, const cc_il_step *step, uint32_t token,
                        cc_il_answer byref_like);
/* For a call that has the prefix `constrained.`, of a method that `owner` declares. */
void cc_il_check_implied_boxing(const cc_il_checker *checker, const cc_il_step *step,
                                uint32_t owner);
