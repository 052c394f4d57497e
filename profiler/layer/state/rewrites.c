#include "layer/state/rewrites.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/state/mask.h"
#include "layer/state/metadata/thunks.h"
#include "layer/state/methods.h"
#include "log/events.h"
#include "log/modules.h"

typedef enum stage {
    REQUESTED = 1,
    REWRITTEN = 2,
    COMPILED = 4,
    EXECUTED = 8,
    DECLINED = 16, /* its latest ReJIT has come and brought no body, so there is nothing to await */
    REJITTED = 32, /* what was compiled is a ReJIT's body */
    RECOMPILED = 64,
    REJECTED = 128,
} stage;

typedef struct rewrite {
    uint32_t symbol;
    mdMethodDef token;
    atomic_uint stages;
    atomic_bool has_body;       /* from SetILFunctionBody, for every later compilation */
    atomic_bool body_offered;   /* to the ReJIT control, in a callback that may yet fail */
    atomic_bool has_rejit_body; /* for the latest ReJIT */
    /* The latest compilation of a body of the subject's, and whether it was not that body's first.
     */
    _Atomic FunctionID compiled_function;
    _Atomic ReJITID compiled_version;
    atomic_bool compiled_again;
    char module[];
} rewrite;

static CC_LASTING atomic_bool watching;     /* the app asks only once */
static CC_LASTING atomic_bool by_path;      /* likewise */
static CC_LASTING atomic_bool has_rewrites; /* the map keeps its entries */
static cc_lock writing = CC_LOCK_INITIALIZER;
static cc_map rewrites;  /* by key_of; none is ever freed */
static cc_map compiling; /* a FunctionID whose compilation has the subject's body, to its rewrite */

/* The app knows a module by its name alone. */
static uint64_t key_of(const char *module, mdMethodDef token)
{
    return cc_hash(cc_hash_text(CC_HASH_START, module), &token, sizeof token) | 1;
}

static rewrite *find_by_name(const char *module, mdMethodDef token)
{
    return (rewrite *)(uintptr_t)cc_map_get(&rewrites, key_of(module, token));
}

/* A subject may rewrite a module as it loads, which is before the app can ask. */
static bool is_following(void)
{
    return watching || cc_layer_settings.log;
}

static const char *name_of(const cc_module *module)
{
    return cc_buffer_text(by_path ? &module->path : &module->name);
}

const char *cc_watched_module(ModuleID id)
{
    const cc_module *module = is_following() ? cc_module_of(id) : NULL;
    return module && module->app ? name_of(module) : NULL;
}

static rewrite *find(ModuleID module, mdMethodDef token)
{
    const char *name = cc_watched_module(module);
    return name ? find_by_name(name, token) : NULL;
}

/* Null for a thunk, whose compilation says nothing of the method's body. */
static rewrite *find_function(FunctionID function)
{
    cc_method_id method;
    rewrite *found = has_rewrites && cc_method_of_function(function, &method)
                         ? find(method.module, method.token)
                         : NULL;
    return found && cc_is_thunk(method, function) != CC_IL_ANSWER_YES ? found : NULL;
}

static uint32_t new_symbol(ModuleID module, mdMethodDef token)
{
    cc_description method = {0};
    uint32_t symbol = cc_describe_method(module, token, &method) ? cc_symbol_for(&method) : 0;
    cc_buffer_free(&method.name);
    return symbol;
}

static rewrite *find_or_add(ModuleID module, mdMethodDef token)
{
    const char *name = cc_watched_module(module);
    if (!name || find_by_name(name, token))
        return find(module, token);
    size_t size = strlen(name) + 1;
    rewrite *added = calloc(1, sizeof *added + size);
    if (!added)
        return NULL;
    added->symbol = new_symbol(module, token);
    added->token = token;
    memcpy(added->module, name, size);

    has_rewrites = true;
    cc_lock_take(&writing);
    if (find_by_name(name, token) || !cc_map_put(&rewrites, key_of(name, token), (uintptr_t)added))
        free(added);
    cc_lock_drop(&writing);
    return find_by_name(name, token);
}

