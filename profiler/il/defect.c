#include "il/defect.h"

const char *cc_il_defect_name(cc_il_defect_kind kind)
{
#define CC_IL_NAME(id, name) name,
    static const char *const names[] = {CC_IL_DEFECT_KINDS(CC_IL_NAME)};
#undef CC_IL_NAME
    return names[kind];
}

cc_il_defect *cc_il_report_add(cc_il_report *report, cc_il_defect_kind kind, uint32_t offset)
{
    if (report->counts[kind] == CC_IL_MOST_OF_A_KIND)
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
    *report = (cc_il_report){0};
}

/* A defect that lay where it did no harm does not excuse one that does harm now. */
static bool is_same(const cc_il_defect *now, const cc_il_defect *before)
{
    return now->identity == before->identity && (now->tolerated || !before->tolerated);
}

void cc_il_report_subtract(cc_il_report *report, const cc_il_report *original)
{
    bool spent[CC_IL_DEFECT_KIND_COUNT * CC_IL_MOST_OF_A_KIND] = {0};
    cc_il_defect *defects = CC_ITEMS(&report->defects, cc_il_defect);
    const cc_il_defect *inherited = CC_ITEMS(&original->defects, cc_il_defect);
    size_t kept = 0;
    for (size_t i = 0; i < CC_COUNT(&report->defects, cc_il_defect); i++) {
        /* With some of the original's left out, none of that kind can be called new. */
        bool excused = original->counts[defects[i].kind] == CC_IL_MOST_OF_A_KIND;
        for (size_t j = 0; !excused && j < CC_COUNT(&original->defects, cc_il_defect); j++) {
            excused = !spent[j] && is_same(&defects[i], &inherited[j]);
            spent[j] |= excused;
        }
        if (!excused)
            defects[kept++] = defects[i];
    }
    cc_buffer_truncate(&report->defects, kept * sizeof *defects);
}
