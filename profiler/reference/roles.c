/* An async variant is called only by a thunk, by another async variant, or by the runtime's
 * dispatcher, which resumes it. So if all of those are hooked, the frame below an enter says
 * whether it is a resumption. Every suspension ends in HandleSuspended. The JIT inlines neither
 * that nor the dispatcher, since both catch exceptions. trace/render/call_stack.c reads all this.
 */
#include "reference/roles.h"

#include "base/map.h"
#include "base/pattern.h"
#include "log/awaitable.h"
#include "log/modules.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "os/thread.h"
#include "trace/roles.h"
#include "trace/writer.h"

#define HELPERS "System.Runtime.CompilerServices.AsyncHelpers"

static const char needed[] = HELPERS "+RuntimeAsyncTask<*>::*DispatchContinuations(*\n" //
    HELPERS "+RuntimeAsyncTask<*>::HandleSuspended(*";

/* Those before HandleSuspended matter only if they are shown: the frames have ended by then. */
static const char suspending[] = HELPERS "::AllocContinuation*\n" //
    HELPERS "::FinishSuspension*\n"                               //
    HELPERS "::RestoreContextsOnSuspension(*\n"                   //
    HELPERS "::CreateRuntimeAsync*\n"                             //
    HELPERS "::*FinalizeRuntimeAsyncTask<*\n"                     //
    HELPERS "+RuntimeAsyncTask<*>::.ctor(*\n"                     //
    HELPERS "+RuntimeAsyncTask<*>::*HandleSuspended(*";

static bool is_following;
static cc_map hidden;
static cc_lock writing = CC_LOCK_INITIALIZER;

void cc_roles_start(ICorProfilerInfo12 *info)
{
    is_following = cc_has_async_variants(info);
    if (is_following)
        cc_trace_promise_roles();
}

/* Where a Task<T> overrides a Task, a thunk drops the result. */
static bool is_covariant(IMetaDataImport2 *metadata, mdMethodDef method)
{
    const void *blob;
    uint32_t size;
    return CC_CALL(metadata, GetCustomAttributeByName, method,
                   u"System.Runtime.CompilerServices.PreserveBaseOverridesAttribute", &blob,
                   &size) == S_OK;
}

static uint32_t roles_by_signature(ModuleID module, mdMethodDef token)
{
    IMetaDataImport2 *metadata = cc_module_metadata(module);
    cc_awaitable method = cc_awaitable_of(metadata, token);
    if (!method.returns_task) /* the runtime's own helpers suspend without one */
        return method.is_async ? CC_ROLE_AWAITABLE : 0;
    bool has_thunk = method.is_async || is_covariant(metadata, token);
    return CC_ROLE_AWAITABLE | (has_thunk ? CC_ROLE_THUNKED : 0);
}

static bool is_core(ModuleID id)
{
    const cc_module *module = cc_module_of(id);
    return module && strcmp(cc_buffer_text(&module->name), "System.Private.CoreLib.dll") == 0;
}

/* IDs are reused, but the mapper runs again first. */
static void set_hidden(FunctionID function, bool is_hidden)
{
    if (cc_is_hidden(function) == is_hidden)
        return;
    cc_lock_take(&writing);
    cc_map_put(&hidden, function, is_hidden);
    cc_lock_drop(&writing);
}

bool cc_roles_assign(FunctionID function, bool chosen)
{
    ClassID class;
    ModuleID module;
    mdMethodDef token;
    if (!is_following || !cc_info() ||
        FAILED(CC_CALL(cc_info(), GetFunctionInfo, function, &class, &module, &token)))
        return chosen;
    uint32_t roles = roles_by_signature(module, token);
    bool is_needed = roles != 0;
    cc_description helper = {0};
    if (is_core(module) && cc_describe_method(module, token, &helper)) {
        /* Some of these return a task, but none awaits. */
        if (cc_patterns_match(suspending, cc_buffer_text(&helper.name))) {
            roles = CC_ROLE_SUSPENDING;
            is_needed = false;
        }
        is_needed |= cc_patterns_match(needed, cc_buffer_text(&helper.name));
    }
    cc_buffer_free(&helper.name);

    set_hidden(function, is_needed && !chosen);
    if (!chosen && !is_needed)
        return false;
    roles |= chosen ? 0 : CC_ROLE_HIDDEN;
    if (roles)
        cc_trace_give_roles(cc_symbol(CC_ID_FUNCTION, function, CC_LIVE), roles);
    return true;
}

bool cc_is_hidden(FunctionID function)
{
    return cc_map_get(&hidden, function) != 0;
}
