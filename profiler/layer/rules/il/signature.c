/* The il rules about the signatures that a subject adds to metadata. */
#include "il/verify.h"
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/rules/il/verify.h"
#include "layer/state/metadata/assemblies.h"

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
    cc_report((cc_finding){cc_rule_of_defect(defect), request, .history = cc_buffer_text(&history)},
              "%s: %s", cc_call_name(request), defect->message);
    cc_buffer_free(&history);
}

static bool know_no_type(void *context, uint32_t token, cc_il_type *type)
{
    (void)context, (void)token, (void)type;
    return false;
}

/* A subject may define a token and then skip the method, or finish a type after naming it. So only
 * the grammar and the tokens can be errors here. The rest waits for a body that uses the token. */
static void check_signature(cc_call *request)
{
    const emitter *emits = emitter_of(request->activity);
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
    report.checked &= ~CC_IL_BIT(CC_IL_DEFECT_BYREF_LIKE_ARGUMENT);
    cc_count_verifier_checks(&report);
    const cc_il_defect *defect = CC_ITEMS(&report.defects, cc_il_defect);
    if (report.defects.size > 0 && defect->kind != CC_IL_DEFECT_BYREF_LIKE_ARGUMENT)
        report_blob(request, blob, defect);
    cc_il_report_free(&report);
    cc_il_source_free(&source);
    CC_RELEASE((IMetaDataImport2 *)metadata);
}

static bool emits_signature(cc_activity activity)
{
    return emitter_of(activity);
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTENT, check_signature, CC_WHERE(emits_signature)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
