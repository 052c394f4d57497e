#include "reference/arguments.h"

#include "base/map.h"
#include "log/awaitable.h"
#include "log/events.h"
#include "log/modules.h"
#include "log/visit.h"
#include "log/wide.h"
#include "os/thread.h"
#include "reference/callbacks.h"
#include "reference/calls.h"
#include "reference/roles.h"
#include "reference/settings.h"
#include "reference/values.h"

/* The hooks that log the calls themselves. */
static cc_info_hook_table plain;

/* From a FunctionID to its result's type. At a leave the runtime no longer says what shared
 * generic code was instantiated with, and every instantiation gives the same answer. */
static cc_map result_types;
/* Likewise to the type of its task's result, if it may be an async variant, which returns that. */
static cc_map awaited_types;
static bool has_async_variants;
static cc_lock writing = CC_LOCK_INITIALIZER;

typedef struct method {
    ClassID class;
    mdMethodDef token;
    cc_type_scope scope;
    cc_il_blob signature;
} method;

static bool read_method(FunctionID function, FrameInfo frame, method *out)
{
    cc_type_arguments *own = &out->scope.of_method;
    ModuleID module;
    uint32_t size;
    if (FAILED(CC_CALL(cc_info(), GetFunctionInfo2, function, frame, &out->class, &module,
                       &out->token, CC_MOST_TYPE_ARGUMENTS, &own->count, own->classes)))
        return false;
    if (own->count > CC_MOST_TYPE_ARGUMENTS)
        own->count = CC_MOST_TYPE_ARGUMENTS;
    cc_type_scope_of(out->class, &out->scope);
    out->scope.module = module;
    out->scope.metadata = cc_module_metadata(module);
    if (!out->scope.metadata ||
        FAILED(CC_CALL(out->scope.metadata, GetMethodProps, out->token, NULL, NULL, 0, NULL, NULL,
                       &out->signature.at, &size, NULL, NULL)))
        return false;
    out->signature.left = size;
    return true;
}

static void remember(cc_map *types, FunctionID function, cc_value_type type)
{
    if (cc_map_get(types, function) == type)
        return;
    cc_lock_take(&writing);
    cc_map_put(types, function, type);
    cc_lock_drop(&writing);
}

static void remember_result(FunctionID function, cc_value_type declared, cc_value_type awaited)
{
    remember(&result_types, function, declared);
    remember(&awaited_types, function, awaited);
}

/* A token gives the function that returns the task. For generic code it gives none, and the
 * result's size must tell; Task<long> and long have one size, so neither is read as such. */
static void note_result(FunctionID function, const method *called, cc_value_type declared)
{
    cc_awaitable task = has_async_variants ? cc_awaitable_of(called->scope.metadata, called->token)
                                           : (cc_awaitable){0};
    if (!task.returns_task) {
        remember_result(function, declared, CC_VALUE_UNKNOWN);
        return;
    }
    cc_value_type awaited =
        task.result.left > 0 ? cc_value_type_take(&task.result, &called->scope) : CC_ELEMENT_VOID;
    FunctionID returns_task;
    if (called->scope.of_class.count == 0 && called->scope.of_method.count == 0 &&
        called->class != 0 &&
        SUCCEEDED(CC_CALL(cc_info(), GetFunctionFromToken, called->scope.module, called->token,
                          &returns_task)))
        remember_result(function, function == returns_task ? declared : awaited, CC_VALUE_UNKNOWN);
    else if (awaited == declared)
        remember_result(function, declared, CC_VALUE_UNKNOWN);
    else if (awaited == CC_VALUE_UNKNOWN || cc_value_size(awaited) == cc_value_size(declared))
        remember_result(function, CC_VALUE_UNKNOWN, CC_VALUE_UNKNOWN);
    else
        remember_result(function, declared, awaited);
}

/* A parameter that has no name goes by its position, from 1. */
static void name_parameter(const method *called, uint32_t position, cc_buffer *name)
{
    IMetaDataImport2 *metadata = called->scope.metadata;
    mdToken parameter;
    cc_buffer_truncate(name, 0);
    if (SUCCEEDED(CC_CALL(metadata, GetParamForMethodIndex, called->token, position, &parameter))) {
        cc_wide wide;
        for (cc_wide_begin(&wide); cc_wide_pending(&wide);)
            wide.result = CC_CALL(metadata, GetParamProps, parameter, NULL, NULL, wide.units,
                                  wide.room, &wide.length, NULL, NULL, NULL, NULL);
        cc_wide_finish(&wide, name);
    }
    if (name->size == 0)
        cc_buffer_printf(name, "%u", position);
}

static void log_range(cc_value_log *log, cc_value_type type, COR_PRF_FUNCTION_ARGUMENT_RANGE range)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the API gives the address as a number */
    cc_log_value(log, type, (const uint8_t *)range.start, range.length);
}

static void log_this(cc_value_log *log, ClassID class, COR_PRF_FUNCTION_ARGUMENT_RANGE range)
{
    cc_buffer_puts(&log->name, "this");
    if (class == 0)
        cc_log_valueless(log, "unavailable");
    else if (cc_value_type_of(class) == CC_ELEMENT_OBJECT)
        log_range(log, CC_ELEMENT_OBJECT, range);
    else
        cc_log_valueless(log, "ref");
}

