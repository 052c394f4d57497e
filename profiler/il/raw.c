#include "il/raw.h"

#include "base/hash.h"
#include "il/format.h"

/* Reads a little-endian number and moves past it. The caller has checked that it is there. */
static uint64_t take(const uint8_t **cursor, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t) * (*cursor)++ << 8 * i;
    return value;
}

static bool read_fat_header(const uint8_t *bytes, size_t size, cc_il_header *header,
                            cc_il_error *error)
{
    if (size < CC_IL_FAT_HEADER_SIZE)
        return cc_il_fail(error, CC_IL_ERROR_HEADER_TRUNCATED, size);
    uint32_t flags = (uint32_t)take(&bytes, 2);
    uint32_t header_size = (flags >> CC_IL_FAT_WORDS_SHIFT) * 4;
    if (header_size < CC_IL_FAT_HEADER_SIZE)
        return cc_il_fail(error, CC_IL_ERROR_HEADER_SIZE, 1);
    if (header_size > size)
        return cc_il_fail(error, CC_IL_ERROR_HEADER_TRUNCATED, size);
    header->size = header_size;
    header->fat = true;
    header->has_sections = flags & CC_IL_FAT_HAS_SECTIONS;
    header->init_locals = flags & CC_IL_FAT_INIT_LOCALS;
    header->maxstack = (uint32_t)take(&bytes, 2);
    header->code_size = (uint32_t)take(&bytes, 4);
    header->locals_token = (uint32_t)take(&bytes, 4);
    return true;
}

bool cc_il_read_header(const uint8_t *bytes, size_t size, cc_il_header *header, cc_il_error *error)
{
    *header = (cc_il_header){0};
    if (size == 0)
        return cc_il_fail(error, CC_IL_ERROR_HEADER_TRUNCATED, 0);
    if (bytes[0] % (1 << CC_IL_TINY_TAG_BITS) == CC_IL_TINY_TAG) {
        header->size = 1;
        header->code_size = (uint32_t)bytes[0] >> CC_IL_TINY_TAG_BITS;
        header->maxstack = CC_IL_TINY_MAXSTACK;
    } else if ((bytes[0] & CC_IL_FAT_TAG_MASK) != CC_IL_FAT_TAG) {
        return cc_il_fail(error, CC_IL_ERROR_HEADER_FORMAT, 0);
    } else if (!read_fat_header(bytes, size, header, error)) {
        return false;
    }
    if (header->code_size == 0)
        return cc_il_fail(error, CC_IL_ERROR_NO_CODE, 0);
    if (header->code_size > size - header->size)
        return cc_il_fail(error, CC_IL_ERROR_CODE_TRUNCATED, size);
    if (header->code_size > CC_IL_MAX_CODE)
        return cc_il_fail(error, CC_IL_ERROR_TOO_LARGE, 0);
    return true;
}

