/* A method body that can be edited.
 *
 * Instructions form a linked list, and nothing refers to them by offset: branches and exception
 * clauses hold labels, and a label is attached to an instruction. All that refers to one
 * instruction in one role shares a label, so an insertion redirects any number of branches in
 * constant time. Offsets exist again only when the body is encoded or printed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "il/opcode.h"

/* Names one instruction for as long as its body lives. */
typedef uint32_t cc_il_ref;
/* Names a place in the code. Zero is no label. */
typedef uint32_t cc_il_label;

/* The place after the last instruction. The list is a ring, so its `next` is the first. In a
 * decoded body its original offset is the size of the code. */
#define CC_IL_END ((cc_il_ref)0)
/* The original offset of an instruction that was inserted. */
#define CC_IL_INSERTED UINT32_MAX

typedef struct cc_il_instruction {
    cc_il_opcode opcode;
    /* A number, an index, a token, or the bits of a float. For a branch, a label; for a switch,
     * what cc_il_add_cases returned. */
    int64_t operand;
} cc_il_instruction;

typedef enum cc_il_role {
    CC_IL_ROLE_TARGET,      /* of a branch, a leave or a switch */
    CC_IL_ROLE_BLOCK_START, /* the first instruction of a try, filter or handler block */
    CC_IL_ROLE_BLOCK_END,   /* the first instruction after a try or handler block */
    CC_IL_ROLE_COUNT
} cc_il_role;

typedef struct cc_il_node {
    cc_il_instruction instruction;
    uint32_t original_offset; /* in the code that was decoded, or CC_IL_INSERTED */
    cc_il_ref previous;
    cc_il_ref next;
    cc_il_label labels[CC_IL_ROLE_COUNT];
} cc_il_node;

/* The values are those of the format. */
typedef enum cc_il_clause_kind {
    CC_IL_CLAUSE_CATCH = 0,
    CC_IL_CLAUSE_FILTER = 1,
    CC_IL_CLAUSE_FINALLY = 2,
    CC_IL_CLAUSE_FAULT = 4
} cc_il_clause_kind;

typedef struct cc_il_block {
    cc_il_label start;
    cc_il_label end; /* exclusive */
} cc_il_block;

typedef struct cc_il_clause {
    cc_il_clause_kind kind;
    cc_il_block try_block;
    cc_il_block handler;
    cc_il_label filter;  /* where a filter starts; it ends where its handler starts */
    uint32_t catch_type; /* the token of the type that a catch accepts */
} cc_il_clause;

typedef struct cc_il_body {
    bool fat; /* keep a fat header even if a tiny one would do */
    bool init_locals;
    uint32_t maxstack;     /* wider than in the format, so that an overflow can be refused */
    uint32_t locals_token; /* zero if there are no locals */
    cc_buffer clauses;     /* of cc_il_clause, innermost first */
    cc_buffer nodes;       /* of cc_il_node, indexed by cc_il_ref */
    cc_buffer labels;      /* of cc_il_ref: where each label is attached */
    cc_buffer cases;       /* of uint32_t: for each switch, a count and that many labels */
} cc_il_body;

/* Makes a body with no instructions. Returns false if memory ran out. */
bool cc_il_body_init(cc_il_body *body);
/* Also accepts a zeroed body. */
void cc_il_body_free(cc_il_body *body);
/* Whether memory ran out during any edit. Such a body does not encode. */
bool cc_il_body_failed(const cc_il_body *body);

/* The pointer is good until the next insertion. */
static inline cc_il_node *cc_il_at(const cc_il_body *body, cc_il_ref ref)
{
    return &CC_ITEMS(&body->nodes, cc_il_node)[ref];
}

static inline cc_il_ref cc_il_next(const cc_il_body *body, cc_il_ref ref)
{
    return cc_il_at(body, ref)->next;
}

static inline cc_il_ref cc_il_first(const cc_il_body *body)
{
    return cc_il_next(body, CC_IL_END);
}

/* The label for referring to `ref` in `role`, or zero if memory ran out. */
cc_il_label cc_il_label_at(cc_il_body *body, cc_il_ref ref, cc_il_role role);
bool cc_il_has_label(const cc_il_body *body, int64_t label);
/* The instruction to which a label of this body is now attached. */
cc_il_ref cc_il_resolve(const cc_il_body *body, cc_il_label label);

/* Stores the targets of a switch, and returns its operand. */
int64_t cc_il_add_cases(cc_il_body *body, const cc_il_label *targets, uint32_t count);
/* The targets of a switch, or null if `operand` is not that of a switch in this body. */
cc_il_label *cc_il_cases(const cc_il_body *body, int64_t operand, uint32_t *count);

/* Which references to an instruction move to code that is inserted before it. */
enum {
    /* Only falling through reaches the new code. It lies inside any block that ended at the
     * instruction, and outside any that starts there. */
    CC_IL_TAKE_NOTHING = 0,
    /* Branches to the instruction run the new code first. */
    CC_IL_TAKE_TARGETS = 1 << CC_IL_ROLE_TARGET,
    /* Blocks that started at the instruction include the new code. Without TAKE_BLOCK_ENDS, they
     * then overlap any block that ends there. */
    CC_IL_TAKE_BLOCK_STARTS = 1 << CC_IL_ROLE_BLOCK_START,
    /* Blocks that ended at the instruction exclude the new code. */
    CC_IL_TAKE_BLOCK_ENDS = 1 << CC_IL_ROLE_BLOCK_END,
    /* The new code runs whenever the instruction does, and in the same blocks. */
    CC_IL_TAKE_ALL = CC_IL_TAKE_TARGETS | CC_IL_TAKE_BLOCK_STARTS | CC_IL_TAKE_BLOCK_ENDS
};

/* Inserts `count` instructions directly before `before`, which may be CC_IL_END, in time
 * proportional to `count`. `take` is a set of CC_IL_TAKE flags; it also applies to branches in
 * `code` itself. Returns the first new instruction, or `before` if there is none or memory ran
 * out. Keeping maxstack right is up to the caller. */
cc_il_ref cc_il_insert(cc_il_body *body, cc_il_ref before, const cc_il_instruction *code,
                       size_t count, unsigned take);
