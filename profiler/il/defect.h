/* What the verifier finds, and the report that holds it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* X(identifier, name). Each kind is the layer's rule `il.NAME`. */
#define CC_IL_DEFECT_KINDS(X)                                                                      \
    X(HEADER, "header")                                                                            \
    X(SIZE, "size")                                                                                \
    X(OPCODE, "opcode")                                                                            \
    X(BRANCH_TARGET, "branch-target")                                                              \
    X(SWITCH_TARGET, "switch-target")                                                              \
    X(STACK_UNDERFLOW, "stack-underflow")                                                          \
    X(STACK_JOIN, "stack-join")                                                                    \
    X(MAXSTACK, "maxstack")                                                                        \
    X(MAXSTACK_ABSURD, "maxstack-absurd")                                                          \
    X(STACK_AT_RETURN, "stack-at-return")                                                          \
    X(STACK_AT_TRY, "stack-at-try")                                                                \
    X(FALL_OFF_END, "fall-off-end")                                                                \
    X(TAIL_CALL, "tail-call")                                                                      \
    X(CONSTRAINED, "constrained")                                                                  \
    X(PREFIX, "prefix")                                                                            \
    X(CLAUSE_BOUNDS, "clause-bounds")                                                              \
    X(CLAUSE_NESTING, "clause-nesting")                                                            \
    X(CLAUSE_ORDER, "clause-order")                                                                \
    X(CLAUSE_ENTRY, "clause-entry")                                                                \
    X(CLAUSE_EXIT, "clause-exit")                                                                  \
    X(LOCAL_INDEX, "local-index")                                                                  \
    X(ARGUMENT_INDEX, "argument-index")                                                            \
    X(TOKEN, "token")                                                                              \
    X(SIGNATURE, "signature")                                                                      \
    X(BYREF_LIKE_BOXED, "byref-like-boxed")                                                        \
    X(BYREF_LIKE_ARGUMENT, "byref-like-argument")                                                  \
    X(MAP, "map")                                                                                  \
    X(NOT_AN_OBJECT, "not-an-object")                                                              \
    X(STACK_TYPE, "stack-type")                                                                    \
    X(RESULT_DROPPED, "result-dropped")                                                            \
    X(AWAIT, "await")                                                                              \
    X(LOST_AT_AWAIT, "lost-at-await")                                                              \
    X(AWAIT_SPLIT, "await-split")

typedef enum cc_il_defect_kind {
#define CC_IL_ENUMERATOR(id, name) CC_IL_DEFECT_##id,
    CC_IL_DEFECT_KINDS(CC_IL_ENUMERATOR)
#undef CC_IL_ENUMERATOR
    CC_IL_DEFECT_KIND_COUNT
} cc_il_defect_kind;

/* The offset of a defect that is not in the code. */
#define CC_IL_NOWHERE UINT32_MAX

enum {
    CC_IL_MESSAGE_ROOM = 400,
    CC_IL_MOST_OF_A_KIND = 256 /* a report leaves out any more, unless it has `more_room` */
};

typedef struct cc_il_defect {
    cc_il_defect_kind kind;
    uint32_t offset;  /* an IL offset, or CC_IL_NOWHERE */
    bool unreachable; /* no path leads to it, and so the JIT never sees it */
    bool needs_path;  /* the JIT looks for it only in code that it can reach */
    /* The JIT compiles the body in spite of it: a warning, not an error. True of all that is
     * unreachable, and of what ECMA-335 forbids but the JIT lets pass. */
    bool tolerated;
    /* A hash of what is wrong, which stays the same when the code moves. */
    uint64_t identity;
    /* A hash of the instructions around it, which tells apart defects of one identity. */
    uint64_t setting;
    const char
        *advice; /* what to do in this case, where the rule's own advice is broader; or null */
    char message[CC_IL_MESSAGE_ROOM]; /* one line of UTF-8 */
} cc_il_defect;

/* A value that the method returns, or that a `leave` throws away. */
typedef struct cc_il_exit {
    uint64_t origin; /* a hash of the code that made it, which stays the same when the code moves */
    uint32_t offset; /* of the `ret` or `leave` */
    bool returned;
    bool reloadable; /* it is a constant, or a copy of a local or an argument */
    bool unwritten;  /* it is a copy of a local that nothing stores to */
} cc_il_exit;

typedef struct cc_il_await {
    uint32_t offset;
    uint32_t sequence; /* how many instructions, up to this one, the JIT may take as one call */
} cc_il_await;

#define CC_IL_BIT(kind) (UINT64_C(1) << (kind))

/* A zeroed struct is an empty report. */
typedef struct cc_il_report {
    cc_buffer defects; /* of cc_il_defect; `failed` if memory ran out, so that some may be missed */
    uint64_t checked;  /* CC_IL_BIT, for each kind that had something to check */
    /* The bytes that the body claims, header and sections included, as far as can be read. It
     * exceeds the readable size if the body is cut short, and is 0 if the header is unreadable. */
    size_t extent;
    uint32_t counts[CC_IL_DEFECT_KIND_COUNT]; /* of the defects that were added */
    uint32_t more_room;                       /* for each kind */
    cc_buffer exits;                          /* of cc_il_exit */
    cc_buffer awaits;                         /* of cc_il_await */
    uint32_t values, typed_values; /* that instructions took from the stack; of a known type */
} cc_il_report;

const char *cc_il_defect_name(cc_il_defect_kind kind);

/* Returns a new defect to fill in, or null if there is no room for it. */
cc_il_defect *cc_il_report_add(cc_il_report *report, cc_il_defect_kind kind, uint32_t offset);
void cc_il_report_free(cc_il_report *report);
/* Whether defects of this kind may have been left out. */
bool cc_il_report_is_full(const cc_il_report *report, cc_il_defect_kind kind);
