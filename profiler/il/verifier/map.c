/* An IL map, which tells debuggers and stack traces where the original instructions went. */
#include "il/verifier/checker.h"

/* Offsets from here up stand for the epilog, the prolog and no place. */
#define FIRST_SPECIAL_OFFSET 0xfffffffdU

typedef struct side {
    const char *name;
    bool known;
    cc_il_header header;
    cc_buffer instructions;
    uint32_t last;
} side;

static side side_of(const char *name, const uint8_t *body, size_t size)
{
    side s = {.name = name};
    s.known = body && cc_il_read_code(body, size, &s.header, &s.instructions);
    s.known &= !s.instructions.failed;
    return s;
}

static const char *fault_of(const side *s, uint32_t offset)
{
    if (offset < s->last)
        return "is below that of the entry before";
    if (!s->known || offset == s->header.code_size)
        return NULL;
    size_t index = cc_il_index_of(&s->instructions, offset);
    if (index == CC_COUNT(&s->instructions, cc_il_raw_instruction))
        return "is past the end of the code";
    bool starts = CC_ITEMS(&s->instructions, cc_il_raw_instruction)[index].offset == offset;
    return starts ? NULL : "is in the middle of an instruction";
}

static void check_offset(const cc_il_checker *checker, side *s, size_t index, uint32_t offset,
                         const cc_il_map_entry *entry)
{
    if (offset >= FIRST_SPECIAL_OFFSET)
        return;
    const char *fault = fault_of(s, offset);
    cc_il_step place = {.instruction.offset = entry->new_offset};
    if (fault)
        cc_il_flag(checker, CC_IL_DEFECT_MAP, CC_IL_TOLERATED, &place,
                   "the %s offset of entry %zu of the IL map, " CC_IL_OFFSET ", %s", s->name, index,
                   offset, fault);
    s->last = offset;
}

void cc_il_verify_map(const cc_il_map_entry *entries, size_t count, const uint8_t *old_body,
                      size_t old_size, const uint8_t *new_body, size_t new_size,
                      cc_il_report *report)
{
    cc_il_checker checker = {.report = report};
    side before = side_of("old", old_body, old_size), after = side_of("new", new_body, new_size);
    for (size_t i = 0; i < count; i++) {
        cc_il_count_check(&checker, CC_IL_DEFECT_MAP);
        check_offset(&checker, &before, i, entries[i].old_offset, &entries[i]);
        check_offset(&checker, &after, i, entries[i].new_offset, &entries[i]);
    }
    cc_buffer_free(&before.instructions);
    cc_buffer_free(&after.instructions);
}
