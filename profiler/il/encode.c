#include "il/encode.h"

#include "il/format.h"
#include "il/layout.h"

/* Appends the low `size` bytes of `value`, little-endian. */
static void put(cc_buffer *out, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
    cc_buffer_append(out, bytes, size);
}

static void write_header(const cc_il_layout *layout, cc_buffer *out)
{
    const cc_il_body *body = layout->body;
    if (!layout->fat) {
        put(out, layout->code_size << CC_IL_TINY_TAG_BITS | CC_IL_TINY_TAG, 1);
        return;
    }
    unsigned flags = CC_IL_FAT_HEADER_SIZE / 4 << CC_IL_FAT_WORDS_SHIFT | CC_IL_FAT_TAG;
    if (body->init_locals)
        flags |= CC_IL_FAT_INIT_LOCALS;
    if (body->clauses.size > 0)
        flags |= CC_IL_FAT_HAS_SECTIONS;
    put(out, flags, 2);
    put(out, layout->maxstack, 2);
    put(out, layout->code_size, 4);
    put(out, body->locals_token, 4);
}

static void write_instruction(const cc_il_layout *layout, cc_il_ref ref, cc_buffer *out)
{
    const cc_il_node *node = cc_il_at(layout->body, ref);
    cc_il_opcode opcode = layout->places[ref].opcode;
    if (cc_il_opcode_size(opcode) == 2)
        put(out, CC_IL_ESCAPE, 1);
    put(out, opcode, 1);

    cc_il_operand operand = cc_il_describe(opcode)->operand;
    size_t size = cc_il_operand_size(operand);
    int64_t value = node->instruction.operand;
    uint32_t end = layout->places[node->next].offset; /* displacements count from here */
    if (cc_il_is_branch(operand)) {
        put(out, cc_il_label_offset(layout, (cc_il_label)value) - end, size);
    } else if (operand == CC_IL_OPERAND_SWITCH) {
        uint32_t count;
        const cc_il_label *cases = cc_il_cases(layout->body, value, &count);
        put(out, count, size);
        for (uint32_t i = 0; i < count; i++)
            put(out, cc_il_label_offset(layout, cases[i]) - end, CC_IL_CASE_SIZE);
    } else {
        put(out, (uint64_t)value, size);
    }
}

static bool block_is_small(const cc_il_layout *layout, cc_il_block block)
{
    uint32_t start = cc_il_label_offset(layout, block.start);
    return start <= UINT16_MAX && cc_il_label_offset(layout, block.end) - start <= UINT8_MAX;
}

static bool clauses_are_small(const cc_il_layout *layout, const cc_il_clause *clauses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!block_is_small(layout, clauses[i].try_block) ||
            !block_is_small(layout, clauses[i].handler))
            return false;
    }
    return CC_IL_SECTION_HEADER_SIZE + count * CC_IL_SMALL_CLAUSE_SIZE <=
           CC_IL_SMALL_SECTION_MAX_SIZE;
}

static void write_block(const cc_il_layout *layout, cc_il_block block, bool fat, cc_buffer *out)
{
    uint32_t start = cc_il_label_offset(layout, block.start);
    put(out, start, fat ? 4 : 2);
    put(out, cc_il_label_offset(layout, block.end) - start, fat ? 4 : 1);
}

static void write_clause(const cc_il_layout *layout, const cc_il_clause *clause, bool fat,
                         cc_buffer *out)
{
    put(out, clause->kind, fat ? 4 : 2);
    write_block(layout, clause->try_block, fat, out);
    write_block(layout, clause->handler, fat, out);
    if (clause->kind == CC_IL_CLAUSE_FILTER)
        put(out, cc_il_label_offset(layout, clause->filter), 4);
    else
        put(out, clause->kind == CC_IL_CLAUSE_CATCH ? clause->catch_type : 0, 4);
}

static bool write_clauses(const cc_il_layout *layout, cc_buffer *out, cc_il_error *error)
{
    const cc_il_clause *clauses = CC_ITEMS(&layout->body->clauses, cc_il_clause);
    size_t count = CC_COUNT(&layout->body->clauses, cc_il_clause);
    if (count == 0)
        return true;
    bool fat = !clauses_are_small(layout, clauses, count);
    size_t size =
        CC_IL_SECTION_HEADER_SIZE + count * (fat ? CC_IL_FAT_CLAUSE_SIZE : CC_IL_SMALL_CLAUSE_SIZE);
    if (size > CC_IL_FAT_SECTION_MAX_SIZE)
        return cc_il_fail(error, CC_IL_ERROR_TOO_LARGE, 0);

    put(out, 0, cc_il_padding(CC_IL_FAT_HEADER_SIZE + (size_t)layout->code_size));
    put(out, CC_IL_SECTION_CLAUSES | (fat ? CC_IL_SECTION_FAT : 0), 1);
    put(out, size, 3); /* in a small section the upper two bytes are reserved, and zero */
    for (size_t i = 0; i < count; i++)
        write_clause(layout, &clauses[i], fat, out);
    return true;
}

static bool write_body(const cc_il_layout *layout, cc_buffer *out, cc_buffer *map,
                       cc_il_error *error)
{
    const cc_il_body *body = layout->body;
    write_header(layout, out);
    for (cc_il_ref ref = cc_il_first(body); ref != CC_IL_END; ref = cc_il_next(body, ref)) {
        write_instruction(layout, ref, out);
        cc_il_mapping mapping = {cc_il_at(body, ref)->original_offset, layout->places[ref].offset};
        if (map && mapping.old_offset != CC_IL_INSERTED)
            cc_buffer_append(map, &mapping, sizeof mapping);
    }
    if (!write_clauses(layout, out, error))
        return false;
    if (out->failed || (map && map->failed))
        return cc_il_fail(error, CC_IL_ERROR_NO_MEMORY, 0);
    return true;
}

bool cc_il_encode(const cc_il_body *body, cc_buffer *out, cc_buffer *map, cc_il_error *error)
{
    cc_il_layout layout;
    if (!cc_il_lay_out(body, &layout, error))
        return false;
    size_t out_size = out->size;
    size_t map_size = map ? map->size : 0;
    bool ok = write_body(&layout, out, map, error);
    cc_il_layout_free(&layout);
    if (!ok) {
        cc_buffer_truncate(out, out_size);
        if (map)
            cc_buffer_truncate(map, map_size);
    }
    return ok;
}
