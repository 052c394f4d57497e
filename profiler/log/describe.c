#include "log/describe.h"

#include "base/pattern.h"
#include "log/awaitable.h"
#include "log/modules.h"
#include "log/scope.h"
#include "log/tokens.h"
#include "log/visit.h"
#include "log/wide.h"
#include "os/suspension.h"

enum {
    /* Generic recursion can make a name that doubles in length at each level. Past these limits
     * type arguments are shown as "...". */
    DEEPEST_ARGUMENT = 32,
    LONGEST_EXPANDED_NAME = 64 * 1024,
    /* The methods that list type arguments report only as many as they were given room for. */
    FIRST_ARGUMENT_ROOM = 8,
};

typedef struct type_arguments {
    cc_buffer ids; /* ClassID */
    uint32_t room, count;
} type_arguments;

static bool append_class(ICorProfilerInfo12 *info, ClassID id, unsigned depth, cc_description *out);

/* True while the list must be fetched, or fetched again with more room. */
static bool arguments_pending(type_arguments *list)
{
    if (list->count < list->room)
        return false;
    list->room = list->room ? 2 * list->count : FIRST_ARGUMENT_ROOM;
    list->count = 0;
    cc_buffer_truncate(&list->ids, 0);
    return cc_buffer_extend(&list->ids, list->room * sizeof(ClassID));
}

static void append_arguments(ICorProfilerInfo12 *info, const type_arguments *list, unsigned depth,
                             cc_description *out)
{
    bool app = out->app;
    for (uint32_t i = 0; i < list->count; i++) {
        cc_buffer_puts(&out->name, i == 0 ? "<" : ",");
        if (depth >= DEEPEST_ARGUMENT || out->name.size > LONGEST_EXPANDED_NAME) {
            cc_buffer_puts(&out->name, "...");
            out->unload_bits = UINT32_MAX;
        } else if (!append_class(info, CC_ITEMS(&list->ids, ClassID)[i], depth + 1, out)) {
            cc_buffer_puts(&out->name, "?");
        }
    }
    cc_buffer_puts(&out->name, list->count > 0 ? ">" : "");
    out->app = app;
}

static bool defined_in(ModuleID id, cc_description *out)
{
    const cc_module *module = cc_module_of(id);
    if (module) {
        out->app = module->app;
        out->unload_bits |= module->unload_bit;
    }
    return module;
}

static bool append_class(ICorProfilerInfo12 *info, ClassID id, unsigned depth, cc_description *out)
{
    uint32_t element_type, rank;
    ClassID element;
    if (id == 0)
        return false;
    if (CC_CALL(info, IsArrayClass, id, &element_type, &element, &rank) == S_OK) {
        /* The API cannot describe a pointer type. */
        if (depth >= DEEPEST_ARGUMENT || !append_class(info, element, depth + 1, out))
            cc_buffer_puts(&out->name, "?");
        cc_buffer_puts(&out->name, "[");
        for (uint32_t i = 1; i < rank; i++)
            cc_buffer_puts(&out->name, ",");
        cc_buffer_puts(&out->name, "]");
        return true;
    }

    ModuleID module = 0;
    mdToken token = 0;
    HRESULT result = E_OUTOFMEMORY;
    type_arguments arguments = {0};
    while (arguments_pending(&arguments))
        result = CC_CALL(info, GetClassIDInfo2, id, &module, &token, NULL, arguments.room,
                         &arguments.count, CC_ITEMS(&arguments.ids, ClassID));
    if (result == CORPROF_E_DATAINCOMPLETE && cc_has_async_variants(info)) {
        /* The JIT's class for a suspended call's locals, of which the runtime says nothing. */
        cc_buffer_puts(&out->name, "<continuation>");
        out->unload_bits = UINT32_MAX;
        cc_buffer_free(&arguments.ids);
        return true;
    }
    IMetaDataImport2 *metadata = SUCCEEDED(result) ? cc_module_metadata(module) : NULL;
    bool named =
        metadata && defined_in(module, out) && cc_append_type_name(metadata, token, &out->name);
    if (named && arguments.count > 0)
        append_arguments(info, &arguments, depth, out);
    else if (named)
        cc_append_type_parameters(metadata, token, &out->name);
    cc_buffer_free(&arguments.ids);
    return named;
}

static bool describe_dynamic_method(ICorProfilerInfo12 *info, FunctionID id, cc_description *out)
{
    ModuleID module = 0;
    const uint8_t *signature;
    uint32_t size;
    cc_wide name;
    for (cc_wide_begin(&name); cc_wide_pending(&name);)
        name.result = CC_CALL(info, GetDynamicFunctionInfo, id, &module, &signature, &size,
                              name.room, &name.length, name.units);
    cc_buffer_puts(&out->name, "<dynamic>::");
    size_t start = out->name.size;
    if (!cc_wide_finish(&name, &out->name) || !defined_in(module, out))
        return false;
    out->app = out->app && cc_is_app_dynamic_method(cc_buffer_text(&out->name) + start);
    return true;
}

