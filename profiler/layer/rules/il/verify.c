#include "layer/rules/il/verify.h"

#include "il/counterpart.h"
#include "il/listing.h"
#include "il/verify.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/state/metadata/assemblies.h"
#include "layer/state/metadata/async_flags.h"
#include "layer/state/rewrites.h"
#include "log/events.h"
#include "log/modules.h"
#include "log/tokens.h"

enum {
    INSTRUCTIONS_AROUND = 8
};

static const cc_rule rule_of_kind[CC_IL_DEFECT_KIND_COUNT] = {
    [CC_IL_DEFECT_HEADER] = CC_RULE_il_header,
    [CC_IL_DEFECT_SIZE] = CC_RULE_il_size,
    [CC_IL_DEFECT_OPCODE] = CC_RULE_il_opcode,
    [CC_IL_DEFECT_BRANCH_TARGET] = CC_RULE_il_branch_target,
    [CC_IL_DEFECT_SWITCH_TARGET] = CC_RULE_il_switch_target,
    [CC_IL_DEFECT_STACK_UNDERFLOW] = CC_RULE_il_stack_underflow,
    [CC_IL_DEFECT_STACK_JOIN] = CC_RULE_il_stack_join,
    [CC_IL_DEFECT_MAXSTACK] = CC_RULE_il_maxstack,
    [CC_IL_DEFECT_MAXSTACK_ABSURD] = CC_RULE_il_maxstack_absurd,
    [CC_IL_DEFECT_STACK_AT_RETURN] = CC_RULE_il_stack_at_return,
    [CC_IL_DEFECT_STACK_AT_TRY] = CC_RULE_il_stack_at_try,
    [CC_IL_DEFECT_FALL_OFF_END] = CC_RULE_il_fall_off_end,
    [CC_IL_DEFECT_TAIL_CALL] = CC_RULE_il_tail_call,
    [CC_IL_DEFECT_CONSTRAINED] = CC_RULE_il_constrained,
    [CC_IL_DEFECT_PREFIX] = CC_RULE_il_prefix,
    [CC_IL_DEFECT_CLAUSE_BOUNDS] = CC_RULE_il_clause_bounds,
    [CC_IL_DEFECT_CLAUSE_NESTING] = CC_RULE_il_clause_nesting,
    [CC_IL_DEFECT_CLAUSE_ORDER] = CC_RULE_il_clause_order,
    [CC_IL_DEFECT_CLAUSE_ENTRY] = CC_RULE_il_clause_entry,
    [CC_IL_DEFECT_CLAUSE_EXIT] = CC_RULE_il_clause_exit,
    [CC_IL_DEFECT_LOCAL_INDEX] = CC_RULE_il_local_index,
    [CC_IL_DEFECT_ARGUMENT_INDEX] = CC_RULE_il_argument_index,
    [CC_IL_DEFECT_TOKEN] = CC_RULE_il_token,
    [CC_IL_DEFECT_SIGNATURE] = CC_RULE_il_signature,
    [CC_IL_DEFECT_BYREF_LIKE_BOXED] = CC_RULE_il_byref_like_boxed,
    [CC_IL_DEFECT_BYREF_LIKE_ARGUMENT] = CC_RULE_il_byref_like_argument,
    [CC_IL_DEFECT_MAP] = CC_RULE_il_map,
    [CC_IL_DEFECT_NOT_AN_OBJECT] = CC_RULE_il_not_an_object,
    [CC_IL_DEFECT_STACK_TYPE] = CC_RULE_il_stack_type,
    [CC_IL_DEFECT_RESULT_DROPPED] = CC_RULE_il_result_dropped,
    [CC_IL_DEFECT_AWAIT] = CC_RULE_il_await,
    [CC_IL_DEFECT_LOST_AT_AWAIT] = CC_RULE_il_lost_at_await,
    [CC_IL_DEFECT_AWAIT_SPLIT] = CC_RULE_il_await_split,
};

cc_rule cc_rule_of_defect(const cc_il_defect *defect)
{
    cc_rule rule = rule_of_kind[defect->kind];
    if (defect->unreachable)
        return CC_RULE_il_unreachable;
    return defect->tolerated && cc_rules[rule].is_error ? CC_RULE_il_tolerated : rule;
}

void cc_count_verifier_checks(const cc_il_report *report)
{
    for (unsigned kind = 0; kind < CC_IL_DEFECT_KIND_COUNT; kind++) {
        if (report->checked & CC_IL_BIT(kind))
            cc_checked(rule_of_kind[kind]);
    }
}

static const cc_il_defect *first_error(const cc_il_report *report)
{
    for (size_t i = 0; i < CC_COUNT(&report->defects, cc_il_defect); i++) {
        const cc_il_defect *each = &CC_ITEMS(&report->defects, cc_il_defect)[i];
        if (cc_rules[cc_rule_of_defect(each)].is_error)
            return each;
    }
    return NULL;
}

