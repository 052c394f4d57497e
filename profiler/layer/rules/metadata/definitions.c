/* Decides when to judge the types, members and attributes that a subject defines or changes.
 *
 * A definition takes several calls, so it is judged when the callback returns; or, from the
 * subject's own thread, when that thread next applies its changes or asks for a ReJIT. The subject
 * may still finish it later. So a finding stands only for as long as the flaw does. */
#include <stdlib.h>

#include "base/hash.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/rules/metadata/access.h"
#include "layer/rules/metadata/attribute_flaws.h"
#include "layer/rules/metadata/member_flaws.h"
#include "layer/rules/metadata/type_flaws.h"
#include "layer/state/metadata/definitions.h"
#include "log/modules.h"

#define EMIT(name) CC_API_IMetaDataEmit_##name
#define DEFINES                                                                                    \
    EMIT(DefineTypeDef), EMIT(DefineNestedType), EMIT(DefineMethod), EMIT(DefineField),            \
        EMIT(DefineCustomAttribute)
/* Each of these changes the definition that its first argument names. */
#define CHANGES                                                                                    \
    EMIT(SetTypeDefProps), EMIT(SetClassLayout), EMIT(DeleteClassLayout), EMIT(SetMethodProps),    \
        EMIT(SetMethodImplFlags), EMIT(SetFieldProps), EMIT(DefinePinvokeMap),                     \
        EMIT(SetPinvokeMap), EMIT(DeletePinvokeMap), EMIT(DefineGenericParam),                     \
        EMIT(SetCustomAttributeValue), EMIT(DefineMethodImpl)

#define SEVERAL ((ModuleID)1)

typedef struct definition {
    ModuleID module;
    mdToken token;
    cc_origin origin;
    const char *inherited; /* the flaw that it had before the subject changed it */
    uint32_t editor;       /* the thread that is to judge it; 0 if it is judged */
    cc_finding_number finding;
    struct definition *next;
} definition;

/* Those that await judgement, or have a flaw. One that passes is dropped. */
static definition *open_cases;
static cc_map open_keys;
static cc_lock cases_lock = CC_LOCK_INITIALIZER;
/* The module that this thread has edited since it last judged; SEVERAL; or 0. */
static CC_LASTING CC_THREAD_LOCAL ModuleID edited;

static const char *flaw_of(cc_resolved defined, cc_buffer *detail)
{
    switch (CC_TOKEN_TABLE(defined.token)) {
    case CC_TABLE_TYPE_DEF:
        return cc_flaw_of_type(defined, detail);
    case CC_TABLE_METHOD:
        return cc_flaw_of_method(defined, detail);
    case CC_TABLE_FIELD:
        return cc_flaw_of_field(defined, detail);
    case CC_ROW_OF_ATTRIBUTE:
        return cc_flaw_of_attribute(defined, detail);
    default:
        return NULL;
    }
}

static uint64_t key_of(const definition *each)
{
    return cc_mix(cc_mix(0, each->module), each->token);
}

/* Call it under the lock. */
static void keep(definition *kept)
{
    kept->next = open_cases;
    open_cases = kept;
    cc_map_put(&open_keys, key_of(kept), 1);
}

static void open_case(const cc_call *request, mdToken token, const char *inherited)
{
    definition opened = {cc_module_edited_by(request), token, cc_origin_of(request), inherited,
                         .editor = cc_this_thread()->os_thread};
    if (!opened.module)
        return;
    edited = edited == 0 || edited == opened.module ? opened.module : SEVERAL;
    cc_lock_take(&cases_lock);
    definition *kept = cc_map_get(&open_keys, key_of(&opened)) ? NULL : malloc(sizeof *kept);
    if (kept) {
        *kept = opened;
        keep(kept);
    }
    cc_lock_drop(&cases_lock);
}

/* Before the change, to see whether the flaw is the app's own. */
static void open_with_past(const cc_call *request, mdToken token)
{
    cc_resolved defined = {cc_module_metadata(cc_module_edited_by(request)), token};
    if (!defined.metadata || !cc_has_row(defined))
        return;
    cc_buffer detail = {0};
    bool is_apps =
        !cc_addition_of(defined.metadata, token) && CC_TOKEN_TABLE(token) != CC_ROW_OF_ATTRIBUTE;
    open_case(request, token, is_apps ? flaw_of(defined, &detail) : NULL);
    cc_buffer_free(&detail);
}

static void note_change(cc_call *request)
{
    bool of_body = request->activity == EMIT(DefineMethodImpl);
    open_with_past(request, (mdToken)request->arguments[of_body]);
}

static void note_definition(cc_call *request)
{
    if (cc_result_of(request) == S_OK && cc_token_defined_by(request))
        open_case(request, cc_token_defined_by(request), NULL);
}