static bool describe_function(ICorProfilerInfo12 *info, FunctionID id, cc_description *out)
{
    BOOL dynamic = false;
    if (SUCCEEDED(CC_CALL(info, IsFunctionDynamic, id, &dynamic)) && dynamic)
        return describe_dynamic_method(info, id, out);

    ClassID class = 0;
    ModuleID module = 0;
    mdToken token = 0;
    HRESULT result = E_OUTOFMEMORY;
    type_arguments arguments = {0};
    while (arguments_pending(&arguments))
        result = CC_CALL(info, GetFunctionInfo2, id, 0, &class, &module, &token, arguments.room,
                         &arguments.count, CC_ITEMS(&arguments.ids, ClassID));
    IMetaDataImport2 *metadata = SUCCEEDED(result) ? cc_module_metadata(module) : NULL;

    cc_description type = {0};
    cc_description instantiation = {0};
    if (metadata) {
        if (!append_class(info, class, 0, &type))
            cc_buffer_truncate(&type.name, 0);
        append_arguments(info, &arguments, 0, &instantiation);
        out->unload_bits = type.unload_bits | instantiation.unload_bits;
    }
    bool named = metadata && defined_in(module, out) &&
                 cc_append_method_name(metadata, token, cc_buffer_text(&type.name),
                                       cc_buffer_text(&instantiation.name), &out->name);
    cc_buffer_free(&instantiation.name);
    cc_buffer_free(&type.name);
    cc_buffer_free(&arguments.ids);
    return named;
}

static bool describe_domain(ICorProfilerInfo12 *info, AppDomainID id, cc_description *out)
{
    uintptr_t process;
    cc_wide name;
    for (cc_wide_begin(&name); cc_wide_pending(&name);)
        name.result =
            CC_CALL(info, GetAppDomainInfo, id, name.room, &name.length, name.units, &process);
    out->app = true;
    return cc_wide_finish(&name, &out->name);
}

static bool describe_assembly(ICorProfilerInfo12 *info, AssemblyID id, cc_description *out)
{
    AppDomainID domain;
    ModuleID module = 0;
    cc_wide name;
    for (cc_wide_begin(&name); cc_wide_pending(&name);)
        name.result = CC_CALL(info, GetAssemblyInfo, id, name.room, &name.length, name.units,
                              &domain, &module);
    return cc_wide_finish(&name, &out->name) && defined_in(module, out);
}

static bool describe_module(ModuleID id, cc_description *out)
{
    if (!defined_in(id, out))
        return false;
    cc_buffer_puts(&out->name, cc_buffer_text(&cc_module_of(id)->name));
    return true;
}

static bool describe_provider(ICorProfilerInfo12 *info, ProviderID id, cc_description *out)
{
    cc_wide name;
    for (cc_wide_begin(&name); cc_wide_pending(&name);)
        name.result =
            CC_CALL(info, EventPipeGetProviderInfo, id, name.room, &name.length, name.units);
    bool named = cc_wide_finish(&name, &out->name);
    out->app = cc_is_app_provider(cc_buffer_text(&out->name));
    return named;
}

bool cc_describe(cc_id_kind kind, uintptr_t id, cc_description *out)
{
    /* For a name, the runtime allocates, and a thread that is stopped may have the heap's lock. */
    ICorProfilerInfo12 *info = cc_has_stopped_others() ? NULL : cc_info();
    if (!info)
        return kind == CC_ID_THREAD;
    switch (kind) {
    case CC_ID_DOMAIN:
        return describe_domain(info, id, out);
    case CC_ID_ASSEMBLY:
        return describe_assembly(info, id, out);
    case CC_ID_MODULE:
        return describe_module(id, out);
    case CC_ID_CLASS:
        return append_class(info, id, 0, out);
    case CC_ID_FUNCTION:
        return describe_function(info, id, out);
    case CC_ID_PROVIDER:
        return describe_provider(info, id, out);
    default:
        return true;
    }
}

bool cc_describe_method(ModuleID module, mdMethodDef method, cc_description *out)
{
    IMetaDataImport2 *metadata = cc_has_stopped_others() ? NULL : cc_module_metadata(module);
    return metadata && defined_in(module, out) &&
           cc_append_method_name(metadata, method, "", "", &out->name);
}

bool cc_function_matches(FunctionID function, const char *patterns)
{
    cc_description description = {0};
    bool matches = patterns && cc_describe(CC_ID_FUNCTION, function, &description) &&
                   cc_patterns_match(patterns, cc_buffer_text(&description.name));
    cc_buffer_free(&description.name);
    return matches;
}
