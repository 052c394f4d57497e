#include "il_verdicts.h"

#include <stdlib.h>

void il_assert_report(cc_il_report *report, const char *expected)
{
    cc_buffer text = {0};
    for (size_t i = 0; i < CC_COUNT(&report->defects, cc_il_defect); i++) {
        const cc_il_defect *each = &CC_ITEMS(&report->defects, cc_il_defect)[i];
        const char *mark = each->unreachable ? "~" : each->tolerated ? "?" : "";
        cc_buffer_printf(&text, "%s%s%s", i ? " " : "", mark, cc_il_defect_name(each->kind));
        if (each->offset != CC_IL_NOWHERE)
            cc_buffer_printf(&text, "@%u", each->offset);
    }
    assert_string_equal(cc_buffer_text(&text), expected);
    cc_buffer_free(&text);
    cc_il_report_free(report);
}

cc_il_report il_report_on(uint32_t method, const uint8_t *bytes, size_t size)
{
    cc_il_report report = {0};
    uint8_t *exact = il_copy(bytes, size);
    cc_il_verify(exact, size, method, &il_module, &report);
    free(exact);
    return report;
}

cc_buffer il_assemble(uint32_t locals, const uint8_t *code, size_t size, const uint32_t *clauses,
                      size_t clauses_size)
{
    cc_buffer all = {0};
    cc_buffer_append(&all, BYTES(FAT(clauses ? SECTIONS : 0, 8, size, locals)));
    cc_buffer_append(&all, code, size);
    cc_buffer_extend(&all, (4 - size % 4) % 4);
    cc_buffer_append(&all, BYTES(FAT_SECTION(clauses_size / 24)));
    cc_buffer_append(&all, clauses, clauses_size);
    return all;
}
