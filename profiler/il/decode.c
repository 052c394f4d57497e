/* Two passes over the code: the first finds the instructions, and the second, knowing where each
 * starts, turns displacements into labels. */
#include "il/decode.h"

#include <stdlib.h>

#include "il/format.h"

typedef struct decoder {
    const uint8_t *bytes;
    size_t position; /* of the next byte to read; never beyond `size` */
    size_t size;
    size_t code_start;
    uint32_t code_size;
    bool has_sections;
    cc_il_ref *starts; /* by IL offset: the instruction that starts there, else CC_IL_END */
    cc_il_body *body;
    cc_il_error *error;
} decoder;

static size_t remaining(const decoder *d)
{
    return d->size - d->position;
}

/* Reads a little-endian number. The caller has checked that the bytes are there. */
static uint64_t take(decoder *d, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)d->bytes[d->position++] << 8 * i;
    return value;
}

static bool read_fat_header(decoder *d)
{
    if (d->size < CC_IL_FAT_HEADER_SIZE)
        return cc_il_fail(d->error, CC_IL_ERROR_HEADER_TRUNCATED, d->size);
    uint64_t flags = take(d, 2);
    d->has_sections = flags & CC_IL_FAT_HAS_SECTIONS;
    d->body->fat = true;
    d->body->init_locals = flags & CC_IL_FAT_INIT_LOCALS;
    d->body->maxstack = (uint32_t)take(d, 2);
    d->code_size = (uint32_t)take(d, 4);
    d->body->locals_token = (uint32_t)take(d, 4);

    size_t header_size = (flags >> CC_IL_FAT_WORDS_SHIFT) * 4;
    if (header_size < CC_IL_FAT_HEADER_SIZE)
        return cc_il_fail(d->error, CC_IL_ERROR_HEADER_SIZE, 1);
    if (header_size > d->size)
        return cc_il_fail(d->error, CC_IL_ERROR_HEADER_TRUNCATED, d->size);
    d->position = header_size;
    return true;
}

static bool read_header(decoder *d)
{
    if (d->size == 0)
        return cc_il_fail(d->error, CC_IL_ERROR_HEADER_TRUNCATED, 0);
    if (d->bytes[0] % (1 << CC_IL_TINY_TAG_BITS) == CC_IL_TINY_TAG) {
        d->code_size = (uint32_t)take(d, 1) >> CC_IL_TINY_TAG_BITS;
        d->body->maxstack = CC_IL_TINY_MAXSTACK;
    } else if ((d->bytes[0] & CC_IL_FAT_TAG_MASK) != CC_IL_FAT_TAG) {
        return cc_il_fail(d->error, CC_IL_ERROR_HEADER_FORMAT, 0);
    } else if (!read_fat_header(d)) {
        return false;
    }
    d->code_start = d->position;
    if (d->code_size == 0)
        return cc_il_fail(d->error, CC_IL_ERROR_NO_CODE, 0);
    if (d->code_size > remaining(d))
        return cc_il_fail(d->error, CC_IL_ERROR_CODE_TRUNCATED, d->size);
    if (d->code_size > CC_IL_MAX_CODE)
        return cc_il_fail(d->error, CC_IL_ERROR_TOO_LARGE, 0);
    return true;
}

static size_t code_remaining(const decoder *d)
{
    return d->code_start + d->code_size - d->position;
}

static int64_t take_operand(decoder *d, cc_il_operand operand)
{
    uint64_t bits = take(d, cc_il_operand_size(operand));
    switch (operand) {
    case CC_IL_OPERAND_INT8:
    case CC_IL_OPERAND_BRANCH8:
        return (int8_t)bits;
    case CC_IL_OPERAND_INT32:
    case CC_IL_OPERAND_BRANCH32:
        return (int32_t)bits;
    default:
        return (int64_t)bits;
    }
}

/* Stores the displacements of a switch where its labels will be, and returns its operand. */
static int64_t take_cases(decoder *d, uint32_t count)
{
    int64_t operand = (int64_t)CC_COUNT(&d->body->cases, uint32_t);
    uint32_t *table = cc_buffer_extend(&d->body->cases, (1 + (size_t)count) * sizeof *table);
    if (table) {
        table[0] = count;
        for (uint32_t i = 0; i < count; i++)
            table[1 + i] = (uint32_t)take(d, CC_IL_CASE_SIZE);
    }
    return operand;
}

