#include "layer/rules/il/verify.h"

#include "il/listing.h"
#include "il/verify.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/rules/il/memory.h"
#include "layer/state/assemblies.h"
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
};

static cc_rule rule_of(const cc_il_defect *defect)
{
    cc_rule rule = rule_of_kind[defect->kind];
    if (defect->unreachable)
        return CC_RULE_il_unreachable;
    return defect->tolerated && cc_rules[rule].is_error ? CC_RULE_il_tolerated : rule;
}

static void count_checks(const cc_il_report *report)
{
    for (unsigned kind = 0; kind < CC_IL_DEFECT_KIND_COUNT; kind++) {
        if (report->checked & 1U << kind)
            cc_checked(rule_of_kind[kind]);
    }
}

static const cc_il_defect *first_error(const cc_il_report *report)
{
    for (size_t i = 0; i < CC_COUNT(&report->defects, cc_il_defect); i++) {
        const cc_il_defect *each = &CC_ITEMS(&report->defects, cc_il_defect)[i];
        if (cc_rules[rule_of(each)].is_error)
            return each;
    }
    return NULL;
}

cc_finding cc_finding_about(const cc_rewrite *rewrite, cc_rule rule)
{
    return (cc_finding){rule, .site = rewrite->site, .module = rewrite->method.module,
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
        cc_finding finding = cc_finding_about(rewrite, rule_of(defect));
        if (reported[finding.rule])
            continue;
        reported[finding.rule] = true;
        cc_buffer history = {0};
        cc_append_listings(&history, rewrite, defect->offset);
        finding.history = cc_buffer_text(&history);
        finding.detail = defect->kind;
        finding.contained = contained && cc_rules[finding.rule].is_error;
        cc_report(finding, "%s", defect->message);
        cc_buffer_free(&history);
    }
}

static void find_new_defects(const cc_rewrite *rewrite, cc_il_report *report)
{
    cc_il_source source = cc_il_source_for(cc_module_metadata(rewrite->method.module));
    cc_il_tables tables = cc_il_tables_of(&source);
    const cc_il_tables *known = source.metadata ? &tables : NULL;
    cc_il_verify(rewrite->after.start, rewrite->after.size, rewrite->method.token, known, report);
    if (report->defects.size > 0 && rewrite->before.size > 0) {
        cc_il_report inherited = {0};
        cc_il_verify(rewrite->before.start, rewrite->before.size, rewrite->method.token, known,
                     &inherited);
        cc_il_report_subtract(report, &inherited);
        cc_il_report_free(&inherited);
    }
    cc_il_source_free(&source);
}

const cc_rule_entry *cc_verify_rewrite(const cc_rewrite *rewrite)
{
    cc_il_report report = {0};
    find_new_defects(rewrite, &report);
    count_checks(&report);
    cc_checked(CC_RULE_il_unreachable);
    cc_checked(CC_RULE_il_tolerated);
    report_defects(rewrite, &report, rewrite->can_contain);
    const cc_il_defect *error = first_error(&report);
    const cc_rule_entry *broken = error ? &cc_rules[rule_of(error)] : NULL;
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
    count_checks(&report);
    report_defects(rewrite, &report, false);
    cc_il_report_free(&report);
}

void cc_log_rejection(cc_method_id method, const cc_rule_entry *rule)
{
    cc_rewrites_undone(method.module, method.token);
    cc_description description = {0};
    if (cc_layer_settings.log && cc_describe_method(method.module, method.token, &description))
        cc_log_ILRejected(cc_symbol_for(&description), rule->id);
    cc_buffer_free(&description.name);
}

typedef struct emitter {
    cc_il_blob_kind kind;
    int blob; /* the index of the argument; its size follows it */
} emitter;

static const emitter *emitter_of(cc_activity activity)
{
    static const struct {
        cc_activity activity;
        emitter emits;
    } all[] = {
        {CC_API_IMetaDataEmit_GetTokenFromSig, {CC_IL_BLOB_STANDALONE, 0}},
        {CC_API_IMetaDataEmit_GetTokenFromTypeSpec, {CC_IL_BLOB_TYPE, 0}},
        {CC_API_IMetaDataEmit_DefineMemberRef, {CC_IL_BLOB_MEMBER, 2}},
        {CC_API_IMetaDataEmit_DefineMethod, {CC_IL_BLOB_METHOD, 3}},
        {CC_API_IMetaDataEmit_DefineField, {CC_IL_BLOB_FIELD, 3}},
        {CC_API_IMetaDataEmit_DefineProperty, {CC_IL_BLOB_PROPERTY, 3}},
        {CC_API_IMetaDataEmit_DefineMethodSpec, {CC_IL_BLOB_INSTANTIATION, 1}},
    };
    for (size_t i = 0; i < CC_LENGTH(all); i++) {
        if (all[i].activity == activity)
            return &all[i].emits;
    }
    return NULL;
}

static void report_blob(const cc_call *request, cc_bytes blob, const cc_il_defect *defect)
{
    const size_t most_shown = 64;
    cc_buffer history = {0};
    cc_buffer_printf(&history, "the signature's %zu bytes:", blob.size);
    for (size_t i = 0; i < blob.size && i < most_shown; i++)
        cc_buffer_printf(&history, " %02x", blob.start[i]);
    cc_buffer_puts(&history, blob.size > most_shown ? " ..." : "");
    cc_report((cc_finding){rule_of(defect), request, .history = cc_buffer_text(&history)}, "%s: %s",
              cc_call_name(request), defect->message);
    cc_buffer_free(&history);
}

static bool know_no_type(void *context, uint32_t token, cc_il_type *type)
{
    (void)context, (void)token, (void)type;
    return false;
}

/* A subject may define a token and then skip the method, or finish a type after naming it. So only
 * the grammar and the tokens can be errors here. The rest waits for a body that uses the token. */
void cc_check_emitted_signature(const cc_call *request)
{
    const emitter *emits = emitter_of(request->activity);
    if (!emits)
        return;
    cc_bytes blob = {(const uint8_t *)request->arguments[emits->blob],
                     (uint32_t)request->arguments[emits->blob + 1]};
    void *metadata = NULL;
    if (!blob.start || cc_readable_size(blob.start, blob.size) < blob.size ||
        FAILED(
            CC_CALL((IUnknown *)request->target, QueryInterface, &IID_IMetaDataImport2, &metadata)))
        return;
    cc_il_source source = cc_il_source_for(metadata);
    cc_il_tables tables = cc_il_tables_of(&source);
    tables.get_type = know_no_type;
    cc_il_report report = {0};
    uint32_t method = emits->kind == CC_IL_BLOB_INSTANTIATION ? (uint32_t)request->arguments[0] : 0;
    cc_il_verify_signature(blob.start, blob.size, emits->kind, method, &tables, &report);
    report.checked &= ~(1U << CC_IL_DEFECT_BYREF_LIKE_ARGUMENT);
    count_checks(&report);
    const cc_il_defect *defect = CC_ITEMS(&report.defects, cc_il_defect);
    if (report.defects.size > 0 && defect->kind != CC_IL_DEFECT_BYREF_LIKE_ARGUMENT)
        report_blob(request, blob, defect);
    cc_il_report_free(&report);
    cc_il_source_free(&source);
    CC_RELEASE((IMetaDataImport2 *)metadata);
}
