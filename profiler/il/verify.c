/* Reads a body into steps and clauses, and runs the passes over them. */
#include "il/verify.h"

#include <stdlib.h>

#include "il/types/flow.h"
#include "il/verifier/checker.h"

static void flag_unreadable(const cc_il_checker *checker, cc_il_error error, const uint8_t *bytes,
                            size_t size)
{
    const cc_il_header *header = &checker->header;
    switch (error.code) {
    case CC_IL_ERROR_HEADER_FORMAT:
        cc_il_flag(checker, CC_IL_DEFECT_HEADER, CC_IL_FATAL, NULL,
                   "the first byte, 0x%02x, starts neither a tiny nor a fat header", bytes[0]);
        break;
    case CC_IL_ERROR_HEADER_SIZE:
        cc_il_flag(checker, CC_IL_DEFECT_HEADER, CC_IL_FATAL, NULL,
                   "the fat header gives its own size as %d words, and must give 3", bytes[1] >> 4);
        break;
    case CC_IL_ERROR_HEADER_TRUNCATED:
        cc_il_flag(checker, CC_IL_DEFECT_HEADER, CC_IL_FATAL, NULL,
                   "the body's memory ends after %zu bytes, inside its header", size);
        break;
    case CC_IL_ERROR_NO_CODE:
        cc_il_flag(checker, CC_IL_DEFECT_SIZE, CC_IL_FATAL, NULL,
                   "the header gives a code size of 0%s",
                   header->fat ? "" : "; a tiny header holds sizes up to 63");
        break;
    case CC_IL_ERROR_SECTION_TRUNCATED:
    case CC_IL_ERROR_SECTION_SIZE:
        cc_il_flag(checker, CC_IL_DEFECT_SIZE, CC_IL_FATAL, NULL,
                   "the header promises a section at byte %" PRIu32 " of %zu, and no whole one is "
                   "there",
                   error.offset, size);
        break;
    default:
        cc_il_flag(checker, CC_IL_DEFECT_SIZE, CC_IL_FATAL, NULL,
                   "the header gives a code size of %" PRIu32 ", and %zu bytes follow it",
                   header->code_size, size - header->size);
    }
}

static void drop_idle_flags(const cc_il_checker *checker, const cc_buffer *clauses)
{
    const uint32_t read_by_jit = 0xf;
    for (size_t i = 0; i < CC_COUNT(clauses, cc_il_raw_clause); i++) {
        uint32_t *flags = &CC_ITEMS(clauses, cc_il_raw_clause)[i].kind;
        if (*flags & ~read_by_jit)
            cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_BOUNDS, CC_IL_TOLERATED, NULL,
                       "clause %zu has the flags 0x%" PRIx32 ", of which some mean nothing", i,
                       *flags);
        *flags &= read_by_jit;
    }
}

static bool read_frame(cc_il_checker *checker, const uint8_t *bytes, size_t size,
                       cc_buffer *clauses)
{
    cc_il_header *header = &checker->header;
    cc_il_error error;
    cc_il_count_check(checker, CC_IL_DEFECT_HEADER);
    cc_il_count_check(checker, CC_IL_DEFECT_SIZE);
    bool whole = cc_il_read_header(bytes, size, header, &error);
    checker->report->extent = (size_t)header->size + header->code_size;
    if (!whole ||
        !cc_il_read_sections(bytes, size, header, clauses, &checker->report->extent, &error)) {
        flag_unreadable(checker, error, bytes, size);
        return false;
    }
    checker->code = bytes + header->size;
    drop_idle_flags(checker, clauses);
    checker->clauses = CC_ITEMS(clauses, cc_il_raw_clause);
    size_t count = CC_COUNT(clauses, cc_il_raw_clause);
    while (checker->clause_count < count && !checker->clauses[checker->clause_count].chained)
        checker->clause_count++;
    if (checker->clause_count < count)
        cc_il_flag(checker, CC_IL_DEFECT_HEADER, CC_IL_TOLERATED, NULL,
                   "there is a second section of clauses, and the runtime reads only the first");
    return true;
}

/* One that is cut short counts too. */
static size_t count_instructions(const cc_il_checker *checker)
{
    size_t count = 0;
    for (cc_il_raw_instruction each = {0}; each.end < checker->header.code_size; count++)
        cc_il_read_instruction(checker->code, checker->header.code_size, each.end, &each);
    return count;
}

static bool read_steps(cc_il_checker *checker, uint32_t *step_at)
{
    uint32_t size = checker->header.code_size;
    for (uint32_t offset = 0; offset < size;) {
        cc_il_step *step = &checker->steps[checker->step_count];
        if (!cc_il_read_instruction(checker->code, size, offset, &step->instruction)) {
            cc_il_flag(checker, CC_IL_DEFECT_SIZE, CC_IL_FATAL, step,
                       "the code size, %" PRIu32 ", ends inside %s", size, cc_il_step_name(step));
            return false;
        }
        step_at[offset] = ++checker->step_count;
        offset = step->instruction.end;
    }

    checker->step_at = step_at;
    return true;
}

static void excuse_dead_code(const cc_il_checker *checker, size_t first)
{
    const cc_buffer *defects = &checker->report->defects;
    for (size_t i = first; i < CC_COUNT(defects, cc_il_defect); i++) {
        cc_il_defect *defect = &CC_ITEMS(defects, cc_il_defect)[i];
        if (defect->needs_path && !cc_il_step_at(checker, defect->offset)->reached)
            defect->unreachable = defect->tolerated = true;
    }
}

static void run_passes(cc_il_checker *checker)
{
    size_t first = CC_COUNT(&checker->report->defects, cc_il_defect);
    cc_il_mark_targets(checker);
    cc_il_check_operands(checker);
    cc_il_check_prefixes(checker);
    cc_il_check_targets(checker);
    if (cc_il_check_clauses(checker)) {
        /* With a value missing or to spare, the wrong types that follow are the same mistake. */
        if (cc_il_check_stack(checker))
            cc_il_check_types(checker);
        excuse_dead_code(checker, first);
    }
}

void cc_il_verify(const uint8_t *bytes, size_t size, uint32_t method, const cc_il_tables *tables,
                  cc_il_report *report)
{
    cc_il_checker checker = {.tables = tables, .report = report, .method = method};
    cc_buffer clauses = {0};
    if (read_frame(&checker, bytes, size, &clauses) && !clauses.failed) {
        uint32_t *step_at = calloc(checker.header.code_size, sizeof *step_at);
        checker.steps = calloc(count_instructions(&checker), sizeof *checker.steps);
        if (step_at && checker.steps && read_steps(&checker, step_at))
            run_passes(&checker);
        report->defects.failed |= !step_at || !checker.steps;
        free(step_at);
        free(checker.steps);
    }
    report->defects.failed |= clauses.failed;
    cc_buffer_free(&clauses);
}

size_t cc_il_extent(const uint8_t *bytes, size_t size)
{
    cc_il_header header;
    cc_il_error error;
    bool whole = cc_il_read_header(bytes, size, &header, &error);
    size_t extent = (size_t)header.size + header.code_size;
    if (whole)
        cc_il_read_sections(bytes, size, &header, NULL, &extent, &error);
    return extent;
}