cc_finding cc_finding_about(const cc_rewrite *rewrite, cc_rule rule)
{
    return (cc_finding){rule, .origin = rewrite->origin, .module = rewrite->method.module,
                        .method = rewrite->method.token};
}

static void append_listing(cc_buffer *history, const char *title, cc_bytes body, uint32_t mark,
                           const cc_il_metadata *names)
{
    if (body.size == 0)
        return;
    cc_buffer_printf(history, "%s%s:\n", history->size ? "\n" : "", title);
    cc_il_list(body.start, body.size, mark, INSTRUCTIONS_AROUND, names, history);
}

void cc_append_listings(cc_buffer *history, const cc_rewrite *rewrite, uint32_t offset)
{
    IMetaDataImport2 *metadata = cc_module_metadata(rewrite->method.module);
    cc_il_metadata names = cc_il_metadata_of(metadata);
    cc_bytes before = rewrite->before;
    cc_bytes after = rewrite->after;
    uint32_t old_offset =
        offset == CC_IL_NOWHERE || before.size == 0
            ? CC_IL_NOWHERE
            : cc_il_counterpart(after.start, after.size, offset, before.start, before.size);
    append_listing(history, "IL before", before, old_offset, metadata ? &names : NULL);
    append_listing(history, "IL after", after, offset, metadata ? &names : NULL);
}

/* One defect of each rule: the others are most often the same mistake again. */
static void report_defects(const cc_rewrite *rewrite, const cc_il_report *report, bool contained)
{
    bool reported[CC_RULE_COUNT] = {0};
    for (size_t i = 0; i < CC_COUNT(&report->defects, cc_il_defect); i++) {
        const cc_il_defect *defect = &CC_ITEMS(&report->defects, cc_il_defect)[i];
        cc_finding finding = cc_finding_about(rewrite, cc_rule_of_defect(defect));
        if (reported[finding.rule])
            continue;
        reported[finding.rule] = true;
        cc_buffer history = {0};
        cc_append_listings(&history, rewrite, defect->offset);
        finding.history = cc_buffer_text(&history);
        finding.detail = defect->kind;
        finding.contained = contained && cc_rules[finding.rule].is_error;
        cc_report(finding, "%s%s%s", defect->message, defect->advice ? "\n" : "",
                  defect->advice ? defect->advice : "");
        cc_buffer_free(&history);
    }
}

static void find_new_defects(const cc_rewrite *rewrite, cc_il_report *report)
{
    cc_il_source source = cc_il_source_for(cc_module_metadata(rewrite->method.module));
    cc_il_tables tables = cc_il_tables_of(&source);
    const cc_il_tables *known = source.metadata ? &tables : NULL;
    /* An original that is no longer valid excuses nothing. */
    size_t before_size = cc_has_changed_kind(rewrite->method) ? 0 : rewrite->before.size;
    cc_il_verify_rewrite(rewrite->before.start, before_size, rewrite->after.start,
                         rewrite->after.size, rewrite->method.token, known, report);
    cc_il_source_free(&source);
}

const cc_rule_entry *cc_verify_rewrite(const cc_rewrite *rewrite)
{
    cc_il_report report = {0};
    find_new_defects(rewrite, &report);
    cc_count_verifier_checks(&report);
    cc_checked(CC_RULE_il_unreachable);
    cc_checked(CC_RULE_il_tolerated);
    report_defects(rewrite, &report, rewrite->can_contain);
    const cc_il_defect *error = first_error(&report);
    const cc_rule_entry *broken = error ? &cc_rules[cc_rule_of_defect(error)] : NULL;
    cc_il_report_free(&report);
    return broken;
}

bool cc_is_sound(const cc_rewrite *rewrite)
{
    cc_il_report report = {0};
    find_new_defects(rewrite, &report);
    bool is_sound = !first_error(&report);
    cc_il_report_free(&report);
    return is_sound;
}

void cc_verify_map(const cc_rewrite *rewrite, const cc_buffer *entries)
{
    _Static_assert(sizeof(cc_il_map_entry) == sizeof(COR_IL_MAP), "they have one layout");
    cc_il_report report = {0};
    cc_il_verify_map(CC_ITEMS(entries, cc_il_map_entry), CC_COUNT(entries, cc_il_map_entry),
                     rewrite->before.start, rewrite->before.size, rewrite->after.start,
                     rewrite->after.size, &report);
    cc_count_verifier_checks(&report);
    report_defects(rewrite, &report, false);
    cc_il_report_free(&report);
}

void cc_log_rejection(cc_method_id method, const cc_rule_entry *rule)
{
    cc_rewrites_rejected(method.module, method.token, rule->id);
    cc_description description = {0};
    if (cc_layer_settings.log && cc_describe_method(method.module, method.token, &description))
        cc_log_ILRejected(cc_symbol_for(&description), rule->id);
    cc_buffer_free(&description.name);
}
