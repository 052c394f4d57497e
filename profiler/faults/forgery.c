#include "faults/forgery.h"

#include "il/format.h"
#include "log/modules.h"
#include "log/visit.h"
#include "reference/callbacks.h"
#include "reference/methods.h"
#include "reference/rewrite.h"

static void (*forger)(cc_forgery *);

uint8_t *cc_allocate_block(const cc_forgery *forgery, size_t size)
{
    IMethodMalloc *allocator;
    if (FAILED(CC_CALL(cc_runtime, GetILFunctionBodyAllocator, forgery->module, &allocator)))
        return NULL;
    uint8_t *block = CC_CALL(allocator, Alloc, (uint32_t)size);
    CC_RELEASE(allocator);
    return block;
}

void cc_set_body(const cc_forgery *forgery, const uint8_t *body)
{
    if (body &&
        SUCCEEDED(CC_CALL(cc_runtime, SetILFunctionBody, forgery->module, forgery->method, body)))
        cc_fault_fires();
}

void cc_hand_over(const cc_forgery *forgery, const cc_buffer *body)
{
    cc_set_body(forgery, cc_place_body(forgery->module, body));
}

void cc_add_finally(cc_forgery *forgery, uint32_t try_start, uint32_t try_end,
                    uint32_t handler_start, uint32_t handler_end)
{
    const uint32_t clause[] = {CC_IL_CLAUSE_FINALLY,        try_start,
                               try_end - try_start,         handler_start,
                               handler_end - handler_start, 0};
    cc_buffer_append(&forgery->clauses, clause, sizeof clause);
}

void cc_set_locals(cc_forgery *forgery, const uint8_t *signature, size_t size)
{
    CC_CALL(forgery->emit, GetTokenFromSig, signature, (uint32_t)size, &forgery->locals);
}

/* The assembly of the base type of the method's class. */
static mdToken system_runtime(const cc_forgery *forgery)
{
    IMetaDataImport2 *import = cc_module_metadata(forgery->module);
    mdToken token = 0;
    CC_CALL(import, GetMethodProps, forgery->method, &token, NULL, 0, NULL, NULL, NULL, NULL, NULL,
            NULL);
    CC_CALL(import, GetTypeDefProps, token, NULL, 0, NULL, NULL, &token);
    CC_CALL(import, GetTypeRefProps, token, &token, NULL, 0, NULL);
    return token;
}

mdToken cc_refer_to_type(const cc_forgery *forgery, mdToken outer, const WCHAR *name)
{
    mdToken type = 0;
    CC_CALL(forgery->emit, DefineTypeRefByName, outer ? outer : system_runtime(forgery), name,
            &type);
    return type;
}

mdToken cc_refer_to_method(const cc_forgery *forgery, const WCHAR *type, const WCHAR *name,
                           const uint8_t *signature, size_t size)
{
    mdToken method = 0;
    CC_CALL(forgery->emit, DefineMemberRef, cc_refer_to_type(forgery, 0, type), name, signature,
            (uint32_t)size, &method);
    return method;
}

void cc_append_type(cc_buffer *signature, uint8_t element, mdToken reference)
{
    cc_buffer_append(signature, &element, 1);
    cc_il_append_number(signature, CC_TOKEN_ROW(reference) << 2 | 1);
}

static cc_buffer assemble(const cc_forgery *forgery)
{
    uint32_t flags = forgery->flags | (forgery->clauses.size ? CC_IL_FAT_HAS_SECTIONS : 0U);
    const uint32_t header[] = {flags | (uint32_t)forgery->maxstack << 16,
                               (uint32_t)forgery->code.size, forgery->locals};
    cc_buffer body = {0};
    cc_buffer_append(&body, header, sizeof header);
    cc_buffer_append(&body, forgery->code.data, forgery->code.size);
    if (forgery->clauses.size > 0) {
        uint32_t size = CC_IL_SECTION_HEADER_SIZE + (uint32_t)forgery->clauses.size;
        uint32_t section = CC_IL_SECTION_CLAUSES | CC_IL_SECTION_FAT | size << 8;
        cc_buffer_extend(&body, cc_il_padding(body.size));
        cc_buffer_append(&body, &section, sizeof section);
        cc_buffer_append(&body, forgery->clauses.data, forgery->clauses.size);
    }
    return body;
}

/* A runtime-async method has two functions, and the thunk is compiled just before the body. */
static bool is_other_half(const cc_forgery *forgery)
{
    static _Atomic FunctionID last_function;
    static _Atomic mdMethodDef last_method;
    bool is_new = atomic_exchange(&last_function, forgery->function) != forgery->function;
    return atomic_exchange(&last_method, forgery->method) == forgery->method && is_new;
}

static HRESULT forge_body(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    (void)self, (void)safe_to_block;
    cc_forgery forgery = {
        .function = function,
        .flags = CC_IL_FAT_TAG | CC_IL_FAT_INIT_LOCALS |
                 CC_IL_FAT_HEADER_SIZE / 4 << CC_IL_FAT_WORDS_SHIFT,
        .maxstack = CC_IL_TINY_MAXSTACK,
        .deliver = cc_hand_over,
    };
    if (!cc_rewrite_wants(function) ||
        FAILED(CC_CALL(cc_runtime, GetFunctionInfo, function, NULL, &forgery.module,
                       &forgery.method)) ||
        is_other_half(&forgery))
        return S_OK;
    forgery.emit = cc_open_emitter(forgery.module);
    if (!forgery.emit)
        return S_OK;
    forger(&forgery);
    cc_buffer body = assemble(&forgery);
    forgery.deliver(&forgery, &body);
    CC_RELEASE(forgery.emit);
    cc_buffer_free(&body);
    cc_buffer_free(&forgery.code);
    cc_buffer_free(&forgery.clauses);
    return S_OK;
}

void cc_use_forger(void (*forge)(cc_forgery *))
{
    forger = forge;
    cc_handlers.JITCompilationStarted = forge_body;
}
