/* Widening one branch can put another out of range, so laying out again until nothing changes
 * would take a pass for each link of such a chain. But a branch that is still short spans at most
 * 128 bytes, so a widening affects only its near neighbours, and a work list visits just those. */
#include "il/layout.h"

#include <stdlib.h>

#include "il/format.h"

enum {
    SHORT_BRANCH_SIZE = 2,
    WIDENING = 3, /* bytes that a branch gains */
    SHORT_REACH = INT8_MAX + SHORT_BRANCH_SIZE
};

/* The offsets are those from before any widening. */
typedef struct short_branch {
    cc_il_ref ref;
    uint32_t offset;
    uint32_t target;
    int64_t displacement; /* with the widenings so far */
    struct short_branch *next_pending;
} short_branch;

typedef struct relaxation {
    cc_il_layout *layout;
    short_branch *branches; /* in code order */
    size_t count;
    short_branch *pending; /* widened, but not yet accounted for in their neighbours */
} relaxation;

uint32_t cc_il_label_offset(const cc_il_layout *layout, cc_il_label label)
{
    return layout->places[cc_il_resolve(layout->body, label)].offset;
}

static bool operand_fits(cc_il_operand operand, int64_t value)
{
    size_t size = cc_il_operand_size(operand);
    if (operand == CC_IL_OPERAND_INT8)
        return value >= INT8_MIN && value <= INT8_MAX;
    if (operand == CC_IL_OPERAND_INT32) /* IL does not tell signed from unsigned */
        return value >= INT32_MIN && value <= UINT32_MAX;
    return size == sizeof value || (uint64_t)value >> 8 * size == 0;
}

static bool is_instruction(const cc_il_body *body, int64_t label)
{
    return cc_il_has_label(body, label) && cc_il_resolve(body, (cc_il_label)label) != CC_IL_END;
}

/* Checks an instruction, which may have come from the caller, and gives its size. */
static cc_il_error_code measure(const cc_il_body *body, cc_il_opcode opcode, int64_t operand,
                                uint64_t *size)
{
    const cc_il_opcode_info *info = cc_il_describe(opcode);
    if (!info)
        return CC_IL_ERROR_OPCODE;
    *size = cc_il_opcode_size(opcode) + cc_il_operand_size(info->operand);
    if (cc_il_is_branch(info->operand))
        return is_instruction(body, operand) ? CC_IL_OK : CC_IL_ERROR_TARGET_OUTSIDE;
    if (info->operand != CC_IL_OPERAND_SWITCH)
        return operand_fits(info->operand, operand) ? CC_IL_OK : CC_IL_ERROR_OPERAND;

    uint32_t count;
    const cc_il_label *cases = cc_il_cases(body, operand, &count);
    if (!cases)
        return CC_IL_ERROR_OPERAND;
    *size += (uint64_t)count * CC_IL_CASE_SIZE;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_instruction(body, cases[i]))
            return CC_IL_ERROR_TARGET_OUTSIDE;
    }
    return CC_IL_OK;
}

static bool assign_offsets(cc_il_layout *layout, cc_il_error *error)
{
    const cc_il_body *body = layout->body;
    uint64_t offset = 0;
    for (cc_il_ref ref = cc_il_first(body); ref != CC_IL_END; ref = cc_il_next(body, ref)) {
        cc_il_place *place = &layout->places[ref];
        uint64_t size = 0;
        cc_il_error_code code =
            measure(body, place->opcode, cc_il_at(body, ref)->instruction.operand, &size);
        if (code != CC_IL_OK)
            return cc_il_fail(error, code, offset);
        place->offset = (uint32_t)offset;
        offset += size;
        if (offset > CC_IL_MAX_CODE)
            return cc_il_fail(error, CC_IL_ERROR_TOO_LARGE, 0);
    }
    layout->code_size = (uint32_t)offset;
    layout->places[CC_IL_END].offset = layout->code_size;
    return true;
}

static void find_short_branches(const cc_il_layout *layout, cc_buffer *branches)
{
    const cc_il_body *body = layout->body;
    for (cc_il_ref ref = cc_il_first(body); ref != CC_IL_END; ref = cc_il_next(body, ref)) {
        cc_il_instruction instruction = cc_il_at(body, ref)->instruction;
        if (cc_il_long_form(instruction.opcode) == instruction.opcode)
            continue;
        short_branch branch = {
            .ref = ref,
            .offset = layout->places[ref].offset,
            .target = cc_il_label_offset(layout, (cc_il_label)instruction.operand),
        };
        branch.displacement = (int64_t)branch.target - branch.offset - SHORT_BRANCH_SIZE;
        cc_buffer_append(branches, &branch, sizeof branch);
    }
}

static void widen_if_needed(relaxation *r, short_branch *branch)
{
    cc_il_opcode *opcode = &r->layout->places[branch->ref].opcode;
    cc_il_opcode long_form = cc_il_long_form(*opcode);
    if (*opcode == long_form || operand_fits(CC_IL_OPERAND_INT8, branch->displacement))
        return;
    *opcode = long_form;
    branch->next_pending = r->pending;
    r->pending = branch;
}