static void log_arguments(FunctionID function, method *called,
                          const COR_PRF_FUNCTION_ARGUMENT_INFO *arguments)
{
    cc_il_method_head head = cc_il_take_method_head(&called->signature);
    note_result(function, called, cc_value_type_take(&called->signature, &called->scope));
    uint32_t first = head.flags & CC_SIG_HAS_THIS ? 1 : 0;
    bool matches = arguments->count == first + head.parameters;

    cc_value_log log = {.event = cc_log_Argument, .function = function};
    if (first && matches)
        log_this(&log, called->class, arguments->ranges[0]);
    for (uint32_t i = 0; i < head.parameters; i++) {
        name_parameter(called, i + 1, &log.name);
        if (matches)
            log_range(&log, cc_value_type_take(&called->signature, &called->scope),
                      arguments->ranges[first + i]);
        else
            cc_log_valueless(&log, "unavailable");
    }
    cc_buffer_free(&log.name);
}

/* Null if the runtime will not give them. The first call only asks how much room they take. */
static const COR_PRF_FUNCTION_ARGUMENT_INFO *fetch(FunctionID function, HookInfo hook,
                                                   FrameInfo *frame, cc_buffer *storage)
{
    uint32_t size = 0;
    if (!cc_info() || CC_CALL(cc_info(), GetFunctionEnter3Info, function, hook, frame, &size,
                              NULL) != E_INSUFFICIENT_BUFFER)
        return NULL;
    COR_PRF_FUNCTION_ARGUMENT_INFO *arguments = cc_buffer_extend(storage, size);
    return arguments && SUCCEEDED(CC_CALL(cc_info(), GetFunctionEnter3Info, function, hook, frame,
                                          &size, arguments))
               ? arguments
               : NULL;
}

static void enter(FunctionID function, HookInfo hook)
{
    plain.enter(function, hook);
    if (cc_is_hidden(function))
        return;
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionEnter3WithInfo);
    cc_buffer storage = {0};
    FrameInfo frame = 0;
    method called = {0};
    const COR_PRF_FUNCTION_ARGUMENT_INFO *arguments = fetch(function, hook, &frame, &storage);
    if (arguments && read_method(function, frame, &called))
        log_arguments(function, &called, arguments);
    else
        remember_result(function, CC_VALUE_UNKNOWN, CC_VALUE_UNKNOWN);
    cc_buffer_free(&storage);
    cc_visit_end(visit);
}

static void log_result(FunctionID function, HookInfo hook, cc_value_type type)
{
    FrameInfo frame;
    COR_PRF_FUNCTION_ARGUMENT_RANGE result = {0};
    bool is_given =
        SUCCEEDED(CC_CALL(cc_info(), GetFunctionLeave3Info, function, hook, &frame, &result));
    cc_value_type awaited = cc_map_get(&awaited_types, function);
    if (is_given && awaited != CC_VALUE_UNKNOWN && result.length == cc_value_size(awaited))
        type = awaited;
    if (type == CC_ELEMENT_VOID)
        return;
    cc_value_log log = {.event = cc_log_ReturnValue, .function = function};
    cc_buffer_puts(&log.name, "result");
    if (is_given)
        log_range(&log, type, result);
    else
        cc_log_valueless(&log, "unavailable");
    cc_buffer_free(&log.name);
}

static void leave(FunctionID function, HookInfo hook)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionLeave3WithInfo);
    cc_value_type type = cc_map_get(&result_types, function);
    if (type != CC_ELEMENT_VOID && !cc_is_hidden(function) && cc_info())
        log_result(function, hook, type);
    cc_visit_end(visit);
    plain.leave(function, hook);
}

static HRESULT note_class(ICorProfilerCallback11 *self, ClassID class, HRESULT status)
{
    (void)self;
    if (SUCCEEDED(status) && cc_info())
        cc_value_types_note(class);
    return S_OK;
}

COR_PRF_MONITOR cc_arguments_events(void)
{
    return cc_setting("CORCHECK_ARGUMENTS")
               ? COR_PRF_MONITOR_CLASS_LOADS | COR_PRF_ENABLE_FUNCTION_ARGS |
                     COR_PRF_ENABLE_FUNCTION_RETVAL | COR_PRF_ENABLE_FRAME_INFO
               : 0;
}

bool cc_arguments_start(ICorProfilerInfo12 *info)
{
    if (!cc_arguments_events() || cc_info_hooks.enter == enter)
        return true;
    if (!(cc_settings.mask & COR_PRF_MONITOR_ENTERLEAVE))
        return cc_refuse("CORCHECK_ARGUMENTS needs MONITOR_ENTERLEAVE in the mask");
    if (cc_settings.hooks && strcmp(cc_settings.hooks, "3WithInfo") != 0)
        return cc_refuse("CORCHECK_ARGUMENTS needs the 3WithInfo hooks, not %s", cc_settings.hooks);
    cc_settings.hooks = "3WithInfo";
    has_async_variants = cc_has_async_variants(info);
    plain = cc_info_hooks;
    cc_info_hooks.enter = enter;
    cc_info_hooks.leave = leave;
    cc_handlers.ClassLoadFinished = note_class;
    return true;
}
