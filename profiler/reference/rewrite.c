/* A body belongs to a method's definition, but compilation is reported for each tier and each
 * instantiation, on any number of threads at once. None may compile the original or probe the
 * probes, and none may wait for another while that calls the runtime. So each thread that finds no
 * rewrite makes one, the first to publish it wins, and all of them install the winner's. */
#include "reference/rewrite.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/pattern.h"
#include "il/encode.h"
#include "log/events.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "os/thread.h"
#include "reference/probes.h"
#include "reference/settings.h"

typedef struct rewrite {
    cc_probe_site site;
    const uint8_t *body; /* null if the method cannot be rewritten */
    atomic_bool installed;
} rewrite;

typedef struct target {
    FunctionID function;
    ModuleID module;
    mdMethodDef token;
    cc_description description;
} target;

static cc_map modules; /* ModuleID to a cc_map from token to rewrite */
static cc_lock publishing = CC_LOCK_INITIALIZER;

static void *pointer_at(const cc_map *map, uint64_t key)
{
    return map ? (void *)(uintptr_t)cc_map_get(map, key) : NULL;
}

static rewrite *published(const target *method)
{
    return pointer_at(pointer_at(&modules, method->module), method->token);
}

/* Returns the rewrite that stands, which is null only if memory ran out. */
static rewrite *publish(const target *method, rewrite *own)
{
    cc_lock_take(&publishing);
    cc_map *methods = pointer_at(&modules, method->module);
    if (!methods) {
        methods = calloc(1, sizeof *methods);
        if (!cc_map_put(&modules, method->module, (uintptr_t)methods)) {
            free(methods);
            methods = NULL;
        }
    }
    if (methods && !published(method))
        cc_map_put(methods, method->token, (uintptr_t)own);
    rewrite *winner = published(method);
    cc_lock_drop(&publishing);
    return winner;
}

/* Patterns are matched against the definition. Free the description afterwards. */
static bool find_target(FunctionID function, target *method)
{
    ICorProfilerInfo12 *info = cc_info();
    ClassID class;
    *method = (target){.function = function};
    return cc_settings.rewrite && info &&
           SUCCEEDED(
               CC_CALL(info, GetFunctionInfo, function, &class, &method->module, &method->token)) &&
           CC_TOKEN_ROW(method->token) != 0 &&
           cc_describe_method(method->module, method->token, &method->description) &&
           cc_patterns_match(cc_settings.rewrite, cc_buffer_text(&method->description.name));
}

/* The runtime keeps the pointer, not a copy, so the body goes in memory that is never freed. */
static const uint8_t *place_body(ModuleID module, const cc_buffer *bytes)
{
    IMethodMalloc *allocator = NULL;
    if (FAILED(CC_CALL(cc_info(), GetILFunctionBodyAllocator, module, &allocator)))
        return NULL;
    void *body = CC_CALL(allocator, Alloc, (uint32_t)bytes->size);
    CC_RELEASE(allocator);
    return body ? memcpy(body, bytes->data, bytes->size) : NULL;
}

/* Keeps the line numbers of stack traces right. The method works without it, so a failure is
 * let pass. */
static void set_offset_map(FunctionID function, const cc_buffer *offsets)
{
    cc_buffer map = {0};
    for (size_t i = 0; i < CC_COUNT(offsets, cc_il_mapping); i++) {
        cc_il_mapping row = CC_ITEMS(offsets, cc_il_mapping)[i];
        cc_buffer_append(&map, &(COR_IL_MAP){row.old_offset, row.new_offset, true},
                         sizeof(COR_IL_MAP));
    }
    if (!map.failed)
        CC_CALL(cc_info(), SetILInstrumentedCodeMap, function, true,
                (uint32_t)CC_COUNT(&map, COR_IL_MAP), CC_ITEMS(&map, COR_IL_MAP));
    cc_buffer_free(&map);
}

static bool install(const target *method, rewrite *winner)
{
    if (winner->body && !winner->installed &&
        SUCCEEDED(
            CC_CALL(cc_info(), SetILFunctionBody, method->module, method->token, winner->body)))
        winner->installed = true;
    return winner->installed;
}

static void install_own(const target *method, rewrite *own, const cc_probed_body *made)
{
    if (install(method, own)) {
        set_offset_map(method->function, &made->offsets);
        cc_log_ILRewritten(own->site.method, cc_buffer_text(&made->before),
                           cc_buffer_text(&made->after));
    } else {
        cc_log_ILNotRewritten(own->site.method, made->problem.size > 0
                                                    ? cc_buffer_text(&made->problem)
                                                    : "the runtime refused the new body");
    }
}

static void rewrite_first_time(const target *method)
{
    const uint8_t *original = NULL;
    uint32_t size = 0;
    HRESULT result =
        CC_CALL(cc_info(), GetILFunctionBody, method->module, method->token, &original, &size);
    /* Publishing comes before installing. So if nothing is published even now, that was the
     * original. */
    rewrite *own = published(method) ? NULL : calloc(1, sizeof *own);
    if (!own)
        return;

    cc_probed_body made = {0};
    own->site.method = cc_symbol_for(&method->description);
    if (FAILED(result))
        cc_buffer_printf(&made.problem, "GetILFunctionBody failed with 0x%08x", (unsigned)result);
    else if (cc_make_probed_body(method->module, original, size, &own->site, &made))
        own->body = place_body(method->module, &made.bytes);

    if (publish(method, own) == own)
        install_own(method, own, &made);
    else
        free(own);
    cc_probed_body_free(&made);
}

bool cc_rewrite_wants(FunctionID function)
{
    target method;
    bool wanted = find_target(function, &method);
    cc_buffer_free(&method.description.name);
    return wanted;
}

void cc_rewrite(FunctionID function)
{
    target method;
    if (find_target(function, &method)) {
        if (!published(&method))
            rewrite_first_time(&method);
        rewrite *winner = published(&method);
        if (winner)
            install(&method, winner);
    }
    cc_buffer_free(&method.description.name);
}

static bool free_rewrite(uint64_t each, void *unused)
{
    (void)unused;
    free((void *)(uintptr_t)each);
    return true;
}

void cc_rewrite_forget(ModuleID module)
{
    cc_lock_take(&publishing);
    cc_map *methods = pointer_at(&modules, module);
    cc_map_put(&modules, module, 0);
    cc_lock_drop(&publishing);
    if (methods) {
        cc_map_remove_if(methods, free_rewrite, NULL);
        cc_map_free(methods);
        free(methods);
    }
}