static void reach(rewrite *method, stage reached)
{
    static const char *const names[] = {[REQUESTED] = "requested",
                                        [REWRITTEN] = "rewritten",
                                        [COMPILED] = "compiled",
                                        [EXECUTED] = "executed",
                                        [RECOMPILED] = "recompiled"};
    if (method && !(atomic_fetch_or(&method->stages, reached) & reached) && watching)
        cc_log_RewriteReached(names[reached], method->module, method->token, method->symbol);
}

static bool is_original(ModuleID module, mdMethodDef token, const uint8_t *body)
{
    cc_bytes original = cc_method_now((cc_method_id){module, token}).original;
    return cc_bytes_equal(original, (cc_bytes){body, cc_readable_size(body, original.size)});
}

/* `names` is the call whose first two arguments are the module and the token. */
static void note_body(const cc_call *names, uintptr_t body)
{
    ModuleID module = names->arguments[0];
    mdMethodDef token = (mdMethodDef)names->arguments[1];
    bool differs = !is_original(module, token, (const uint8_t *)body);
    /* Every method counts towards a config's `require`, not only those that the app watches. */
    const cc_module *owner = differs ? cc_module_of(module) : NULL;
    if (owner)
        cc_log_RewriteReached("replaced", name_of(owner), token, 0);
    if (!cc_layer_settings.log)
        return;
    uint32_t symbol = new_symbol(module, token);
    if (symbol && differs)
        cc_log_ILReplaced(symbol);
    rewrite *method = find_or_add(module, token);
    if (!method)
        return;
    if (names->activity == CC_ON_GetReJITParameters)
        method->body_offered = differs;
    else
        method->has_body = differs;
    reach(method, REQUESTED);
    if (differs)
        reach(method, REWRITTEN);
}

/* `list` is a count, the modules and the tokens. */
static void note_rejits(const uintptr_t *list)
{
    for (uint32_t i = 0; watching && i < (uint32_t)list[0]; i++)
        reach(find_or_add(((const ModuleID *)list[1])[i], ((const mdMethodDef *)list[2])[i]),
              REQUESTED);
}

static void note_reverts(const uintptr_t *list)
{
    for (uint32_t i = 0; watching && i < (uint32_t)list[0]; i++) {
        rewrite *method = find(((const ModuleID *)list[1])[i], ((const mdMethodDef *)list[2])[i]);
        if (method && !method->has_body)
            method->stages &= ~(unsigned)COMPILED;
    }
}

static void note_request(cc_call *request)
{
    if (FAILED(cc_result_of(request)))
        return;
    if (request->activity == CC_API_Info_SetILFunctionBody) {
        note_body(request, request->arguments[2]);
    } else if (request->activity == CC_API_FunctionControl_SetILFunctionBody) {
        /* The control does not say which method it is for; the callback that lent it does. */
        const cc_call *lender = cc_current_callback();
        if (lender && lender->activity == CC_ON_GetReJITParameters)
            note_body(lender, request->arguments[1]);
    } else if (request->activity == CC_API_Info_RequestReJIT) {
        note_rejits(request->arguments);
    } else if (request->activity == CC_API_Info_RequestReJITWithInliners) {
        note_rejits(request->arguments + 1);
    } else if (request->activity == CC_API_Info_RequestRevert) {
        note_reverts(request->arguments);
    }
}

static void set_compiling(FunctionID function, const rewrite *method)
{
    cc_lock_take(&writing);
    cc_map_put(&compiling, function, (uintptr_t)method);
    cc_lock_drop(&writing);
}

static void note_compiled(rewrite *method, FunctionID function, ReJITID version)
{
    bool same_function = atomic_exchange(&method->compiled_function, function) == function;
    bool same_version = atomic_exchange(&method->compiled_version, version) == version;
    method->compiled_again = same_function && same_version;
    method->stages |= version ? REJITTED : 0;
    reach(method, COMPILED);
}

/* The JIT reads the body when this callback has returned. One set later is too late for it. */
static void note_compilation_started(FunctionID function)
{
    const rewrite *method = find_function(function);
    if (method)
        set_compiling(function, method->has_body ? method : NULL);
}

static void note_compilation_finished(FunctionID function, HRESULT status)
{
    rewrite *method = (rewrite *)(uintptr_t)cc_map_get(&compiling, function);
    if (!method)
        return;
    set_compiling(function, NULL);
    if (SUCCEEDED(status))
        note_compiled(method, function, 0);
}

