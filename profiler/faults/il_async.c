/* Mistakes in runtime-async methods. The forged bodies are for the scenario's
 * `static async Task<int32> AddAsync(int32, int32)` and `static async Task PauseAsync()`. */
#include "faults/forgery.h"
#include "il/decode.h"
#include "il/encode.h"
#include "il/format.h"
#include "il/metadata.h"
#include "il/wrap.h"
#include "il/wrap_signature.h"
#include "log/awaitable.h"
#include "log/modules.h"
#include "reference/callbacks.h"
#include "reference/methods.h"
#include "reference/settings.h"

#define INT32 CC_ELEMENT_INT32
#define TASK u"System.Threading.Tasks.Task"

enum {
    PUBLIC_STATIC_CLASS = 0x181,
    PUBLIC_STATIC = 0x16,
    IMPL_NO_INLINING = 0x8,
    IMPL_SYNCHRONIZED = 0x20
};

typedef struct declaration {
    mdToken type;
    const uint8_t *signature;
    uint32_t size, rva, impl_flags;
} declaration;

static declaration declaration_of(ModuleID module, mdMethodDef method)
{
    declaration read = {0};
    CC_CALL(cc_module_metadata(module), GetMethodProps, method, &read.type, NULL, 0, NULL, NULL,
            &read.signature, &read.size, &read.rva, &read.impl_flags);
    return read;
}

static bool is_add(const cc_forgery *f)
{
    return declaration_of(f->module, f->method).signature[1] == 2;
}

static void call_scenario(cc_forgery *f, const WCHAR *name)
{
    mdMethodDef callee = 0;
    CC_CALL(cc_module_metadata(f->module), FindMethod, declaration_of(f->module, f->method).type,
            name, NULL, 0, &callee);
    CC_CODE(f, CC_IL_CALL, CC_U32(callee));
}

/* Pushes a task that has not completed. */
static void start_task(cc_forgery *f)
{
    call_scenario(f, u"Later");
}

static void await_task(cc_forgery *f)
{
    cc_buffer signature = {0};
    cc_buffer_append(&signature, CC_BYTES(0, 1, CC_ELEMENT_VOID));
    cc_append_type(&signature, CC_ELEMENT_CLASS, cc_refer_to_type(f, 0, TASK));
    mdToken await = cc_refer_to_method(f, u"System.Runtime.CompilerServices.AsyncHelpers", u"Await",
                                       CC_ITEMS(&signature, uint8_t), signature.size);
    CC_CODE(f, CC_IL_CALL, CC_U32(await));
    cc_buffer_free(&signature);
}

static void suspend(cc_forgery *f)
{
    start_task(f);
    await_task(f);
}

static void finish(cc_forgery *f)
{
    if (is_add(f))
        CC_CODE(f, CC_SUM);
    CC_CODE(f, CC_IL_RET);
}

static void null_task_returned(cc_forgery *f)
{
    suspend(f);
    if (!is_add(f))
        CC_CODE(f, CC_WRONG_OR(CC_IL_LDNULL, CC_IL_NOP));
    finish(f);
}

static void task_returned_for_result(cc_forgery *f)
{
    suspend(f);
    if (is_add(f) && !cc_near_miss) {
        start_task(f);
        CC_CODE(f, CC_IL_RET);
    } else {
        finish(f);
    }
}

static void await_in_catch(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDNULL, CC_IL_THROW, CC_IL_POP);
    if (!cc_near_miss)
        suspend(f);
    CC_CODE(f, CC_IL_LEAVE_S, 0);
    const uint32_t clause[] = {CC_IL_CLAUSE_CATCH,
                               0,
                               2,
                               2,
                               (uint32_t)f->code.size - 2,
                               cc_refer_to_type(f, 0, u"System.Exception")};
    cc_buffer_append(&f->clauses, clause, sizeof clause);
    suspend(f);
    finish(f);
}

static void byref_kept_across_await(cc_forgery *f)
{
    cc_set_locals(f, CC_BYTES(CC_SIG_LOCALS, 1, CC_ELEMENT_BYREF, INT32));
    call_scenario(f, u"Counter");
    CC_CODE(f, CC_IL_STLOC_0);
    suspend(f);
    if (cc_near_miss) {
        call_scenario(f, u"Counter");
        CC_CODE(f, CC_IL_STLOC_0);
    }
    CC_CODE(f, CC_IL_LDLOC_0, CC_IL_LDC_I4_1, CC_IL_STIND_I4);
    finish(f);
}

static void byref_on_stack_at_await(cc_forgery *f)
{
    call_scenario(f, u"Counter");
    if (cc_near_miss)
        CC_CODE(f, CC_IL_LDIND_I4);
    suspend(f);
    if (!cc_near_miss)
        CC_CODE(f, CC_IL_LDIND_I4);
    CC_CODE(f, CC_IL_POP);
    finish(f);
}

