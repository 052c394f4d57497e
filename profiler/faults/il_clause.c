/* Bodies whose exception clauses are wrong. */
#include "faults/forgery.h"

/* A try block of 3 bytes, and a finally block of 2. */
#define TRY_FINALLY CC_IL_NOP, CC_IL_LEAVE_S, 2, CC_IL_NOP, CC_IL_ENDFINALLY

static void try_with_full_stack(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARG_0, CC_WRONG_OR(CC_IL_NOP, CC_IL_POP), TRY_FINALLY, CC_SUM, CC_IL_RET);
    cc_add_finally(f, 2, 5, 5, 7);
}

static void stale_clause(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDC_I4, CC_U32(1), CC_IL_POP, TRY_FINALLY, CC_SUM, CC_IL_RET);
    uint32_t start = CC_WRONG_OR(0, 6);
    cc_add_finally(f, start, start + 3, start + 3, start + 5);
}

static void try_splits_clause(cc_forgery *f)
{
    CC_CODE(f, TRY_FINALLY, CC_IL_LEAVE_S, 1, CC_IL_ENDFINALLY, CC_SUM, CC_IL_RET);
    cc_add_finally(f, 0, 3, 3, 5);
    cc_add_finally(f, 0, CC_WRONG_OR(4, 7), 7, 8);
}

static void outer_clause_first(cc_forgery *f)
{
    CC_CODE(f, TRY_FINALLY, CC_IL_LEAVE_S, 1, CC_IL_ENDFINALLY, CC_SUM, CC_IL_RET);
    if (cc_near_miss)
        cc_add_finally(f, 0, 3, 3, 5);
    cc_add_finally(f, 0, 7, 7, 8);
    if (!cc_near_miss)
        cc_add_finally(f, 0, 3, 3, 5);
}

static void branch_into_try(cc_forgery *f)
{
    CC_CODE(f, CC_IL_BR_S, CC_WRONG_OR(1, 0), TRY_FINALLY, CC_SUM, CC_IL_RET);
    cc_add_finally(f, 2, 5, 5, 7);
}

static void return_inside_try(cc_forgery *f)
{
    if (cc_near_miss)
        CC_CODE(f, CC_IL_NOP, CC_IL_NOP, CC_IL_LEAVE_S, 1);
    else
        CC_CODE(f, CC_SUM, CC_IL_RET);
    CC_CODE(f, CC_IL_ENDFINALLY, CC_SUM, CC_IL_RET);
    cc_add_finally(f, 0, 4, 4, 5);
}

static const cc_fault faults[] = {
    {"try-with-full-stack", .forge = try_with_full_stack},
    {"stale-clause", .forge = stale_clause},
    {"try-splits-clause", .forge = try_splits_clause},
    {"outer-clause-first", .forge = outer_clause_first},
    {"branch-into-try", .forge = branch_into_try},
    {"return-inside-try", .forge = return_inside_try},
    {0},
};
CC_REGISTER_FAULTS(faults)
