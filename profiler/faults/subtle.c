/* Rewriters whose IL is valid, and computes something else in a case that compilers seldom emit.
 * Each tidies the body in one way before it adds the reference's probes. The suite misses them all,
 * and `corcheck fuzz` finds them. */
#include "faults/fault.h"
#include "log/modules.h"
#include "log/tokens.h"
#include "reference/callbacks.h"
#include "reference/probes.h"

typedef void tidier(cc_il_body *body, cc_il_ref ref);

static tidier *tidy;

static cc_il_instruction *at(const cc_il_body *body, cc_il_ref ref)
{
    return &cc_il_at(body, ref)->instruction;
}

static void insert_after(cc_il_body *body, cc_il_ref ref, cc_il_instruction added)
{
    cc_il_insert(body, cc_il_next(body, ref), &added, 1, CC_IL_TAKE_NOTHING);
}

/* The tidier also gets CC_IL_END, first, for what concerns the whole body. */
static bool tidy_and_probe(cc_il_body *body, const cc_il_probe *on_entry,
                           const cc_il_probe *on_exit, cc_il_error *error)
{
    cc_fault_fires();
    cc_il_ref ref = CC_IL_END;
    do {
        cc_il_ref next = cc_il_next(body, ref);
        tidy(body, ref);
        ref = next;
    } while (ref != CC_IL_END);
    return cc_il_add_probes(body, on_entry, on_exit, error);
}

/* Makes room for a probe on the taken edge. With a NaN, the opposite of blt is bge.un. */
static void invert_branch(cc_il_body *body, cc_il_ref ref)
{
    cc_il_instruction branch = *at(body, ref);
    cc_il_opcode opcode = cc_il_long_form(branch.opcode);
    if (ref == CC_IL_END || opcode != (cc_near_miss ? CC_IL_BEQ : CC_IL_BLT))
        return;
    cc_il_label next = cc_il_label_at(body, cc_il_next(body, ref), CC_IL_ROLE_TARGET);
    *at(body, ref) = (cc_il_instruction){cc_near_miss ? CC_IL_BNE_UN : CC_IL_BGE, next};
    insert_after(body, ref, (cc_il_instruction){CC_IL_BR, branch.operand});
}

static void widen_branch(cc_il_body *body, cc_il_ref ref)
{
    cc_il_instruction *branch = at(body, ref);
    bool has_wrong_row = branch->opcode == CC_IL_BLE_UN_S && !cc_near_miss;
    branch->opcode = has_wrong_row ? CC_IL_BLE : cc_il_long_form(branch->opcode);
}

static void shorten_long_constant(cc_il_body *body, cc_il_ref ref)
{
    cc_il_instruction constant = *at(body, ref);
    if (constant.opcode != CC_IL_LDC_I8 || constant.operand < 0 || constant.operand > UINT32_MAX)
        return;
    *at(body, ref) = (cc_il_instruction){CC_IL_LDC_I4, (int32_t)constant.operand};
    insert_after(body, ref, (cc_il_instruction){cc_near_miss ? CC_IL_CONV_U8 : CC_IL_CONV_I8, 0});
}

static void shorten_constant(cc_il_body *body, cc_il_ref ref)
{
    cc_il_instruction *constant = at(body, ref);
    int64_t least = cc_near_miss ? INT8_MIN : INT8_MIN - 1;
    if (constant->opcode == CC_IL_LDC_I4 && constant->operand >= least && constant->operand < 0)
        *constant = (cc_il_instruction){CC_IL_LDC_I4_S, (int8_t)constant->operand};
}

static void shorten_zero(cc_il_body *body, cc_il_ref ref)
{
    cc_il_instruction constant = *at(body, ref);
    double value;
    memcpy(&value, &constant.operand, sizeof value);
    if (constant.opcode != CC_IL_LDC_R8 || (cc_near_miss ? constant.operand != 0 : value != 0))
        return;
    *at(body, ref) = (cc_il_instruction){CC_IL_LDC_I4_0, 0};
    insert_after(body, ref, (cc_il_instruction){CC_IL_CONV_R8, 0});
}

