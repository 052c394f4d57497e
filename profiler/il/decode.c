#include "il/decode.h"

#include <stdlib.h>

#include "il/format.h"
#include "il/raw.h"

typedef struct decoder {
    const uint8_t *code;
    uint32_t code_size;
    cc_il_ref *starts; /* by offset: the instruction that starts there, or CC_IL_END */
    cc_il_body *body;
    cc_il_error *error;
} decoder;

/* Stores the displacements of a switch where its labels will be, and returns its operand. */
static int64_t store_cases(decoder *d, const cc_il_raw_instruction *raw)
{
    uint32_t count = cc_il_target_count(raw);
    int64_t operand = (int64_t)CC_COUNT(&d->body->cases, uint32_t);
    uint32_t *table = cc_buffer_extend(&d->body->cases, (1 + (size_t)count) * sizeof *table);
    if (table) {
        table[0] = count;
        for (uint32_t i = 0; i < count; i++)
            table[1 + i] = (uint32_t)(cc_il_target(d->code, raw, i) - raw->end);
    }
    return operand;
}

static bool read_instruction(decoder *d, uint32_t *offset)
{
    cc_il_raw_instruction raw;
    if (!cc_il_read_instruction(d->code, d->code_size, *offset, &raw))
        return cc_il_fail(d->error, CC_IL_ERROR_INSTRUCTION_TRUNCATED, *offset);
    if (!raw.info)
        return cc_il_fail(d->error, CC_IL_ERROR_OPCODE, *offset);

    cc_il_instruction instruction = {raw.opcode, raw.operand};
    if (raw.opcode == CC_IL_SWITCH)
        instruction.operand = store_cases(d, &raw);
    cc_il_ref ref = cc_il_insert(d->body, CC_IL_END, &instruction, 1, CC_IL_TAKE_NOTHING);
    if (cc_il_body_failed(d->body))
        return cc_il_fail(d->error, CC_IL_ERROR_NO_MEMORY, 0);
    cc_il_at(d->body, ref)->original_offset = *offset;
    d->starts[*offset] = ref;
    *offset = raw.end;
    return true;
}

static bool label_target(decoder *d, const cc_il_node *branch, int64_t displacement,
                         cc_il_label *label)
{
    int64_t target = cc_il_at(d->body, branch->next)->original_offset + displacement;
    if (target < 0 || target >= d->code_size)
        return cc_il_fail(d->error, CC_IL_ERROR_TARGET_OUTSIDE, branch->original_offset);
    if (d->starts[target] == CC_IL_END)
        return cc_il_fail(d->error, CC_IL_ERROR_TARGET_SPLITS, branch->original_offset);
    *label = cc_il_label_at(d->body, d->starts[target], CC_IL_ROLE_TARGET);
    return true;
}

static bool label_targets(decoder *d, cc_il_node *node)
{
    cc_il_operand operand = cc_il_describe(node->instruction.opcode)->operand;
    if (cc_il_is_branch(operand)) {
        cc_il_label label = 0;
        if (!label_target(d, node, node->instruction.operand, &label))
            return false;
        node->instruction.operand = label;
    } else if (operand == CC_IL_OPERAND_SWITCH) {
        uint32_t count;
        cc_il_label *cases = cc_il_cases(d->body, node->instruction.operand, &count);
        for (uint32_t i = 0; i < count; i++) {
            if (!label_target(d, node, (int32_t)cases[i], &cases[i]))
                return false;
        }
    }
    return true;
}

static bool read_code(decoder *d)
{
    d->starts = calloc(d->code_size, sizeof *d->starts);
    if (!d->starts)
        return cc_il_fail(d->error, CC_IL_ERROR_NO_MEMORY, 0);
    for (uint32_t offset = 0; offset < d->code_size;) {
        if (!read_instruction(d, &offset))
            return false;
    }
    cc_il_at(d->body, CC_IL_END)->original_offset = d->code_size;
    for (cc_il_ref ref = cc_il_first(d->body); ref != CC_IL_END; ref = cc_il_next(d->body, ref)) {
        if (!label_targets(d, cc_il_at(d->body, ref)))
            return false;
    }
    return true;
}

