#include "layer/state/metadata/definitions.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/token.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "log/modules.h"

typedef struct edited {
    ModuleID module;
    cc_map additions; /* by token: its cc_addition, and above that the `applied` of its time */
    uint32_t applied; /* how often ApplyMetaData has been called */
} edited;

static cc_map module_of_family;
static cc_map by_metadata; /* to an `edited` */
static cc_lock additions_lock = CC_LOCK_INITIALIZER;

static void note_opened(cc_call *request)
{
    IUnknown **opened = cc_returned_interface(request, 3);
    uintptr_t family =
        opened && cc_is_wrapper(*opened) ? (uintptr_t)((const cc_facet *)*opened)->family : 0;
    if (!family || cc_map_get(&module_of_family, family) == request->arguments[0])
        return;
    cc_lock_take(&additions_lock);
    cc_map_put(&module_of_family, family, request->arguments[0]);
    cc_lock_drop(&additions_lock);
}

ModuleID cc_module_edited_by(const cc_call *request)
{
    return cc_map_get(&module_of_family, (uintptr_t)((const cc_facet *)request->self)->family);
}

mdToken cc_token_defined_by(const cc_call *request)
{
    const mdToken *token =
        (const mdToken *)request->arguments[cc_method_of(request)->parameter_count - 1];
    return SUCCEEDED(cc_result_of(request)) && token ? *token : 0;
}

/* Whether a callback in progress is about the type, or about one of its methods. */
static bool is_in_use(ModuleID module, mdToken type, mdMethodDef method)
{
    ICorProfilerInfo12 *info = cc_info();
    for (const cc_call *each = cc_this_thread()->innermost; each && info; each = each->outer) {
        cc_method_id about = {0};
        if (method && each->activity == CC_ON_JITCompilationStarted)
            cc_method_of_function(each->arguments[0], &about);
        else if (method && each->activity == CC_ON_GetReJITParameters)
            about = (cc_method_id){each->arguments[0], (mdMethodDef)each->arguments[1]};
        else if (!method && each->activity == CC_ON_ClassLoadFinished &&
                 SUCCEEDED((HRESULT)each->arguments[1]))
            CC_CALL(info, GetClassIDInfo, each->arguments[0], &about.module, &about.token);
        if (about.module == module && about.token == (method ? method : type))
            return true;
    }
    return false;
}

bool cc_is_known_loaded(ModuleID module, IMetaDataImport2 *metadata, mdToken type)
{
    bool is_loaded = is_in_use(module, type, 0);
    void *cursor = NULL;
    mdMethodDef method;
    while (!is_loaded &&
           CC_CALL(metadata, EnumMethods, &cursor, type, &method, 1, &(uint32_t){0}) == S_OK) {
        cc_method_past past = cc_method_now((cc_method_id){module, method}).past;
        is_loaded = past.compiled || past.precompiled || past.inliner.module ||
                    is_in_use(module, type, method);
    }
    if (cursor)
        CC_CALL(metadata, CloseEnum, cursor);
    return is_loaded;
}

bool cc_is_in_load_of(ModuleID module)
{
    const cc_call *callback = cc_current_callback();
    return callback && callback->arguments[0] == module &&
           (callback->activity == CC_ON_ModuleLoadFinished ||
            callback->activity == CC_ON_ModuleAttachedToAssembly);
}

static void note_addition(cc_call *request)
{
    ModuleID module = cc_module_edited_by(request);
    mdToken token = cc_result_of(request) == S_OK ? cc_token_defined_by(request) : 0;
    IMetaDataImport2 *metadata = token ? cc_module_metadata(module) : NULL;
    if (!metadata)
        return;
    unsigned facts = CC_ADDED;
    if (CC_TOKEN_TABLE(token) == CC_TABLE_TYPE_DEF) {
        facts |= cc_is_in_load_of(module) ? 0 : CC_ADDED_UNAPPLIED;
    } else if (!cc_is_in_load_of(module)) {
        mdToken type = (mdToken)request->arguments[0];
        if (cc_is_known_loaded(module, metadata, CC_TOKEN_ROW(type) ? type : CC_GLOBAL_TYPE))
            facts |= CC_ADDED_LATE;
    }
    cc_lock_take(&additions_lock);
    edited *own = cc_map_pointer(&by_metadata, (uintptr_t)metadata);
    if (!own && (own = calloc(1, sizeof *own)) &&
        !cc_map_put(&by_metadata, (uintptr_t)metadata, (uintptr_t)own)) {
        free(own);
        own = NULL;
    }
    if (own) {
        own->module = module;
        cc_map_put(&own->additions, token, facts | (uint64_t)own->applied << 32);
    }
    cc_lock_drop(&additions_lock);
}

static void note_applied(cc_call *request)
{
    IMetaDataImport2 *metadata =
        SUCCEEDED(cc_result_of(request)) ? cc_module_metadata(request->arguments[0]) : NULL;
    cc_lock_take(&additions_lock);
    edited *own = metadata ? cc_map_pointer(&by_metadata, (uintptr_t)metadata) : NULL;
    if (own)
        own->applied++;
    cc_lock_drop(&additions_lock);
}

unsigned cc_addition_of(IMetaDataImport2 *metadata, mdToken token)
{
    cc_lock_take(&additions_lock);
    const edited *own = cc_map_pointer(&by_metadata, (uintptr_t)metadata);
    uint64_t known = own && token ? cc_map_get(&own->additions, token) : 0;
    if (own && known >> 32 != own->applied)
        known &= ~(uint64_t)CC_ADDED_UNAPPLIED;
    cc_lock_drop(&additions_lock);
    return (unsigned)known;
}

/* A null `module` stands for all. */
static bool free_edited(uint64_t value, void *module)
{
    edited *own = (edited *)(uintptr_t)value;
    if (module && own->module != (uintptr_t)module)
        return false;
    cc_map_free(&own->additions);
    free(own);
    return true;
}

static bool is_module(uint64_t value, void *module)
{
    return value == (uintptr_t)module;
}

static void forget_module(cc_call *unload_finished)
{
    cc_lock_take(&additions_lock);
    cc_map_remove_if(&by_metadata, free_edited, (void *)unload_finished->arguments[0]);
    cc_map_remove_if(&module_of_family, is_module, (void *)unload_finished->arguments[0]);
    cc_lock_drop(&additions_lock);
}

static void forget(void)
{
    cc_map_remove_if(&by_metadata, free_edited, NULL);
    cc_map_free(&by_metadata);
    cc_map_free(&module_of_family);
}

static const cc_observer observers[] = {
    {CC_CHECK_RESULT, note_opened, CC_ONLY(CC_API_Info_GetModuleMetaData)},
    {CC_NOTE_RESULT, note_addition,
     CC_ONLY(CC_API_IMetaDataEmit_DefineTypeDef, CC_API_IMetaDataEmit_DefineNestedType,
             CC_API_IMetaDataEmit_DefineMethod, CC_API_IMetaDataEmit_DefineField)},
    {CC_NOTE_RESULT, note_applied, CC_ONLY(CC_API_Info_ApplyMetaData)},
    {CC_NOTE_EFFECTS, forget_module, CC_ONLY(CC_ON_ModuleUnloadFinished)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