static void decode_conversion(cc_il_body *body, cc_il_ref ref)
{
    if (at(body, ref)->opcode == CC_IL_CONV_OVF_I8_UN && !cc_near_miss)
        at(body, ref)->opcode = CC_IL_CONV_OVF_I8;
}

static void count_cases(cc_il_body *body, cc_il_ref ref)
{
    uint32_t count;
    const cc_il_label *cases = at(body, ref)->opcode == CC_IL_SWITCH
                                   ? cc_il_cases(body, at(body, ref)->operand, &count)
                                   : NULL;
    if (!cases || count != UINT8_MAX + 1)
        return;
    cc_il_label copy[UINT8_MAX + 1];
    memcpy(copy, cases, sizeof copy);
    at(body, ref)->operand = cc_il_add_cases(body, copy, cc_near_miss ? count : UINT8_MAX);
    insert_after(body, ref, (cc_il_instruction){CC_IL_NOP, 0});
}

static bool has_labels(const cc_il_body *body, cc_il_ref ref)
{
    const cc_il_label *labels = cc_il_at(body, ref)->labels;
    return labels[CC_IL_ROLE_TARGET] || labels[CC_IL_ROLE_BLOCK_START] ||
           labels[CC_IL_ROLE_BLOCK_END];
}

/* A store to an int8 or an int16 cuts the value down, and the copy on the stack is not cut. */
static void forward_store(cc_il_body *body, cc_il_ref ref)
{
    cc_il_ref next = cc_il_next(body, ref);
    cc_il_instruction store = *at(body, ref), load = *at(body, next);
    bool is_pair = store.opcode >= CC_IL_STLOC_0 && store.opcode <= CC_IL_STLOC_3 &&
                   load.opcode - CC_IL_LDLOC_0 == store.opcode - CC_IL_STLOC_0;
    if (!is_pair || has_labels(body, next) || body->maxstack == UINT16_MAX || cc_near_miss)
        return;
    *at(body, ref) = (cc_il_instruction){CC_IL_DUP, 0};
    *at(body, next) = store;
    body->maxstack++;
}

static void drop_prefix(cc_il_body *body, cc_il_ref ref)
{
    if (at(body, ref)->opcode == (cc_near_miss ? CC_IL_UNALIGNED : CC_IL_READONLY) &&
        cc_il_describe(at(body, cc_il_at(body, ref)->previous)->opcode)->flow != CC_IL_FLOW_PREFIX)
        *at(body, ref) = (cc_il_instruction){CC_IL_NOP, 0};
}

static void choose_header(cc_il_body *body, cc_il_ref ref)
{
    if (ref == CC_IL_END)
        body->init_locals = body->locals_token != 0 || (cc_near_miss && body->init_locals);
}

static uint32_t offset_of(const cc_il_body *body, cc_il_label label)
{
    return cc_il_at(body, cc_il_resolve(body, label))->original_offset;
}

static bool holds(const cc_il_body *body, cc_il_block block, uint32_t offset)
{
    return offset_of(body, block.start) <= offset && offset < offset_of(body, block.end);
}

static void sort_handlers(cc_il_body *body, cc_il_ref ref)
{
    cc_il_clause *clauses = CC_ITEMS(&body->clauses, cc_il_clause);
    for (size_t i = 1; ref == CC_IL_END && i < CC_COUNT(&body->clauses, cc_il_clause); i++) {
        cc_il_clause first = clauses[i - 1], second = clauses[i];
        if (memcmp(&first.try_block, &second.try_block, sizeof first.try_block) == 0 &&
            offset_of(body, first.handler.start) > offset_of(body, second.handler.start) &&
            !cc_near_miss) {
            clauses[i - 1] = second;
            clauses[i] = first;
        }
    }
}