/* Lengthens the branches that cross the one at `index`, which has been widened. */
static void stretch_neighbours(relaxation *r, size_t index)
{
    uint32_t offset = r->branches[index].offset;
    for (size_t i = index; i-- > 0 && offset - r->branches[i].offset <= SHORT_REACH;) {
        if (r->branches[i].target > offset) {
            r->branches[i].displacement += WIDENING;
            widen_if_needed(r, &r->branches[i]);
        }
    }
    for (size_t i = index + 1; i < r->count && r->branches[i].offset - offset <= SHORT_REACH; i++) {
        if (r->branches[i].target <= offset) {
            r->branches[i].displacement -= WIDENING;
            widen_if_needed(r, &r->branches[i]);
        }
    }
}

static bool relax(cc_il_layout *layout, cc_il_error *error)
{
    cc_buffer branches = {0};
    find_short_branches(layout, &branches);
    relaxation r = {
        .layout = layout,
        .branches = CC_ITEMS(&branches, short_branch),
        .count = CC_COUNT(&branches, short_branch),
    };
    for (size_t i = 0; i < r.count; i++)
        widen_if_needed(&r, &r.branches[i]);
    bool widened = r.pending != NULL;
    while (r.pending) {
        short_branch *branch = r.pending;
        r.pending = branch->next_pending;
        stretch_neighbours(&r, (size_t)(branch - r.branches));
    }
    bool failed = branches.failed;
    cc_buffer_free(&branches);
    if (failed)
        return cc_il_fail(error, CC_IL_ERROR_NO_MEMORY, 0);
    return !widened || assign_offsets(layout, error);
}

static bool check_block(const cc_il_layout *layout, cc_il_block block, cc_il_error *error)
{
    if (!cc_il_has_label(layout->body, block.start) || !cc_il_has_label(layout->body, block.end))
        return cc_il_fail(error, CC_IL_ERROR_CLAUSE_OUTSIDE, layout->code_size);
    uint32_t start = cc_il_label_offset(layout, block.start);
    if (start >= cc_il_label_offset(layout, block.end))
        return cc_il_fail(error, CC_IL_ERROR_CLAUSE_EMPTY, start);
    return true;
}

static bool check_clauses(const cc_il_layout *layout, cc_il_error *error)
{
    const cc_il_body *body = layout->body;
    for (size_t i = 0; i < CC_COUNT(&body->clauses, cc_il_clause); i++) {
        const cc_il_clause *clause = &CC_ITEMS(&body->clauses, cc_il_clause)[i];
        if (!check_block(layout, clause->try_block, error) ||
            !check_block(layout, clause->handler, error))
            return false;
        if (!cc_il_is_clause_kind(clause->kind))
            return cc_il_fail(error, CC_IL_ERROR_CLAUSE_KIND,
                              cc_il_label_offset(layout, clause->try_block.start));
        if (clause->kind == CC_IL_CLAUSE_FILTER && !is_instruction(body, clause->filter))
            return cc_il_fail(error, CC_IL_ERROR_CLAUSE_OUTSIDE, layout->code_size);
    }
    return true;
}

static void choose_header(cc_il_layout *layout)
{
    const cc_il_body *body = layout->body;
    /* init_locals matters even with no locals, since it also zeroes what localloc returns. */
    layout->fat = body->fat || layout->code_size > CC_IL_TINY_MAX_CODE ||
                  body->maxstack > CC_IL_TINY_MAXSTACK || body->locals_token != 0 ||
                  body->init_locals || body->clauses.size > 0;
    layout->maxstack = layout->fat ? body->maxstack : CC_IL_TINY_MAXSTACK;
}

bool cc_il_lay_out(const cc_il_body *body, cc_il_layout *layout, cc_il_error *error)
{
    *error = (cc_il_error){0};
    *layout = (cc_il_layout){.body = body};
    size_t count = CC_COUNT(&body->nodes, cc_il_node);
    if (cc_il_body_failed(body))
        return cc_il_fail(error, CC_IL_ERROR_NO_MEMORY, 0);
    if (count <= 1)
        return cc_il_fail(error, CC_IL_ERROR_NO_CODE, 0);
    if (body->maxstack > UINT16_MAX)
        return cc_il_fail(error, CC_IL_ERROR_MAXSTACK, 0);
    layout->places = calloc(count, sizeof *layout->places);
    if (!layout->places)
        return cc_il_fail(error, CC_IL_ERROR_NO_MEMORY, 0);
    for (cc_il_ref ref = 0; ref < count; ref++)
        layout->places[ref].opcode = cc_il_at(body, ref)->instruction.opcode;

    if (!assign_offsets(layout, error) || !relax(layout, error) || !check_clauses(layout, error)) {
        cc_il_layout_free(layout);
        return false;
    }
    choose_header(layout);
    return true;
}

void cc_il_layout_free(cc_il_layout *layout)
{
    free(layout->places);
    *layout = (cc_il_layout){0};
}
