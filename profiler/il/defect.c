#include "il/defect.h"

_Static_assert(CC_IL_DEFECT_KIND_COUNT <= 64, "`checked` has a bit for each");

const char *cc_il_defect_name(cc_il_defect_kind kind)
{
#define CC_IL_NAME(id, name) name,
    static const char *const names[] = {CC_IL_DEFECT_KINDS(CC_IL_NAME)};
#undef CC_IL_NAME
    return names[kind];
}

bool cc_il_report_is_full(const cc_il_report *report, cc_il_defect_kind kind)
{
    return report->counts[kind] == CC_IL_MOST_OF_A_KIND + report->more_room;
}

cc_il_defect *cc_il_report_add(cc_il_report *report, cc_il_defect_kind kind, uint32_t offset)
{
    if (cc_il_report_is_full(report, kind))
        return NULL;
    cc_il_defect *defect = cc_buffer_extend(&report->defects, sizeof *defect);
    if (defect) {
        report->counts[kind]++;
        defect->kind = kind;
        defect->offset = offset;
    }
    return defect;
}

void cc_il_report_free(cc_il_report *report)
{
    cc_buffer_free(&report->defects);
    cc_buffer_free(&report->exits);
    cc_buffer_free(&report->awaits);
    *report = (cc_il_report){0};
}
