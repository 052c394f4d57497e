/* A body belongs to a method's definition, but compilation is reported for each tier and each
 * instantiation, on any number of threads at once. None may compile the original or probe the
 * probes, and none may wait for another while that calls the runtime. So each thread that finds no
 * rewrite makes one, the first to publish it wins, and all of them install the winner's. */
#include "reference/rewrite.h"

#include <stdlib.h>

#include "base/pattern.h"
#include "log/awaitable.h"
#include "log/events.h"
#include "log/modules.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "reference/methods.h"
#include "reference/probes.h"
#include "reference/settings.h"
#include "trace/roles.h"
#include "trace/writer.h"

typedef struct rewrite {
    cc_probe_site site;
    const uint8_t *body; /* null if the method cannot be rewritten */
    atomic_bool installed;
} rewrite;

static cc_method_table rewrites = CC_METHOD_TABLE_INITIALIZER;
/* A method that has been compiled as it was must stay so, or on-stack replacement fails. With no
 * memory to note which method that is, no further one is rewritten. */
static atomic_bool is_out_of_memory;

static rewrite *published(const cc_definition *method)
{
    return cc_method_table_get(&rewrites, method->module, method->token);
}

/* Patterns are matched against the definition. Free the description afterwards. */
static bool find_target(FunctionID function, cc_definition *method)
{
    *method = (cc_definition){0};
    return cc_settings.rewrite && cc_find_definition(function, method) &&
           cc_patterns_match(cc_settings.rewrite, cc_buffer_text(&method->description.name));
}

/* Keeps the line numbers of stack traces right. The method works without it, so a failure is
 * let pass. */
static void set_offset_map(FunctionID function, const cc_buffer *offsets)
{
    cc_buffer map = cc_offset_map(offsets);
    if (!map.failed)
        CC_CALL(cc_info(), SetILInstrumentedCodeMap, function, true,
                (uint32_t)CC_COUNT(&map, COR_IL_MAP), CC_ITEMS(&map, COR_IL_MAP));
    cc_buffer_free(&map);
}

static bool install(const cc_definition *method, rewrite *winner)
{
    if (winner->body && !winner->installed &&
        SUCCEEDED(
            CC_CALL(cc_info(), SetILFunctionBody, method->module, method->token, winner->body)))
        winner->installed = true;
    return winner->installed;
}

static void install_own(const cc_definition *method, rewrite *own, const cc_probed_body *made)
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

static void rewrite_first_time(const cc_definition *method)
{
    const uint8_t *original = NULL;
    uint32_t size = 0;
    HRESULT result =
        CC_CALL(cc_info(), GetILFunctionBody, method->module, method->token, &original, &size);
    /* Publishing comes before installing. So if nothing is published even now, that was the
     * original. */
    if (published(method))
        return;
    rewrite *own = calloc(1, sizeof *own);
    if (!own) {
        is_out_of_memory = true;
        return;
    }

    cc_probed_body made = {0};
    own->site.method = cc_symbol_for(&method->description);
    if (cc_awaitable_of(cc_module_metadata(method->module), method->token).is_async)
        cc_trace_give_roles(own->site.method,
                            CC_ROLE_AWAITABLE); /* it may leave on another thread */
    if (FAILED(result))
        cc_buffer_printf(&made.problem, "GetILFunctionBody failed with 0x%08x", (unsigned)result);
    else if (cc_make_probed_body(method->module, original, size, &own->site, &made))
        own->body = cc_place_body(method->module, &made.bytes);

    rewrite *winner = cc_method_table_publish(&rewrites, method, own);
    if (!winner)
        is_out_of_memory = true;
    if (winner == own)
        install_own(method, own, &made);
    else
        free(own);
    cc_probed_body_free(&made);
}

bool cc_rewrite_wants(FunctionID function)
{
    cc_definition method;
    bool wanted = find_target(function, &method);
    cc_buffer_free(&method.description.name);
    return wanted;
}

void cc_rewrite(FunctionID function)
{
    cc_definition method;
    if (find_target(function, &method)) {
        if (!published(&method) && !is_out_of_memory)
            rewrite_first_time(&method);
        rewrite *winner = published(&method);
        if (winner)
            install(&method, winner);
    }
    cc_buffer_free(&method.description.name);
}

void cc_rewrite_forget(ModuleID module)
{
    cc_method_table_forget(&rewrites, module);
}