static bool label_boundary(decoder *d, uint64_t offset, cc_il_role role, cc_il_label *label)
{
    cc_il_ref ref = CC_IL_END;
    if (offset < d->code_size) {
        ref = d->starts[offset];
        if (ref == CC_IL_END)
            return cc_il_fail(d->error, CC_IL_ERROR_CLAUSE_SPLITS, offset);
    } else if (offset > d->code_size || role != CC_IL_ROLE_BLOCK_END) {
        return cc_il_fail(d->error, CC_IL_ERROR_CLAUSE_OUTSIDE, offset);
    }
    *label = cc_il_label_at(d->body, ref, role);
    return true;
}

static bool label_block(decoder *d, cc_il_range range, cc_il_block *block)
{
    if (range.start == range.end)
        return cc_il_fail(d->error, CC_IL_ERROR_CLAUSE_EMPTY, range.start);
    return label_boundary(d, range.start, CC_IL_ROLE_BLOCK_START, &block->start) &&
           label_boundary(d, range.end, CC_IL_ROLE_BLOCK_END, &block->end);
}

static bool add_clause(decoder *d, const cc_il_raw_clause *raw)
{
    if (!cc_il_is_clause_kind(raw->kind))
        return cc_il_fail(d->error, CC_IL_ERROR_CLAUSE_KIND, raw->try_block.start);
    cc_il_clause clause = {.kind = (cc_il_clause_kind)raw->kind};
    if (!label_block(d, raw->try_block, &clause.try_block) ||
        !label_block(d, raw->handler, &clause.handler))
        return false;
    if (raw->kind == CC_IL_CLAUSE_CATCH)
        clause.catch_type = raw->type_or_filter;
    if (raw->kind == CC_IL_CLAUSE_FILTER &&
        !label_boundary(d, raw->type_or_filter, CC_IL_ROLE_BLOCK_START, &clause.filter))
        return false;
    cc_buffer_append(&d->body->clauses, &clause, sizeof clause);
    return true;
}

static bool read_clauses(decoder *d, const uint8_t *bytes, size_t size, const cc_il_header *header)
{
    cc_buffer clauses = {0};
    size_t extent;
    bool ok = cc_il_read_sections(bytes, size, header, &clauses, &extent, d->error);
    for (size_t i = 0; ok && i < CC_COUNT(&clauses, cc_il_raw_clause); i++)
        ok = add_clause(d, &CC_ITEMS(&clauses, cc_il_raw_clause)[i]);
    d->body->clauses.failed |= clauses.failed;
    cc_buffer_free(&clauses);
    return ok;
}

static bool read_body(decoder *d, const uint8_t *bytes, size_t size)
{
    if (!cc_il_body_init(d->body))
        return cc_il_fail(d->error, CC_IL_ERROR_NO_MEMORY, 0);
    cc_il_header header;
    if (!cc_il_read_header(bytes, size, &header, d->error))
        return false;
    d->code = bytes + header.size;
    d->code_size = header.code_size;
    d->body->fat = header.fat;
    d->body->init_locals = header.init_locals;
    d->body->maxstack = header.maxstack;
    d->body->locals_token = header.locals_token;
    if (!read_code(d) || !read_clauses(d, bytes, size, &header))
        return false;
    return !cc_il_body_failed(d->body) || cc_il_fail(d->error, CC_IL_ERROR_NO_MEMORY, 0);
}

bool cc_il_decode(const uint8_t *bytes, size_t size, cc_il_body *body, cc_il_error *error)
{
    *error = (cc_il_error){0};
    decoder d = {.body = body, .error = error};
    bool ok = read_body(&d, bytes, size);
    free(d.starts);
    if (!ok)
        cc_il_body_free(body);
    return ok;
}
