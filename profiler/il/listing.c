#include "il/listing.h"

#include <inttypes.h>

#include "il/print.h"

enum {
    MOST_BYTES = 16,
    MOST_CASES = 16
};

static void list_bytes(const uint8_t *bytes, size_t size, cc_buffer *out)
{
    cc_buffer_puts(out, ".bytes");
    for (size_t i = 0; i < size && i < MOST_BYTES; i++)
        cc_buffer_printf(out, " %02x", bytes[i]);
    cc_buffer_puts(out, size > MOST_BYTES ? " ..." : "");
}

static void list_targets(const uint8_t *code, const cc_il_raw_instruction *instruction,
                         cc_buffer *out)
{
    bool is_switch = instruction->opcode == CC_IL_SWITCH;
    uint32_t count = cc_il_target_count(instruction);
    cc_buffer_puts(out, is_switch ? " (" : " ");
    for (uint32_t i = 0; i < count && i < MOST_CASES; i++) {
        int64_t target = cc_il_target(code, instruction, i);
        cc_buffer_printf(out, "%sIL_%s%04" PRIx64, i > 0 ? ", " : "", target < 0 ? "-" : "",
                         (uint64_t)(target < 0 ? -target : target));
    }
    cc_buffer_printf(out, "%s%s", count > MOST_CASES ? ", ..." : "", is_switch ? ")" : "");
}

static void start_line(uint32_t offset, bool marked, cc_buffer *out)
{
    cc_buffer_printf(out, "\n%s IL_%04" PRIx32 ": ", marked ? "=>" : "  ", offset);
}

static void list_instruction(const uint8_t *code, const cc_il_raw_instruction *instruction,
                             const cc_il_metadata *metadata, cc_buffer *out)
{
    const cc_il_opcode_info *info = instruction->info;
    if (!info) {
        list_bytes(code + instruction->offset, instruction->end - instruction->offset, out);
        return;
    }
    cc_buffer_puts(out, info->name);
    if (info->operand == CC_IL_OPERAND_SWITCH || cc_il_is_branch(info->operand)) {
        list_targets(code, instruction, out);
    } else if (info->operand != CC_IL_OPERAND_NONE) {
        cc_buffer_puts(out, " ");
        cc_il_print_value(info->operand, instruction->operand, metadata, out);
    }
}

static void list_clauses(const uint8_t *bytes, size_t size, uint32_t most,
                         const cc_il_metadata *metadata, cc_buffer *out)
{
    cc_il_header header;
    cc_il_error error;
    size_t extent;
    cc_buffer clauses = {0};
    if (cc_il_read_header(bytes, size, &header, &error))
        cc_il_read_sections(bytes, size, &header, &clauses, &extent, &error);
    size_t count = CC_COUNT(&clauses, cc_il_raw_clause);
    for (size_t i = 0; i < count && i < most; i++) {
        cc_buffer_puts(out, "\n   ");
        cc_il_print_clause(&CC_ITEMS(&clauses, cc_il_raw_clause)[i], metadata, out);
    }
    if (count > most)
        cc_buffer_printf(out, "\n   ... and %zu more clauses", count - most);
    cc_buffer_free(&clauses);
}

void cc_il_list(const uint8_t *bytes, size_t size, uint32_t mark, uint32_t around,
                const cc_il_metadata *metadata, cc_buffer *out)
{
    cc_il_header header;
    cc_buffer all = {0};
    const uint8_t *code = cc_il_read_code(bytes, size, &header, &all);
    cc_buffer_puts(out, "   ");
    if (!code) {
        list_bytes(bytes, size, out);
        return;
    }
    cc_il_print_header(&header, metadata, out);
    const cc_il_raw_instruction *instructions = CC_ITEMS(&all, cc_il_raw_instruction);
    size_t count = CC_COUNT(&all, cc_il_raw_instruction);
    size_t middle = mark == CC_IL_NOWHERE ? around : cc_il_index_of(&all, mark);
    size_t i = middle > around ? middle - around : 0;
    cc_buffer_puts(out, i > 0 ? "\n   ..." : "");
    for (; i < count && i <= middle + around; i++) {
        start_line(instructions[i].offset, mark != CC_IL_NOWHERE && i == middle, out);
        list_instruction(code, &instructions[i], metadata, out);
    }
    uint32_t read = count > 0 ? instructions[count - 1].end : 0;
    size_t end = header.code_size < size - header.size ? header.code_size : size - header.size;
    if (i < count) {
        cc_buffer_puts(out, "\n   ...");
    } else if (read < end) {
        start_line(read, mark == read, out);
        list_bytes(code + read, end - read, out);
    }
    list_clauses(bytes, size, around, metadata, out);
    cc_buffer_free(&all);
}
