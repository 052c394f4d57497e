#include "il/probe.h"

bool cc_il_probe_is_straight(const cc_il_probe *probe)
{
    cc_il_flow flow = CC_IL_FLOW_NEXT;
    for (size_t i = 0; i < probe->count; i++) {
        const cc_il_opcode_info *info = cc_il_describe(probe->code[i].opcode);
        if (!info || probe->code[i].opcode == CC_IL_TAIL)
            return false;
        flow = info->flow;
        if (flow != CC_IL_FLOW_NEXT && flow != CC_IL_FLOW_CALL && flow != CC_IL_FLOW_PREFIX)
            return false;
    }
    /* A last prefix would attach itself to the method's own code. */
    return flow != CC_IL_FLOW_PREFIX;
}

static bool has_flow(const cc_il_body *body, cc_il_ref ref, cc_il_flow flow)
{
    const cc_il_opcode_info *info = cc_il_describe(cc_il_at(body, ref)->instruction.opcode);
    return ref != CC_IL_END && info && info->flow == flow;
}

/* The first prefix of the tail call that `ret` completes, or CC_IL_END if it completes none. */
static cc_il_ref tail_call_before(const cc_il_body *body, cc_il_ref ret)
{
    cc_il_ref start = cc_il_at(body, ret)->previous;
    if (!has_flow(body, start, CC_IL_FLOW_CALL))
        return CC_IL_END;
    bool tail = false;
    while (has_flow(body, cc_il_at(body, start)->previous, CC_IL_FLOW_PREFIX)) {
        start = cc_il_at(body, start)->previous;
        tail = tail || cc_il_at(body, start)->instruction.opcode == CC_IL_TAIL;
    }
    return tail ? start : CC_IL_END;
}

static void probe_before(cc_il_body *body, cc_il_ref ref, const cc_il_probe *probe)
{
    cc_il_insert(body, ref, probe->code, probe->count, CC_IL_TAKE_ALL);
}

static void probe_return(cc_il_body *body, cc_il_ref ret, const cc_il_probe *probe)
{
    cc_il_ref tail_call = tail_call_before(body, ret);
    if (tail_call != CC_IL_END) {
        probe_before(body, tail_call, probe);
        if (!cc_il_at(body, ret)->labels[CC_IL_ROLE_TARGET])
            return;
        /* Branches to this ret need a probe too, but nothing may come between a tail call and its
         * ret, so the call gets a ret of its own. */
        const cc_il_instruction own_ret = {CC_IL_RET, 0};
        cc_il_insert(body, ret, &own_ret, 1, CC_IL_TAKE_NOTHING);
    }
    probe_before(body, ret, probe);
}

static void probe_exits(cc_il_body *body, const cc_il_probe *probe)
{
    for (cc_il_ref ref = cc_il_first(body); ref != CC_IL_END; ref = cc_il_next(body, ref)) {
        if (has_flow(body, ref, CC_IL_FLOW_RETURN))
            probe_return(body, ref, probe);
        else if (has_flow(body, ref, CC_IL_FLOW_JUMP))
            probe_before(body, ref, probe);
    }
}

bool cc_il_add_probes(cc_il_body *body, const cc_il_probe *on_entry, const cc_il_probe *on_exit,
                      cc_il_error *error)
{
    *error = (cc_il_error){0};
    if (!cc_il_probe_is_straight(on_entry) || !cc_il_probe_is_straight(on_exit))
        return cc_il_fail(error, CC_IL_ERROR_PROBE, 0);
    uint16_t need = on_entry->stack > on_exit->stack ? on_entry->stack : on_exit->stack;
    /* No instruction adds more than one value, so a small body cannot use a huge maxstack. */
    uint64_t used = body->maxstack, instructions = CC_COUNT(&body->nodes, cc_il_node);
    if (used + need > UINT16_MAX && used > instructions)
        used = instructions;
    if (used + need > UINT16_MAX)
        return cc_il_fail(error, CC_IL_ERROR_MAXSTACK, 0);

    body->maxstack = (uint32_t)used + need;
    if (on_exit->count > 0)
        probe_exits(body, on_exit);
    cc_il_insert(body, cc_il_first(body), on_entry->code, on_entry->count, CC_IL_TAKE_NOTHING);
    return !cc_il_body_failed(body) || cc_il_fail(error, CC_IL_ERROR_NO_MEMORY, 0);
}