/* Returns whether only the runtime reads it, by name: then reflection alone finds it wanting. */
static bool append_attribute(cc_buffer *out, cc_resolved attribute)
{
    mdToken owner = 0, constructor = 0;
    cc_member_row row;
    CC_CALL(attribute.metadata, GetCustomAttributeProps, attribute.token, &owner, &constructor,
            NULL, NULL);
    cc_read_member(cc_beside(attribute, constructor), &row, NULL);
    cc_buffer_puts(out, "the attribute ");
    cc_append_token(out, cc_beside(attribute, row.parent));
    cc_buffer_puts(out, " on ");
    if (CC_TOKEN_TABLE(owner) == CC_ROW_OF_ASSEMBLY)
        cc_buffer_puts(out, "the assembly");
    else
        cc_append_token(out, cc_beside(attribute, owner));
    return cc_is_type_named(cc_beside(attribute, row.parent), CC_IGNORES_ACCESS_CHECKS);
}

static void judge(definition *judged)
{
    cc_resolved defined = {cc_module_metadata(judged->module), judged->token};
    if (!defined.metadata)
        return;
    cc_checked(CC_RULE_il_definition);
    cc_buffer detail = {0}, name = {0};
    const char *flaw = flaw_of(defined, &detail);
    cc_withdraw(judged->finding);
    judged->finding = 0;
    if (flaw && flaw != judged->inherited) {
        cc_finding finding = {CC_RULE_il_definition, .origin = judged->origin,
                              .detail = cc_hash_text(CC_HASH_START, flaw), .of_no_callback = true,
                              .scope = judged->module};
        if (CC_TOKEN_TABLE(defined.token) == CC_ROW_OF_ATTRIBUTE)
            finding.harmless = append_attribute(&name, defined);
        else
            cc_append_token(&name, defined);
        judged->finding = cc_report_for_now(finding, "%s %s%s%s", cc_buffer_text(&name), flaw,
                                            detail.size ? ": " : "", cc_buffer_text(&detail));
    }
    cc_buffer_free(&detail);
    cc_buffer_free(&name);
}

typedef bool choice(const definition *each, ModuleID module);

/* Any edit may mend the module's earlier flaws, so they are judged again too. */
static bool is_due_here(const definition *each, ModuleID module)
{
    return each->editor ? each->editor == cc_this_thread()->os_thread
                        : module == SEVERAL || each->module == module;
}

static bool is_of_module(const definition *each, ModuleID module)
{
    return module == SEVERAL || each->module == module;
}

static definition *take_cases(choice *is_chosen, ModuleID module)
{
    definition *taken = NULL;
    cc_lock_take(&cases_lock);
    for (definition **link = &open_cases, *each; (each = *link);) {
        if (is_chosen(each, module)) {
            *link = each->next;
            each->next = taken;
            taken = each;
            cc_map_put(&open_keys, key_of(each), 0);
        } else {
            link = &each->next;
        }
    }
    cc_lock_drop(&cases_lock);
    return taken;
}

static void judge_cases(definition *first)
{
    for (definition *next, *each = first; each; each = next) {
        next = each->next;
        judge(each);
        if (!each->finding) {
            free(each);
            continue;
        }
        each->editor = 0;
        cc_lock_take(&cases_lock);
        keep(each);
        cc_lock_drop(&cases_lock);
    }
}

static void judge_own(cc_call *call)
{
    ModuleID module = edited;
    if (!module || (cc_method_of(call)->is_api && cc_current_callback()))
        return;
    edited = 0;
    judge_cases(take_cases(is_due_here, module));
}

static void judge_the_rest(cc_call *shutdown)
{
    (void)shutdown;
    judge_cases(take_cases(is_of_module, SEVERAL));
}

static void free_cases(definition *first)
{
    for (definition *next; first; first = next) {
        next = first->next;
        free(first);
    }
}

static void forget_module(cc_call *unload_started)
{
    free_cases(take_cases(is_of_module, unload_started->arguments[0]));
}

static void forget(void)
{
    free_cases(open_cases);
    open_cases = NULL;
    cc_map_free(&open_keys);
}

static const cc_observer observers[] = {
    {CC_FORWARD, note_change, CC_ONLY(CHANGES)},
    {CC_CHECK_RESULT, note_definition, CC_ONLY(DEFINES)},
    {CC_CHECK_RESULT, judge_own,
     CC_ONLY(CC_API_Info_ApplyMetaData, CC_API_Info_RequestReJIT,
             CC_API_Info_RequestReJITWithInliners)},
    {CC_CHECK_EFFECTS, judge_own, CC_EVERY_CALL},
    {CC_CHECK_EFFECTS, judge_the_rest, CC_ONLY(CC_ON_Shutdown)},
    {CC_NOTE_EFFECTS, forget_module, CC_ONLY(CC_ON_ModuleUnloadStarted)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
