/* The il rules about a definition that is sound in itself, but does not add what the subject means
 * it to: it comes too late, it is there already, or it never gets a body. */
#include "base/hash.h"
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/rules/metadata/members.h"
#include "layer/state/mask.h"
#include "layer/state/metadata/definitions.h"
#include "layer/state/version.h"
#include "log/modules.h"

#define EMIT(name) CC_API_IMetaDataEmit_##name

typedef struct placed {
    cc_method_id method;
    cc_origin origin;
} placed;

/* The methods whose RVA the subject has chosen, and which have not yet been compiled. */
static cc_buffer uncompiled; /* of `placed` */
static cc_map places;        /* by key_of: one more than the index in `uncompiled` */
static cc_lock places_lock = CC_LOCK_INITIALIZER;
static atomic_bool has_placed;

static void report(const cc_call *request, cc_finding finding, cc_resolved defined,
                   const char *what)
{
    cc_buffer name = {0};
    cc_append_token(&name, defined);
    finding.call = request;
    cc_report(finding, "%s %s", cc_buffer_text(&name), what);
    cc_buffer_free(&name);
}

/* .NET 8 lays out the statics of a module's non-generic types before ModuleLoadFinished. */
static bool finds_statics_laid_out(const cc_call *request, cc_resolved field)
{
    enum {
        HAS_RVA = 0x100
    };
    cc_member_row row;
    ICorProfilerInfo12 *info = cc_info();
    COR_PRF_MODULE_FLAGS flags = 0;
    return cc_runtime_major() == 8 && request->activity == EMIT(DefineField) && info &&
           cc_read_member(field, &row, NULL) &&
           (row.flags & (CC_MEMBER_STATIC | CC_FIELD_LITERAL | HAS_RVA)) == CC_MEMBER_STATIC &&
           !cc_addition_of(field.metadata, row.parent) &&
           !cc_is_open_generic(cc_beside(field, row.parent)) &&
           SUCCEEDED(CC_CALL(info, GetModuleInfo2, cc_module_edited_by(request), NULL, 0,
                             &(uint32_t){0}, NULL, NULL, &flags)) &&
           !(flags & (COR_PRF_MODULE_DYNAMIC | COR_PRF_MODULE_COLLECTIBLE));
}

static bool is_only_static(cc_resolved field)
{
    cc_member_row row;
    cc_read_member(field, &row, NULL);
    cc_buffer fields = cc_members_of(cc_beside(field, row.parent), true, NULL);
    size_t statics = 0;
    for (size_t i = 0; i < CC_COUNT(&fields, mdToken); i++)
        statics += cc_read_member(cc_beside(field, CC_ITEMS(&fields, mdToken)[i]), &row, NULL) &&
                   (row.flags & (CC_MEMBER_STATIC | CC_FIELD_LITERAL)) == CC_MEMBER_STATIC;
    cc_buffer_free(&fields);
    return statics == 1;
}

static void check_addition(cc_call *request)
{
    cc_resolved defined = {cc_module_metadata(cc_module_edited_by(request)),
                           cc_token_defined_by(request)};
    if (!defined.metadata || !defined.token)
        return;
    cc_checked(CC_RULE_il_defined_late);
    cc_checked(CC_RULE_il_duplicate);
    unsigned facts = cc_addition_of(defined.metadata, defined.token);
    if (cc_result_of(request) == CC_WAS_THERE_ALREADY) {
        if (!facts)
            report(request, (cc_finding){.rule = CC_RULE_il_duplicate}, defined,
                   "is one of the module's own, and the call has returned its token");
    } else if (facts & CC_ADDED_LATE) {
        report(request, (cc_finding){CC_RULE_il_defined_late, .harmless = true}, defined,
               "was added to a type that is already loaded, so the runtime will never find it");
    } else if (finds_statics_laid_out(request, defined)) {
        /* Beside other statics it may fit into their padding. */
        report(request,
               (cc_finding){CC_RULE_il_defined_late, .detail = 1,
                            .harmless = !is_only_static(defined)},
               defined,
               "is a static field, added to one of the module's own types; .NET 8 has laid out "
               "their statics already, and cannot load a type that outgrows its room");
    }
}

static uint64_t key_of(cc_method_id method)
{
    return cc_mix(cc_mix(0, method.module), method.token);
}

static void note_place(cc_call *request)
{
    bool defines = request->activity == EMIT(DefineMethod);
    placed noted = {{cc_module_edited_by(request),
                     defines ? cc_token_defined_by(request) : (mdToken)request->arguments[0]},
                    cc_origin_of(request)};
    if (cc_result_of(request) != S_OK || !noted.method.module || !cc_info() ||
        (request->activity == EMIT(SetMethodProps) &&
         (uint32_t)request->arguments[2] == UINT32_MAX))
        return;
    cc_checked(CC_RULE_il_no_body);
    cc_watch_compilation(cc_info());
    cc_lock_take(&places_lock);
    if (!cc_map_get(&places, key_of(noted.method))) {
        cc_buffer_append(&uncompiled, &noted, sizeof noted);
        if (!uncompiled.failed)
            cc_map_put(&places, key_of(noted.method), CC_COUNT(&uncompiled, placed));
    }
    has_placed = true;
    cc_lock_drop(&places_lock);
}