/* If the callback fails, the runtime drops the body and compiles the old one. */
static void note_rejit_parameters(const cc_call *callback)
{
    rewrite *method = find(callback->arguments[0], (mdMethodDef)callback->arguments[1]);
    if (!method)
        return;
    method->has_rejit_body =
        atomic_exchange(&method->body_offered, false) && SUCCEEDED(cc_result_of(callback));
    if (method->has_rejit_body || method->has_body)
        method->stages &= ~(unsigned)DECLINED;
    else
        method->stages = (method->stages & ~(unsigned)COMPILED) | DECLINED;
}

static void note_rejit_finished(FunctionID function, ReJITID version, HRESULT status)
{
    rewrite *method = SUCCEEDED(status) ? find_function(function) : NULL;
    if (method && (method->has_rejit_body || method->has_body))
        note_compiled(method, function, version);
}

static void note_callback(cc_call *callback)
{
    const uintptr_t *arguments = callback->arguments;
    if (!is_following())
        return;
    if (callback->activity == CC_ON_JITCompilationStarted)
        note_compilation_started(arguments[0]);
    else if (callback->activity == CC_ON_JITCompilationFinished)
        note_compilation_finished(arguments[0], (HRESULT)arguments[1]);
    else if (callback->activity == CC_ON_GetReJITParameters)
        note_rejit_parameters(callback);
    else if (callback->activity == CC_ON_ReJITCompilationFinished)
        note_rejit_finished(arguments[0], arguments[1], (HRESULT)arguments[2]);
}

void cc_rewrites_rejected(ModuleID module, mdMethodDef token, const char *rule)
{
    const cc_module *owner = cc_module_of(module);
    if (owner)
        cc_log_RewriteRejected("rejected", name_of(owner), token, rule);
    rewrite *method = find_or_add(module, token);
    if (!method)
        return;
    method->has_body = method->body_offered = method->has_rejit_body = false;
    method->stages |= REJECTED;
}

void corcheck_watch_rewrites(void)
{
    watching = true;
}

void corcheck_name_modules_by_path(void)
{
    by_path = true;
}

BOOL corcheck_may_rejit(void)
{
    return (cc_subject_mask() & COR_PRF_ENABLE_REJIT) != 0;
}

uint32_t corcheck_rewrite_stages(const char *module, mdMethodDef token)
{
    const rewrite *method = find_by_name(module, token);
    return method ? method->stages : 0;
}

static void reach_for_app(rewrite *method, stage reached)
{
    cc_visit visit;
    if (cc_work_begin(&visit)) {
        reach(method, reached);
        cc_work_end(visit);
    }
}

void corcheck_rewrite_called(const char *module, mdMethodDef token)
{
    rewrite *method = find_by_name(module, token);
    if (method && (method->stages & COMPILED))
        reach_for_app(method, EXECUTED);
}

void corcheck_rewrite_called_again(const char *module, mdMethodDef token)
{
    rewrite *method = find_by_name(module, token);
    if (method && method->compiled_again)
        reach_for_app(method, RECOMPILED);
}

/* The entry stays in its map, because the app's threads read that without a lock. */
static bool clear_progress(uint64_t entry, void *unused)
{
    (void)unused;
    rewrite *method = (rewrite *)(uintptr_t)entry;
    method->stages = 0;
    method->compiled_function = 0;
    method->compiled_again = false;
    method->has_body = method->body_offered = method->has_rejit_body = false;
    return false;
}

static void forget(void)
{
    cc_lock_take(&writing);
    cc_map_remove_if(&rewrites, clear_progress, NULL);
    cc_map_free(&compiling);
    cc_lock_drop(&writing);
}

static const cc_observer observers[] = {
    {CC_PUBLISH_RESULT, note_request,
     CC_ONLY(CC_API_Info_SetILFunctionBody, CC_API_FunctionControl_SetILFunctionBody,
             CC_API_Info_RequestReJIT, CC_API_Info_RequestReJITWithInliners,
             CC_API_Info_RequestRevert)},
    {CC_NOTE_EFFECTS, note_callback,
     CC_ONLY(CC_ON_JITCompilationStarted, CC_ON_JITCompilationFinished, CC_ON_GetReJITParameters,
             CC_ON_ReJITCompilationFinished)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