static int64_t take_operand(const uint8_t **cursor, cc_il_operand operand, size_t size)
{
    uint64_t bits = take(cursor, size);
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

bool cc_il_read_instruction(const uint8_t *code, uint32_t size, uint32_t offset,
                            cc_il_raw_instruction *instruction)
{
    const uint8_t *cursor = code + offset, *end = code + size;
    *instruction = (cc_il_raw_instruction){.offset = offset, .end = size};
    uint32_t encoding = *cursor++;
    if (encoding == CC_IL_ESCAPE) {
        if (cursor == end)
            return false;
        encoding = encoding << 8 | *cursor++;
    }
    instruction->opcode = (cc_il_opcode)encoding;
    instruction->info = cc_il_describe(encoding);
    cc_il_operand operand = instruction->info ? instruction->info->operand : CC_IL_OPERAND_NONE;
    size_t operand_size = cc_il_operand_size(operand);
    if (operand_size > (size_t)(end - cursor))
        return false;
    instruction->operand = take_operand(&cursor, operand, operand_size);
    if (operand == CC_IL_OPERAND_SWITCH) {
        if (instruction->operand > (end - cursor) / CC_IL_CASE_SIZE)
            return false;
        cursor += instruction->operand * CC_IL_CASE_SIZE;
    }
    instruction->end = (uint32_t)(cursor - code);
    return true;
}

cc_il_raw_instruction cc_il_spelt_out(const cc_il_raw_instruction *instruction)
{
    static const cc_il_opcode in_fours[] = {CC_IL_LDARG, CC_IL_LDLOC, CC_IL_STLOC};
    cc_il_raw_instruction full = *instruction;
    cc_il_opcode opcode = instruction->opcode;
    if (opcode >= CC_IL_LDARG_0 && opcode <= CC_IL_STLOC_3) {
        full.opcode = in_fours[(opcode - CC_IL_LDARG_0) / 4];
        full.operand = (opcode - CC_IL_LDARG_0) % 4;
    } else if (opcode >= CC_IL_LDARG_S && opcode <= CC_IL_STLOC_S) {
        full.opcode = (cc_il_opcode)(opcode - CC_IL_LDARG_S + CC_IL_LDARG);
    } else if (opcode >= CC_IL_LDC_I4_M1 && opcode <= CC_IL_LDC_I4_S) {
        full.opcode = CC_IL_LDC_I4;
        full.operand = opcode == CC_IL_LDC_I4_S ? full.operand : (int64_t)opcode - CC_IL_LDC_I4_0;
    } else {
        full.opcode = cc_il_long_form(opcode);
    }
    return full;
}

uint64_t cc_il_meaning(const cc_il_raw_instruction *instruction)
{
    cc_il_raw_instruction full = cc_il_spelt_out(instruction);
    bool branches = full.info && cc_il_is_branch(full.info->operand);
    return cc_mix(cc_mix(0, full.opcode), branches ? 0 : (uint64_t)full.operand);
}

uint32_t cc_il_target_count(const cc_il_raw_instruction *instruction)
{
    if (instruction->opcode == CC_IL_SWITCH)
        return (uint32_t)instruction->operand;
    return instruction->info && cc_il_is_branch(instruction->info->operand);
}

int64_t cc_il_target(const uint8_t *code, const cc_il_raw_instruction *instruction, uint32_t index)
{
    if (instruction->opcode != CC_IL_SWITCH)
        return instruction->end + instruction->operand;
    const uint8_t *cursor =
        code + instruction->end - (instruction->operand - index) * CC_IL_CASE_SIZE;
    return instruction->end + (int64_t)(int32_t)take(&cursor, CC_IL_CASE_SIZE);
}

static cc_il_range take_range(const uint8_t **cursor, bool fat)
{
    uint64_t start = take(cursor, fat ? 4 : 2);
    return (cc_il_range){start, start + take(cursor, fat ? 4 : 1)};
}

static void take_clause(const uint8_t **cursor, bool fat, bool chained, cc_buffer *clauses)
{
    cc_il_raw_clause clause = {.kind = (uint32_t)take(cursor, fat ? 4 : 2), .chained = chained};
    clause.try_block = take_range(cursor, fat);
    clause.handler = take_range(cursor, fat);
    clause.type_or_filter = (uint32_t)take(cursor, 4);
    cc_buffer_append(clauses, &clause, sizeof clause);
}

bool cc_il_read_sections(const uint8_t *bytes, size_t size, const cc_il_header *header,
                         cc_buffer *clauses, size_t *extent, cc_il_error *error)
{
    *extent = (size_t)header->size + header->code_size;
    bool chained = false;
    for (bool more = header->has_sections; more;) {
        size_t start = *extent + cc_il_padding(*extent);
        *extent = start + CC_IL_SECTION_HEADER_SIZE;
        if (*extent > size)
            return cc_il_fail(error, CC_IL_ERROR_SECTION_TRUNCATED, start);
        const uint8_t *cursor = bytes + start;
        uint64_t flags = take(&cursor, 1);
        bool fat = flags & CC_IL_SECTION_FAT;
        size_t section_size = take(&cursor, fat ? 3 : 1);
        more = flags & CC_IL_SECTION_HAS_NEXT;

        size_t count = 0;
        bool of_clauses = (flags & CC_IL_SECTION_KIND_MASK) == CC_IL_SECTION_CLAUSES;
        if (of_clauses) {
            /* Rounding down also reads a size that leaves out the header, as some compilers
             * write. */
            size_t clause_size = fat ? CC_IL_FAT_CLAUSE_SIZE : CC_IL_SMALL_CLAUSE_SIZE;
            count = section_size / clause_size;
            section_size = CC_IL_SECTION_HEADER_SIZE + count * clause_size;
        }
        if (section_size < CC_IL_SECTION_HEADER_SIZE)
            return cc_il_fail(error, CC_IL_ERROR_SECTION_SIZE, start);
        *extent = start + section_size;
        if (*extent > size)
            return cc_il_fail(error, CC_IL_ERROR_SECTION_TRUNCATED, start);
        cursor = bytes + start + CC_IL_SECTION_HEADER_SIZE;
        for (size_t i = 0; clauses && i < count; i++)
            take_clause(&cursor, fat, chained, clauses);
        chained |= of_clauses;
    }
    return true;
}

const uint8_t *cc_il_read_code(const uint8_t *bytes, size_t size, cc_il_header *header,
                               cc_buffer *instructions)
{
    cc_il_error error;
    cc_il_read_header(bytes, size, header, &error);
    if (header->size == 0)
        return NULL;
    const uint8_t *code = bytes + header->size;
    size_t room = size - header->size;
    uint32_t end = header->code_size < room ? header->code_size : (uint32_t)room;
    cc_il_raw_instruction each = {0};
    while (each.end < end && cc_il_read_instruction(code, end, each.end, &each))
        cc_buffer_append(instructions, &each, sizeof each);
    return code;
}

size_t cc_il_index_of(const cc_buffer *instructions, uint32_t offset)
{
    size_t low = 0, high = CC_COUNT(instructions, cc_il_raw_instruction);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (CC_ITEMS(instructions, cc_il_raw_instruction)[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