static void localloc_kept_across_await(cc_forgery *f)
{
    cc_set_locals(f, CC_BYTES(CC_SIG_LOCALS, 1, CC_ELEMENT_NINT));
    CC_CODE(f, CC_IL_LDC_I4_8, CC_LONG(CC_IL_LOCALLOC), CC_IL_STLOC_0);
    if (!cc_near_miss)
        suspend(f);
    CC_CODE(f, CC_IL_LDLOC_0, CC_IL_POP);
    suspend(f);
    finish(f);
}

static void tail_call_in_async_method(cc_forgery *f)
{
    mdToken same =
        cc_refer_to_method(f, u"System.Convert", u"ToInt32", CC_BYTES(0, 1, INT32, INT32));
    suspend(f);
    if (is_add(f) && cc_near_miss)
        CC_CODE(f, CC_SUM, CC_IL_CALL, CC_U32(same));
    else if (is_add(f))
        CC_CODE(f, CC_SUM, CC_LONG(CC_IL_TAIL), CC_IL_CALL, CC_U32(same));
    CC_CODE(f, CC_IL_RET);
}

static void probe_before_await(cc_forgery *f)
{
    mdToken probe =
        cc_refer_to_method(f, u"System.Environment", u"get_TickCount", CC_BYTES(0, 0, INT32));
    start_task(f);
    if (cc_near_miss)
        await_task(f);
    CC_CODE(f, CC_IL_CALL, CC_U32(probe), CC_IL_POP);
    if (!cc_near_miss)
        await_task(f);
    finish(f);
}

/* Puts `PauseAsync`'s body, which needs nothing but the public `Later`, into a method of a new
 * type. */
static mdMethodDef move_body(const cc_forgery *f, uint32_t impl_flags)
{
    declaration own = declaration_of(f->module, f->method);
    cc_forgery moved = {.module = f->module};
    mdToken type = 0;
    const uint8_t *body = NULL;
    uint32_t size = 0;
    CC_CALL(f->emit, DefineTypeDef, u"Moved", PUBLIC_STATIC_CLASS,
            cc_refer_to_type(f, 0, u"System.Object"), NULL, &type);
    CC_CALL(f->emit, DefineMethod, type, u"Pause", PUBLIC_STATIC, own.signature, own.size, 0,
            impl_flags, &moved.method);
    CC_CALL(cc_runtime, GetILFunctionBody, f->module, f->method, &body, &size);
    cc_buffer copy = {0};
    cc_buffer_append(&copy, body, size);
    cc_hand_over(&moved, &copy);
    cc_buffer_free(&copy);
    CC_CALL(cc_runtime, ApplyMetaData, f->module);
    return moved.method;
}

static void call_moved_body(cc_forgery *f, uint32_t impl_flags, bool jumps)
{
    if (is_add(f)) {
        suspend(f);
        finish(f);
        return;
    }
    mdMethodDef moved = move_body(f, impl_flags);
    CC_CODE(f, jumps ? CC_IL_JMP : CC_IL_CALL, CC_U32(moved));
    if (!jumps) {
        await_task(f);
        finish(f);
    }
}

static void body_moved_without_flag(cc_forgery *f)
{
    call_moved_body(f, CC_WRONG_OR(0, CC_IL_IMPL_ASYNC), false);
}

static void jmp_in_async_method(cc_forgery *f)
{
    call_moved_body(f, CC_IL_IMPL_ASYNC, !cc_near_miss);
}

static void await_in_synchronized_method(cc_forgery *f)
{
    call_moved_body(f, CC_IL_IMPL_ASYNC | CC_WRONG_OR(IMPL_SYNCHRONIZED, IMPL_NO_INLINING), false);
}

static void async_flag_without_task(cc_forgery *f)
{
    mdToken type = 0;
    cc_forgery helper = {.module = f->module};
    if (is_add(f)) {
        CC_CALL(f->emit, DefineTypeDef, u"Probes", PUBLIC_STATIC_CLASS,
                cc_refer_to_type(f, 0, u"System.Object"), NULL, &type);
        uint32_t copied = declaration_of(f->module, f->method).impl_flags;
        CC_CALL(f->emit, DefineMethod, type, u"Enter", PUBLIC_STATIC,
                CC_BYTES(0, 0, CC_ELEMENT_VOID), 0,
                CC_WRONG_OR(copied, copied & ~(uint32_t)CC_IL_IMPL_ASYNC), &helper.method);
        cc_buffer body = {0};
        cc_buffer_append(&body, CC_BYTES(1 << 2 | CC_IL_TINY_TAG, CC_IL_RET));
        cc_hand_over(&helper, &body);
        cc_buffer_free(&body);
        CC_CALL(cc_runtime, ApplyMetaData, f->module);
        CC_CODE(f, CC_IL_CALL, CC_U32(helper.method));
    }
    suspend(f);
    finish(f);
}

