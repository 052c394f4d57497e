#include "layer/state/methods.h"

#include <stdlib.h>

#include "base/map.h"
#include "layer/core/part.h"
#include "log/modules.h"
#include "log/visit.h"
#include "os/thread.h"

static cc_map modules; /* ModuleID to a cc_map from token to cc_method_state */
static cc_lock methods_lock = CC_LOCK_INITIALIZER;
static atomic_bool has_given_bodies;

bool cc_method_of_function(FunctionID function, cc_method_id *method)
{
    ICorProfilerInfo12 *info = cc_info();
    /* Without a ClassID to fill in, the runtime does no work for shared code. */
    return info &&
           SUCCEEDED(
               CC_CALL(info, GetFunctionInfo, function, NULL, &method->module, &method->token)) &&
           CC_TOKEN_ROW(method->token) != 0;
}

static void *find_or_add(cc_map *map, uint64_t key, size_t size)
{
    void *value = cc_map_pointer(map, key);
    if (value || !map || key == 0)
        return value;
    value = calloc(1, size);
    if (cc_map_put(map, key, (uintptr_t)value))
        return value;
    free(value);
    return NULL;
}

cc_method_state *cc_method_lock(cc_method_id method)
{
    static CC_LASTING cc_method_state forgotten; /* stands in when memory has run out */
    cc_lock_take(&methods_lock);
    cc_map *methods = find_or_add(&modules, method.module, sizeof *methods);
    cc_method_state *state = find_or_add(methods, method.token, sizeof *state);
    return state ? state : memset(&forgotten, 0, sizeof forgotten);
}

void cc_methods_unlock(void)
{
    cc_lock_drop(&methods_lock);
}

cc_method_state cc_method_now(cc_method_id method)
{
    cc_lock_take(&methods_lock);
    const cc_method_state *state =
        cc_map_pointer(cc_map_pointer(&modules, method.module), method.token);
    cc_method_state copy = state ? *state : (cc_method_state){0};
    cc_lock_drop(&methods_lock);
    return copy;
}

static bool collect_if_unjudged(uint64_t value, void *methods)
{
    const cc_handover *standing = ((const cc_method_state *)(uintptr_t)value)->standing;
    if (standing && !standing->references_judged)
        cc_buffer_append(methods, &standing->method, sizeof standing->method);
    return false;
}

static bool collect_from_module(uint64_t value, void *methods)
{
    if (value)
        cc_map_remove_if((cc_map *)(uintptr_t)value, collect_if_unjudged, methods);
    return false;
}

cc_buffer cc_methods_with_unjudged_references(ModuleID module)
{
    cc_buffer methods = {0};
    cc_lock_take(&methods_lock);
    if (module)
        collect_from_module(cc_map_get(&modules, module), &methods);
    else
        cc_map_remove_if(&modules, collect_from_module, &methods);
    cc_lock_drop(&methods_lock);
    return methods;
}

cc_bytes cc_original_body(cc_method_id method)
{
    cc_method_state known = cc_method_now(method);
    ICorProfilerInfo12 *info = cc_info();
    if (known.has_original || !info)
        return known.original;
    const uint8_t *start;
    uint32_t size;
    HRESULT result = CC_CALL(info, GetILFunctionBody, method.module, method.token, &start, &size);

    /* A thread that has replaced the body meanwhile was here first. */
    cc_method_state *state = cc_method_lock(method);
    if (!state->has_original && SUCCEEDED(result))
        state->original = (cc_bytes){start, size};
    state->has_original = true;
    cc_bytes original = state->original;
    cc_methods_unlock();
    return original;
}

static bool lacked_il(cc_method_id method)
{
    cc_method_state known = cc_method_now(method);
    ICorProfilerInfo12 *info = cc_info();
    const uint8_t *start;
    uint32_t size;
    if (known.has_original)
        return known.original.size == 0;
    return info &&
           FAILED(CC_CALL(info, GetILFunctionBody, method.module, method.token, &start, &size));
}

/* Opening a module's metadata slows the runtime down, so that is the second test. */
bool cc_is_pinvoke(cc_method_id method)
{
    const uint32_t pinvoke_impl = 0x2000;
    IMetaDataImport2 *metadata = lacked_il(method) ? cc_module_metadata(method.module) : NULL;
    uint32_t flags;
    return metadata &&
           CC_CALL(metadata, GetMethodProps, method.token, NULL, NULL, 0, NULL, &flags, NULL, NULL,
                   NULL, NULL) == S_OK &&
           flags & pinvoke_impl;
}

static void note_body(cc_call *request)
{
    (void)request;
    has_given_bodies = true;
}

bool cc_has_given_bodies(void)
{
    return has_given_bodies;
}

bool cc_given_body_of(cc_method_id method, bool is_rejit, cc_given_body *copy)
{
    cc_lock_take(&methods_lock);
    const cc_method_state *state =
        cc_map_pointer(cc_map_pointer(&modules, method.module), method.token);
    cc_given_body given = {0};
    if (state && is_rejit && state->rejit_body.size > 0)
        given =
            (cc_given_body){state->rejit_body, state->rejit_origin, state->compiled_before_rejit};
    else if (state && state->standing)
        given = (cc_given_body){state->standing->copy, state->standing->origin,
                                state->standing->past.compiled};
    bool is_given =
        given.bytes.size > 0 && !cc_bytes_equal(cc_bytes_of(&given.bytes), state->original);
    if (is_given && copy) {
        *copy = (cc_given_body){.origin = given.origin, .had_compiled = given.had_compiled};
        cc_buffer_append(&copy->bytes, given.bytes.data, given.bytes.size);
    }
    cc_lock_drop(&methods_lock);
    return is_given;
}

static bool free_state(uint64_t value, void *unused)
{
    (void)unused;
    cc_method_state *state = (cc_method_state *)(uintptr_t)value;
    while (state->latest) {
        cc_handover *each = state->latest;
        state->latest = each->older;
        cc_buffer_free(&each->copy);
        free(each);
    }
    cc_buffer_free(&state->rejit_body);
    free(state);
    return true;
}

static bool free_module(uint64_t value, void *unused)
{
    cc_map *methods = (cc_map *)(uintptr_t)value;
    cc_map_remove_if(methods, free_state, unused);
    cc_map_free(methods);
    free(methods);
    return true;
}

static void forget_module(cc_call *unload_finished)
{
    ModuleID module = unload_finished->arguments[0];
    cc_lock_take(&methods_lock);
    uint64_t methods = cc_map_get(&modules, module);
    if (methods) {
        cc_map_put(&modules, module, 0);
        free_module(methods, NULL);
    }
    cc_lock_drop(&methods_lock);
}

static void forget(void)
{
    cc_lock_take(&methods_lock);
    cc_map_remove_if(&modules, free_module, NULL);
    cc_map_free(&modules);
    has_given_bodies = false;
    cc_lock_drop(&methods_lock);
}

static const cc_observer observers[] = {
    {CC_FORWARD, note_body,
     CC_ONLY(CC_API_Info_SetILFunctionBody, CC_API_FunctionControl_SetILFunctionBody)},
    {CC_NOTE_EFFECTS, forget_module, CC_ONLY(CC_ON_ModuleUnloadFinished)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