/* From the PE header; all ones if there is none. */
static uint32_t image_size_of(ModuleID module)
{
    enum {
        HEADER_OFFSET_AT = 0x3c,
        IMAGE_SIZE_AT = 0x50
    };
    ICorProfilerInfo12 *info = cc_info();
    const uint8_t *base = NULL;
    uint32_t header, size = UINT32_MAX;
    if (!info ||
        FAILED(CC_CALL(info, GetModuleInfo, module, &base, 0, &(uint32_t){0}, NULL, NULL)) ||
        !base || cc_readable_size(base + HEADER_OFFSET_AT, sizeof header) < sizeof header)
        return size;
    memcpy(&header, base + HEADER_OFFSET_AT, sizeof header);
    if (cc_readable_size(base + header + IMAGE_SIZE_AT, sizeof size) == sizeof size)
        memcpy(&size, base + header + IMAGE_SIZE_AT, sizeof size);
    return size;
}

static void check_body(placed checked, bool is_called)
{
    enum {
        NOT_IL = 0x1003 /* the kind of code, and miInternalCall */
    };
    cc_resolved method = {cc_module_metadata(checked.method.module), checked.method.token};
    cc_method_state state = cc_method_now(checked.method);
    cc_member_row row;
    if (!method.metadata || !cc_read_member(method, &row, NULL))
        return;
    if (state.latest || state.rejit_body.size > 0 ||
        (row.flags & (CC_METHOD_ABSTRACT | CC_METHOD_PINVOKE)) || (row.impl_flags & NOT_IL) ||
        (row.rva != 0 && row.rva < image_size_of(checked.method.module)))
        return;
    cc_report((cc_finding){CC_RULE_il_no_body, .origin = checked.origin,
                           .module = checked.method.module, .method = checked.method.token,
                           .harmless = !is_called, .of_no_callback = true,
                           .scope = checked.method.module},
              "the method %s, but %s, and it was given no body with SetILFunctionBody",
              is_called ? "is called" : "needs a body",
              row.rva ? "its RVA lies outside the module's image" : "its RVA is 0");
}

static placed take_place(size_t index)
{
    placed taken = CC_ITEMS(&uncompiled, placed)[index];
    CC_ITEMS(&uncompiled, placed)[index] = (placed){0};
    cc_map_put(&places, key_of(taken.method), 0);
    return taken;
}

/* The subject may give the method its body as late as this. */
static void check_before_compilation(cc_call *started)
{
    cc_method_id method;
    if (!has_placed || !cc_method_of_function(started->arguments[0], &method) ||
        !cc_map_get(&places, key_of(method)))
        return;
    cc_lock_take(&places_lock);
    size_t place = cc_map_get(&places, key_of(method));
    placed taken = place ? take_place(place - 1) : (placed){0};
    cc_lock_drop(&places_lock);
    if (taken.method.module)
        check_body(taken, true);
}

/* A subject that watches compilations may have meant to supply the body then. */
static void check_the_rest(cc_call *shutdown)
{
    (void)shutdown;
    if (cc_subject_has_had(COR_PRF_MONITOR_JIT_COMPILATION))
        return;
    cc_lock_take(&places_lock);
    cc_buffer rest = uncompiled;
    uncompiled = (cc_buffer){0};
    for (size_t i = 0; i < CC_COUNT(&rest, placed); i++)
        cc_map_put(&places, key_of(CC_ITEMS(&rest, placed)[i].method), 0);
    cc_lock_drop(&places_lock);
    for (size_t i = 0; i < CC_COUNT(&rest, placed); i++)
        check_body(CC_ITEMS(&rest, placed)[i], false);
    cc_buffer_free(&rest);
}

static void forget_module(cc_call *unload_started)
{
    cc_lock_take(&places_lock);
    for (size_t i = 0; i < CC_COUNT(&uncompiled, placed); i++) {
        if (CC_ITEMS(&uncompiled, placed)[i].method.module == unload_started->arguments[0])
            take_place(i);
    }
    cc_lock_drop(&places_lock);
}

static void forget(void)
{
    cc_buffer_free(&uncompiled);
    cc_map_free(&places);
    has_placed = false;
}

static const cc_observer observers[] = {
    {CC_CHECK_RESULT, check_addition,
     CC_ONLY(EMIT(DefineTypeDef), EMIT(DefineNestedType), EMIT(DefineMethod), EMIT(DefineField))},
    {CC_CHECK_RESULT, note_place, CC_ONLY(EMIT(DefineMethod), EMIT(SetRVA), EMIT(SetMethodProps))},
    {CC_NOTE_EFFECTS, check_before_compilation, CC_ONLY(CC_ON_JITCompilationStarted)},
    {CC_CHECK_EFFECTS, check_the_rest, CC_ONLY(CC_ON_Shutdown)},
    {CC_NOTE_EFFECTS, forget_module, CC_ONLY(CC_ON_ModuleUnloadStarted)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