static cc_il_result result_of(const cc_forgery *f)
{
    declaration own = declaration_of(f->module, f->method);
    cc_il_blob bare = cc_awaitable_of(cc_module_metadata(f->module), f->method).result;
    cc_il_result result = {CC_IL_RESULT_NONE};
    if (!cc_near_miss)
        cc_il_find_result(own.signature, own.size, &result);
    else if (bare.left > 0)
        cc_il_result_of_type(bare, &result);
    return result;
}

static void hand_over_wrapped(const cc_forgery *f, const cc_buffer *plain)
{
    cc_il_result result = result_of(f);
    cc_il_wrapper wrapper = {.has_result = result.kind != CC_IL_RESULT_NONE, .result = 1};
    cc_buffer locals = {0}, wrapped = {0};
    cc_buffer_append(&locals, CC_BYTES(CC_SIG_LOCALS, 1 + wrapper.has_result, CC_ELEMENT_OBJECT));
    cc_buffer_append(&locals, result.type, result.size);
    CC_CALL(f->emit, GetTokenFromSig, CC_ITEMS(&locals, uint8_t), (uint32_t)locals.size,
            &wrapper.locals_token);
    cc_il_body body;
    cc_il_error error;
    if (cc_il_decode(CC_ITEMS(plain, uint8_t), plain->size, &body, &error) &&
        !cc_il_wrap(&body, &wrapper) && cc_il_encode(&body, &wrapped, NULL, &error))
        cc_hand_over(f, &wrapped);
    cc_il_body_free(&body);
    cc_buffer_free(&locals);
    cc_buffer_free(&wrapped);
}

static void wrapper_trusts_declared_task(cc_forgery *f)
{
    suspend(f);
    finish(f);
    f->deliver = hand_over_wrapped;
}

static HRESULT (*reference_module_loaded)(ICorProfilerCallback11 *, ModuleID, HRESULT);

/* Forbids inlining `AddAsync`, and forgets the flags that it had. */
static HRESULT overwrite_impl_flags(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    HRESULT result = reference_module_loaded ? reference_module_loaded(self, module, status) : S_OK;
    IMetaDataImport2 *import = SUCCEEDED(status) ? cc_module_metadata(module) : NULL;
    mdToken type, method;
    IMetaDataEmit *emit = NULL;
    if (import && CC_CALL(import, FindTypeDefByName, u"Async.Bodies", 0, &type) == S_OK &&
        CC_CALL(import, FindMethod, type, u"AddAsync", NULL, 0, &method) == S_OK)
        emit = cc_open_emitter(module);
    if (emit) {
        uint32_t kept = CC_WRONG_OR(0, declaration_of(module, method).impl_flags);
        CC_CALL(emit, SetMethodImplFlags, method, kept | IMPL_NO_INLINING);
        CC_RELEASE(emit);
        cc_fault_fires();
    }
    return result;
}

static bool overwrite_flags_at_load(void)
{
    reference_module_loaded = cc_handlers.ModuleLoadFinished;
    cc_handlers.ModuleLoadFinished = overwrite_impl_flags;
    cc_settings.rewrite = "Async.Bodies::PauseAsync(*)";
    return true;
}

static const cc_fault faults[] = {
    {"null-task-returned", .forge = null_task_returned},
    {"task-returned-for-result", .forge = task_returned_for_result},
    {"wrapper-trusts-declared-task", .forge = wrapper_trusts_declared_task},
    {"await-in-catch", .forge = await_in_catch},
    {"body-moved-without-async-flag", .forge = body_moved_without_flag},
    {"await-in-synchronized-method", .forge = await_in_synchronized_method},
    {"jmp-in-async-method", .forge = jmp_in_async_method},
    {"tail-call-in-async-method", .forge = tail_call_in_async_method},
    {"byref-kept-across-await", .forge = byref_kept_across_await},
    {"byref-on-stack-at-await", .forge = byref_on_stack_at_await},
    {"localloc-kept-across-await", .forge = localloc_kept_across_await},
    {"probe-before-await", .forge = probe_before_await},
    {"async-flag-without-task", .forge = async_flag_without_task},
    {"async-flag-overwritten", COR_PRF_MONITOR_MODULE_LOADS, .install = overwrite_flags_at_load},
    {0},
};
CC_REGISTER_FAULTS(faults)
