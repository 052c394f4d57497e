#include "il/wrap.h"

cc_il_instruction cc_il_on_local(cc_il_opcode opcode, uint16_t local)
{
    if (local > UINT8_MAX)
        return (cc_il_instruction){opcode, local};
    if (opcode == CC_IL_LDLOCA)
        return (cc_il_instruction){CC_IL_LDLOCA_S, local};
    bool loads = opcode == CC_IL_LDLOC;
    if (local < 4)
        return (cc_il_instruction){(loads ? CC_IL_LDLOC_0 : CC_IL_STLOC_0) + local, 0};
    return (cc_il_instruction){loads ? CC_IL_LDLOC_S : CC_IL_STLOC_S, local};
}

const char *cc_il_wrap_obstacle(const cc_il_body *body)
{
    if (cc_il_first(body) == CC_IL_END)
        return "it has no code";
    for (cc_il_ref ref = cc_il_first(body); ref != CC_IL_END; ref = cc_il_next(body, ref)) {
        cc_il_opcode opcode = cc_il_at(body, ref)->instruction.opcode;
        /* Dropping the prefix would turn a loop of tail calls into a stack overflow. */
        if (opcode == CC_IL_TAIL)
            return "a tail call cannot leave a try block";
        if (opcode == CC_IL_JMP)
            return "a jmp cannot leave a try block";
    }
    return NULL;
}

/* The new code lies outside the blocks that ended with the body. */
static cc_il_ref append(cc_il_body *body, const cc_il_instruction *code, size_t count)
{
    return cc_il_insert(body, CC_IL_END, code, count, CC_IL_TAKE_BLOCK_ENDS);
}

static cc_il_ref append_one(cc_il_body *body, cc_il_instruction instruction)
{
    return append(body, &instruction, 1);
}

/* Each ret is replaced where it stands, and so keeps its labels and its original offset. */
static void redirect_returns(cc_il_body *body, const cc_il_wrapper *wrapper, cc_il_ref end,
                             cc_il_ref returned)
{
    const cc_il_instruction leave = {CC_IL_LEAVE_S,
                                     cc_il_label_at(body, returned, CC_IL_ROLE_TARGET)};
    for (cc_il_ref ref = cc_il_first(body); ref != end; ref = cc_il_next(body, ref)) {
        cc_il_instruction *each = &cc_il_at(body, ref)->instruction;
        if (each->opcode != CC_IL_RET)
            continue;
        *each = wrapper->has_result ? cc_il_on_local(CC_IL_STLOC, wrapper->result) : leave;
        if (wrapper->has_result)
            cc_il_insert(body, cc_il_next(body, ref), &leave, 1, CC_IL_TAKE_NOTHING);
    }
}

static cc_il_block block(cc_il_body *body, cc_il_ref start, cc_il_ref end)
{
    cc_il_label first = cc_il_label_at(body, start, CC_IL_ROLE_BLOCK_START);
    return (cc_il_block){first, cc_il_label_at(body, end, CC_IL_ROLE_BLOCK_END)};
}

static void add_blocks(cc_il_body *body, const cc_il_wrapper *wrapper)
{
    const cc_il_instruction keep = cc_il_on_local(CC_IL_STLOC, wrapper->thrown);
    const cc_il_instruction decline[] = {keep, {CC_IL_LDC_I4_0, 0}, {CC_IL_ENDFILTER, 0}};
    const cc_il_instruction never_run[] = {{CC_IL_POP, 0}, {CC_IL_RETHROW, 0}};
    /* The filter may have seen an exception that a finally block then replaced with one that the
     * method caught. */
    const cc_il_instruction forget[] = {{CC_IL_LDNULL, 0}, keep};

    cc_il_ref start = cc_il_first(body);
    cc_il_ref filter = append(body, decline, CC_LENGTH(decline));
    cc_il_ref handler = append(body, never_run, CC_LENGTH(never_run));
    cc_il_ref returned = append(body, forget, CC_LENGTH(forget));
    cc_il_ref leave = append_one(body, (cc_il_instruction){CC_IL_LEAVE_S, 0});
    append(body, wrapper->on_exit.code, wrapper->on_exit.count);
    cc_il_ref end_finally = append_one(body, (cc_il_instruction){CC_IL_ENDFINALLY, 0});
    if (wrapper->has_result)
        append_one(body, cc_il_on_local(CC_IL_LDLOC, wrapper->result));
    append_one(body, (cc_il_instruction){CC_IL_RET, 0});
    if (cc_il_body_failed(body))
        return;

    cc_il_ref finally = cc_il_next(body, leave);
    cc_il_ref done = cc_il_next(body, end_finally);
    cc_il_at(body, leave)->instruction.operand = cc_il_label_at(body, done, CC_IL_ROLE_TARGET);
    redirect_returns(body, wrapper, filter, returned);

    cc_il_clause clauses[] = {{.kind = CC_IL_CLAUSE_FILTER}, {.kind = CC_IL_CLAUSE_FINALLY}};
    clauses[0].try_block = block(body, start, filter);
    clauses[0].filter = cc_il_label_at(body, filter, CC_IL_ROLE_BLOCK_START);
    clauses[0].handler = block(body, handler, returned);
    clauses[1].try_block = block(body, start, finally);
    clauses[1].handler = block(body, finally, done);
    cc_buffer_append(&body->clauses, clauses, sizeof clauses);
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

const char *cc_il_wrap(cc_il_body *body, const cc_il_wrapper *wrapper)
{
    const char *obstacle = cc_il_wrap_obstacle(body);
    if (obstacle)
        return obstacle;
    if (!cc_il_probe_is_straight(&wrapper->on_entry) || !cc_il_probe_is_straight(&wrapper->on_exit))
        return "a probe is not straight-line code";

    add_blocks(body, wrapper);
    cc_il_insert(body, cc_il_first(body), wrapper->on_entry.code, wrapper->on_entry.count,
                 CC_IL_TAKE_NOTHING);
    /* The probes run on an empty stack, and the filter needs one slot. */
    body->maxstack =
        larger(larger(body->maxstack, 1), larger(wrapper->on_entry.stack, wrapper->on_exit.stack));
    body->locals_token = wrapper->locals_token;
    return cc_il_body_failed(body) ? "memory ran out" : NULL;
}
