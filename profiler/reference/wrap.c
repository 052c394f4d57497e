#include "reference/wrap.h"

#include <stdlib.h>

#include "base/pattern.h"
#include "base/unicode.h"
#include "log/events.h"
#include "log/modules.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "reference/methods.h"
#include "reference/settings.h"
#include "reference/wrap_body.h"
#include "reference/wrap_helper.h"
#include "reference/wrap_queue.h"

static cc_method_table targets = CC_METHOD_TABLE_INITIALIZER;

COR_PRF_MONITOR cc_wrap_events(void)
{
    return cc_settings.wrap_attribute ? COR_PRF_MONITOR_JIT_COMPILATION |
                                            COR_PRF_MONITOR_CACHE_SEARCHES | COR_PRF_ENABLE_REJIT
                                      : 0;
}

/* The attribute goes by its name, so an app may declare it for itself. */
static bool is_marked(const cc_definition *method)
{
    IMetaDataImport2 *metadata = cc_module_metadata(method->module);
    WCHAR storage[128];
    cc_buffer name = cc_buffer_over(storage, sizeof storage);
    cc_append_utf8_as_utf16(&name, cc_settings.wrap_attribute);
    const void *blob;
    uint32_t size;
    bool marked = metadata && !name.failed &&
                  CC_CALL(metadata, GetCustomAttributeByName, method->token, CC_ITEMS(&name, WCHAR),
                          &blob, &size) == S_OK;
    cc_buffer_free(&name);
    return marked;
}

/* What rules a target out before its body is looked at, or null. */
static const char *obstacle(const cc_definition *method)
{
    const cc_module *module = cc_module_of(method->module);
    if (!module)
        return "the runtime would not describe its module";
    /* So the thread that makes the requests never holds a ModuleID that can die. */
    if (module->unload_bit)
        return "the runtime cannot ReJIT a collectible assembly";
    if (cc_helper_depends_on(module))
        return "the helper would call its own wrapper";
    if (cc_patterns_match(cc_settings.rewrite, cc_buffer_text(&method->description.name)))
        return "it has probes already";
    return NULL;
}

static cc_wrap_target *add_target(const cc_definition *method)
{
    const cc_buffer *name = &method->description.name;
    cc_wrap_target *own = calloc(1, sizeof *own + name->size + 1);
    if (!own)
        return NULL;
    const char *reason = obstacle(method);
    own->site.method = cc_symbol_for(&method->description);
    own->module = method->module;
    own->token = method->token;
    own->skipped = reason != NULL;
    memcpy(own->name, cc_buffer_text(name), name->size);

    cc_wrap_target *winner = cc_method_table_publish(&targets, method, own);
    if (winner != own)
        free(own);
    else if (reason)
        cc_log_ILNotRewritten(own->site.method, reason);
    else
        cc_wrap_queue_add(own);
    return winner;
}

static cc_wrap_target *target_for(const cc_definition *method)
{
    cc_wrap_target *known = cc_method_table_get(&targets, method->module, method->token);
    if (known)
        return known;
    bool chosen = cc_patterns_match(cc_settings.wrap, cc_buffer_text(&method->description.name)) ||
                  is_marked(method);
    return chosen ? add_target(method) : NULL;
}

bool cc_wrap_compiling(FunctionID function)
{
    cc_definition method = {0};
    bool found = cc_settings.wrap_attribute && cc_find_definition(function, &method);
    bool is_gate = found && cc_helper_open_gate(&method);
    if (found && !is_gate)
        target_for(&method);
    cc_buffer_free(&method.description.name);
    return is_gate;
}

/* Null unless the function is to be wrapped. */
static cc_wrap_target *see(FunctionID function)
{
    cc_definition method = {0};
    bool found = cc_settings.wrap_attribute && cc_find_definition(function, &method);
    cc_wrap_target *target = found ? target_for(&method) : NULL;
    cc_buffer_free(&method.description.name);
    return target && !target->skipped ? target : NULL;
}

bool cc_wrap_allows_inlining(FunctionID callee)
{
    cc_wrap_target *target = see(callee);
    if (!target)
        return true;
    /* Some runtimes deadlock or crash if they inline a method while its request is being made. */
    if (cc_wrap_queue_is_running())
        return false;
    target->may_have_inliners = true;
    return true;
}

void cc_wrap_precompiled(FunctionID function)
{
    cc_wrap_target *target = see(function);
    if (target)
        target->may_have_inliners = true;
}

static void skip(cc_wrap_target *target, const char *reason)
{
    if (!atomic_exchange(&target->skipped, true))
        cc_log_ILNotRewritten(target->site.method, reason);
}

static bool hand_over(ICorProfilerFunctionControl *control, const cc_probed_body *made)
{
    /* Unlike Info's method of the same name, this one copies the body. */
    if (FAILED(CC_CALL(control, SetILFunctionBody, (uint32_t)made->bytes.size,
                       CC_ITEMS(&made->bytes, uint8_t))))
        return false;
    /* Only line numbers depend on the map, so a failure is let pass. */
    cc_buffer map = cc_offset_map(&made->offsets);
    if (!map.failed)
        CC_CALL(control, SetILInstrumentedCodeMap, (uint32_t)CC_COUNT(&map, COR_IL_MAP),
                CC_ITEMS(&map, COR_IL_MAP));
    cc_buffer_free(&map);
    return true;
}

/* A method that is given no body, such as a mere inliner, is compiled from its original. */
void cc_wrap_supply(ModuleID module, mdMethodDef method, ICorProfilerFunctionControl *control)
{
    cc_wrap_target *target = cc_method_table_get(&targets, module, method);
    if (!target || target->skipped || !target->wanted || !cc_info())
        return;
    cc_probed_body made = {0};
    if (!cc_make_wrapped_body(module, method, &target->site, &made))
        skip(target, cc_buffer_text(&made.problem));
    else if (!hand_over(control, &made))
        skip(target, "the runtime refused the new body");
    else
        cc_log_ILRewritten(target->site.method, cc_buffer_text(&made.before),
                           cc_buffer_text(&made.after));
    cc_probed_body_free(&made);
}

void cc_wrap_refused(ModuleID module, mdMethodDef method, HRESULT status)
{
    const HRESULT module_is_dynamic = (HRESULT)0x8013137A;
    cc_wrap_target *target = cc_method_table_get(&targets, module, method);
    if (target)
        skip(target, status == module_is_dynamic ? "the runtime cannot ReJIT a dynamic assembly"
                                                 : "the runtime reported a ReJITError");
}

void cc_wrap_forget(ModuleID module)
{
    cc_method_table_forget(&targets, module);
}

void cc_wrap_stop(void)
{
    cc_wrap_queue_stop();
}