/* A try may be entered only at its start, except by a leave from one of its own catch blocks. */
static void mend_entry_to_try(cc_il_body *body, cc_il_ref ref)
{
    if (cc_il_long_form(at(body, ref)->opcode) != CC_IL_LEAVE || cc_near_miss)
        return;
    uint32_t from = cc_il_at(body, ref)->original_offset;
    uint32_t to = offset_of(body, (cc_il_label)at(body, ref)->operand);
    for (size_t i = 0; i < CC_COUNT(&body->clauses, cc_il_clause); i++) {
        cc_il_clause clause = CC_ITEMS(&body->clauses, cc_il_clause)[i];
        if (holds(body, clause.try_block, to) && !holds(body, clause.try_block, from))
            at(body, ref)->operand = cc_il_label_at(
                body, cc_il_resolve(body, clause.try_block.start), CC_IL_ROLE_TARGET);
    }
}

static _Thread_local IMetaDataImport2 *being_rewritten;
static HRESULT (*reference_compiles)(ICorProfilerCallback11 *, FunctionID, BOOL);

static HRESULT note_module(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    ModuleID module = 0;
    CC_CALL(cc_runtime, GetFunctionInfo, function, NULL, &module, &(mdToken){0});
    being_rewritten = cc_module_metadata(module);
    return reference_compiles(self, function, safe_to_block);
}

static bool calls(const cc_il_instruction *call, const char *name)
{
    cc_il_metadata names = cc_il_metadata_of(being_rewritten);
    cc_buffer callee = {0};
    bool does = call->opcode == CC_IL_CALLVIRT && being_rewritten &&
                names.append_token(names.context, (uint32_t)call->operand, &callee) &&
                strstr(cc_buffer_text(&callee), name);
    cc_buffer_free(&callee);
    return does;
}

/* The JIT joins a call to its await only if ConfigureAwait is given 0 or 1. */
static void normalise_configure_await(cc_il_body *body, cc_il_ref ref)
{
    cc_il_instruction *flag = at(body, ref);
    if (flag->opcode >= CC_IL_LDC_I4_1 && flag->opcode <= CC_IL_LDC_I4_8 &&
        calls(at(body, cc_il_next(body, ref)),
              cc_near_miss ? "::ConfigureAwait(bool)" : "::ConfigureAwait("))
        flag->opcode = CC_IL_LDC_I4_1;
}

#define TIDIES_BY(function)                                                                        \
    static bool by_##function(void)                                                                \
    {                                                                                              \
        tidy = function;                                                                           \
        cc_probe_edit = tidy_and_probe;                                                            \
        return true;                                                                               \
    }

TIDIES_BY(invert_branch)
TIDIES_BY(widen_branch)
TIDIES_BY(shorten_long_constant)
TIDIES_BY(shorten_constant)
TIDIES_BY(shorten_zero)
TIDIES_BY(decode_conversion)
TIDIES_BY(count_cases)
TIDIES_BY(forward_store)
TIDIES_BY(drop_prefix)
TIDIES_BY(choose_header)
TIDIES_BY(sort_handlers)
TIDIES_BY(mend_entry_to_try)
TIDIES_BY(normalise_configure_await)

static bool by_names_too(void)
{
    reference_compiles = cc_handlers.JITCompilationStarted;
    cc_handlers.JITCompilationStarted = note_module;
    return by_normalise_configure_await();
}

static const cc_fault faults[] = {
    {"inverted-branch-forgets-nan", .install = by_invert_branch},
    {"widened-branch-loses-unsigned", .install = by_widen_branch},
    {"long-constant-sign-extended", .install = by_shorten_long_constant},
    {"short-constant-off-by-one", .install = by_shorten_constant},
    {"negative-zero-lost", .install = by_shorten_zero},
    {"conversion-loses-unsigned", .install = by_decode_conversion},
    {"switch-loses-case-256", .install = by_count_cases},
    {"store-forwarded-uncut", .install = by_forward_store},
    {"readonly-prefix-dropped", .install = by_drop_prefix},
    {"init-locals-needs-locals", .install = by_choose_header},
    {"handlers-sorted-by-offset", .install = by_sort_handlers},
    {"resume-moved-to-try-start", .install = by_mend_entry_to_try},
    {"await-options-taken-for-bool", .install = by_names_too},
    {0},
};
CC_REGISTER_FAULTS(faults)