static bool read_instruction(decoder *d)
{
    uint32_t offset = (uint32_t)(d->position - d->code_start);
    uint32_t encoding = (uint32_t)take(d, 1);
    if (encoding == CC_IL_ESCAPE) {
        if (code_remaining(d) == 0)
            return cc_il_fail(d->error, CC_IL_ERROR_INSTRUCTION_TRUNCATED, offset);
        encoding = encoding << 8 | (uint32_t)take(d, 1);
    }
    const cc_il_opcode_info *info = cc_il_describe(encoding);
    if (!info)
        return cc_il_fail(d->error, CC_IL_ERROR_OPCODE, offset);
    if (cc_il_operand_size(info->operand) > code_remaining(d))
        return cc_il_fail(d->error, CC_IL_ERROR_INSTRUCTION_TRUNCATED, offset);

    cc_il_instruction instruction = {(cc_il_opcode)encoding, take_operand(d, info->operand)};
    if (info->operand == CC_IL_OPERAND_SWITCH) {
        uint32_t count = (uint32_t)instruction.operand;
        if (count > code_remaining(d) / CC_IL_CASE_SIZE)
            return cc_il_fail(d->error, CC_IL_ERROR_INSTRUCTION_TRUNCATED, offset);
        instruction.operand = take_cases(d, count);
    }
    cc_il_ref ref = cc_il_insert(d->body, CC_IL_END, &instruction, 1, CC_IL_TAKE_NOTHING);
    if (cc_il_body_failed(d->body))
        return cc_il_fail(d->error, CC_IL_ERROR_NO_MEMORY, 0);
    cc_il_at(d->body, ref)->original_offset = offset;
    d->starts[offset] = ref;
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
    while (code_remaining(d) > 0) {
        if (!read_instruction(d))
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

static bool read_block(decoder *d, bool fat, cc_il_block *block)
{
    uint64_t start = take(d, fat ? 4 : 2);
    uint64_t length = take(d, fat ? 4 : 1);
    if (length == 0)
        return cc_il_fail(d->error, CC_IL_ERROR_CLAUSE_EMPTY, start);
    return label_boundary(d, start, CC_IL_ROLE_BLOCK_START, &block->start) &&
           label_boundary(d, start + length, CC_IL_ROLE_BLOCK_END, &block->end);
}

static bool read_clause(decoder *d, bool fat)
{
    uint64_t kind = take(d, fat ? 4 : 2);
    if (!cc_il_is_clause_kind(kind))
        return cc_il_fail(d->error, CC_IL_ERROR_CLAUSE_KIND, take(d, fat ? 4 : 2));
    cc_il_clause clause = {.kind = (cc_il_clause_kind)kind};
    if (!read_block(d, fat, &clause.try_block) || !read_block(d, fat, &clause.handler))
        return false;
    uint32_t type_or_filter = (uint32_t)take(d, 4);
    if (kind == CC_IL_CLAUSE_CATCH)
        clause.catch_type = type_or_filter;
    if (kind == CC_IL_CLAUSE_FILTER &&
        !label_boundary(d, type_or_filter, CC_IL_ROLE_BLOCK_START, &clause.filter))
        return false;
    cc_buffer_append(&d->body->clauses, &clause, sizeof clause);
    return true;
}

static bool read_section(decoder *d)
{
    size_t start = d->position + cc_il_padding(d->position);
    if (start + CC_IL_SECTION_HEADER_SIZE > d->size)
        return cc_il_fail(d->error, CC_IL_ERROR_SECTION_TRUNCATED, start);
    d->position = start;
    uint64_t flags = take(d, 1);
    bool fat = flags & CC_IL_SECTION_FAT;
    size_t size = take(d, fat ? 3 : 1);
    d->position = start + CC_IL_SECTION_HEADER_SIZE;
    d->has_sections = flags & CC_IL_SECTION_HAS_NEXT;

    size_t count = 0;
    if ((flags & CC_IL_SECTION_KIND_MASK) == CC_IL_SECTION_CLAUSES) {
        /* Rounding down also reads a size that leaves out the header, as some compilers write. */
        size_t clause_size = fat ? CC_IL_FAT_CLAUSE_SIZE : CC_IL_SMALL_CLAUSE_SIZE;
        count = size / clause_size;
        size = CC_IL_SECTION_HEADER_SIZE + count * clause_size;
    }
    if (size < CC_IL_SECTION_HEADER_SIZE)
        return cc_il_fail(d->error, CC_IL_ERROR_SECTION_SIZE, start);
    if (size > d->size - start)
        return cc_il_fail(d->error, CC_IL_ERROR_SECTION_TRUNCATED, start);
    for (size_t i = 0; i < count; i++) {
        if (!read_clause(d, fat))
            return false;
    }
    d->position = start + size;
    return true;
}

static bool read_body(decoder *d)
{
    if (!cc_il_body_init(d->body))
        return cc_il_fail(d->error, CC_IL_ERROR_NO_MEMORY, 0);
    if (!read_header(d) || !read_code(d))
        return false;
    while (d->has_sections) {
        if (!read_section(d))
            return false;
    }
    return !cc_il_body_failed(d->body) || cc_il_fail(d->error, CC_IL_ERROR_NO_MEMORY, 0);
}

bool cc_il_decode(const uint8_t *bytes, size_t size, cc_il_body *body, cc_il_error *error)
{
    *error = (cc_il_error){0};
    decoder d = {.bytes = bytes, .size = size, .body = body, .error = error};
    bool ok = read_body(&d);
    free(d.starts);
    if (!ok)
        cc_il_body_free(body);
    return ok;
}
