/* The result reaches the helper as a typed reference to its local. Boxing it, or passing it to a
 * generic method, is illegal for a byref-like type, and a signature does not say which those are.
 */
#include "reference/wrap_body.h"

#include "il/decode.h"
#include "il/encode.h"
#include "il/print.h"
#include "il/wrap.h"
#include "il/wrap_signature.h"
#include "log/awaitable.h"
#include "log/modules.h"
#include "log/visit.h"

/* Element types, and the first byte of a managed static method's signature. */
enum {
    STATIC = 0x00,
    VOID = 0x01,
    INT64 = 0x0a,
    TYPEDREF = 0x16,
    NINT = 0x18,
    OBJECT = 0x1c
};

/* The added locals, counted from the first. */
enum {
    START,
    THROWN,
    RESULT
};

typedef struct maker {
    IMetaDataImport2 *import;
    IMetaDataEmit *emit;
    cc_buffer *problem;
    cc_il_result result;
    uint16_t first_local;
    mdToken locals, enter_signature, exit_signature;
} maker;

static bool has_no(const maker *m, const char *problem)
{
    if (problem)
        cc_buffer_puts(m->problem, problem);
    return !problem;
}

static bool succeeded(const maker *m, HRESULT result, const char *method)
{
    if (FAILED(result))
        cc_buffer_printf(m->problem, "%s failed with 0x%08x", method, (unsigned)result);
    return SUCCEEDED(result);
}

static bool find_result(maker *m, mdMethodDef method)
{
    /* A runtime-async method's signature has a task, but its IL returns the task's result. */
    cc_awaitable awaitable = cc_awaitable_of(m->import, method);
    if (awaitable.is_async && awaitable.returns_task) {
        m->result.kind = CC_IL_RESULT_NONE;
        return awaitable.result.left == 0 || cc_il_result_of_type(awaitable.result, &m->result);
    }
    const uint8_t *signature;
    uint32_t length, flags, size, rva, impl_flags;
    mdToken type;
    return succeeded(m,
                     CC_CALL(m->import, GetMethodProps, method, &type, NULL, 0, &length, &flags,
                             &signature, &size, &rva, &impl_flags),
                     "GetMethodProps") &&
           has_no(m, cc_il_find_result(signature, size, &m->result) ? NULL
                                                                    : "its signature is malformed");
}

static bool define_signature(const maker *m, const void *blob, size_t size, mdToken *token)
{
    return succeeded(m, CC_CALL(m->emit, GetTokenFromSig, blob, (uint32_t)size, token),
                     "GetTokenFromSig");
}

static bool define_locals(maker *m, mdToken original)
{
    const uint8_t *blob = NULL;
    uint32_t size = 0;
    if (CC_TOKEN_ROW(original) != 0 &&
        !succeeded(m, CC_CALL(m->import, GetSigFromToken, original, &blob, &size),
                   "GetSigFromToken"))
        return false;
    bool has_result = m->result.kind != CC_IL_RESULT_NONE;
    cc_buffer added = {0};
    cc_buffer all = {0};
    cc_buffer_append(&added, (const uint8_t[]){[START] = INT64, [THROWN] = OBJECT}, RESULT);
    cc_buffer_append(&added, m->result.type, has_result ? m->result.size : 0);
    bool defined = has_no(m, cc_il_add_locals(blob, size, &added, has_result ? RESULT + 1 : RESULT,
                                              &all, &m->first_local)) &&
                   define_signature(m, all.data, all.size, &m->locals);
    cc_buffer_free(&added);
    cc_buffer_free(&all);
    return defined;
}

static bool define_calls(maker *m)
{
    static const uint8_t enter[] = {STATIC, 1, INT64, NINT};
    static const uint8_t exit[] = {STATIC, 3, VOID, INT64, OBJECT, NINT};
    static const uint8_t exit_with_result[] = {STATIC, 4, VOID, INT64, OBJECT, TYPEDREF, NINT};
    if (!define_signature(m, enter, sizeof enter, &m->enter_signature))
        return false;
    if (m->result.kind != CC_IL_RESULT_VALUE)
        return define_signature(m, exit, sizeof exit, &m->exit_signature);
    return define_signature(m, exit_with_result, sizeof exit_with_result, &m->exit_signature) &&
           (m->result.token || succeeded(m,
                                         CC_CALL(m->emit, GetTokenFromTypeSpec, m->result.type,
                                                 (uint32_t)m->result.size, &m->result.token),
                                         "GetTokenFromTypeSpec"));
}

static cc_il_instruction on_local(const maker *m, cc_il_opcode opcode, uint16_t added)
{
    return cc_il_on_local(opcode, (uint16_t)(m->first_local + added));
}

static bool wrap(const maker *m, cc_wrap_site *site, cc_il_body *body)
{
    _Static_assert(offsetof(cc_wrap_site, enter) == 0, "the IL adds no offset");
    const cc_il_instruction entering[] = {
        {CC_IL_LDC_I8, (intptr_t)site},
        {CC_IL_CONV_I, 0},
        {CC_IL_DUP, 0},
        {CC_IL_LDIND_I, 0},
        {CC_IL_CALLI, m->enter_signature},
        on_local(m, CC_IL_STLOC, START),
    };
    const cc_il_instruction outcome[] = {
        on_local(m, CC_IL_LDLOC, START),
        on_local(m, CC_IL_LDLOC, THROWN),
        on_local(m, CC_IL_LDLOCA, RESULT),
        {CC_IL_MKREFANY, m->result.token},
    };
    const cc_il_instruction call[] = {
        {CC_IL_LDC_I8, (intptr_t)site},
        {CC_IL_CONV_I, 0},
        {CC_IL_DUP, 0},
        {CC_IL_LDC_I4_S, offsetof(cc_wrap_site, exit)},
        {CC_IL_ADD, 0},
        {CC_IL_LDIND_I, 0},
        {CC_IL_CALLI, m->exit_signature},
    };
    bool passes_result = m->result.kind == CC_IL_RESULT_VALUE;
    size_t count = passes_result ? CC_LENGTH(outcome) : RESULT;
    cc_il_instruction leaving[CC_LENGTH(outcome) + CC_LENGTH(call)];
    memcpy(leaving, outcome, sizeof outcome);
    memcpy(leaving + count, call, sizeof call);

    /* An earlier wrapper of this method may be running, and reading the site. */
    if (!site->enter) {
        site->enter = cc_helper()->enter;
        site->exit = passes_result ? cc_helper()->exit_with_result : cc_helper()->exit;
        site->returns_reference = m->result.kind == CC_IL_RESULT_REFERENCE;
    }
    const cc_il_wrapper wrapper = {
        .on_entry = {entering, CC_LENGTH(entering), .stack = 2},
        .on_exit = {leaving, count + CC_LENGTH(call), .stack = 6},
        .locals_token = m->locals,
        .thrown = (uint16_t)(m->first_local + THROWN),
        .has_result = m->result.kind != CC_IL_RESULT_NONE,
        .result = (uint16_t)(m->first_local + RESULT),
    };
    return has_no(m, cc_il_wrap(body, &wrapper));
}

static bool make(maker *m, ModuleID module, mdMethodDef method, cc_wrap_site *site,
                 cc_probed_body *out)
{
    const uint8_t *original;
    uint32_t size;
    if (!succeeded(m, CC_CALL(cc_info(), GetILFunctionBody, module, method, &original, &size),
                   "GetILFunctionBody"))
        return false;
    cc_il_constant constant = {(uintptr_t)site, "<site>"};
    cc_il_error error = {CC_IL_ERROR_NO_MEMORY, 0};
    cc_il_body body;
    bool made = cc_il_decode(original, size, &body, &error) &&
                has_no(m, cc_il_wrap_obstacle(&body)) &&
                cc_list_body(&body, m->import, NULL, &out->before) && find_result(m, method) &&
                define_locals(m, body.locals_token) && define_calls(m) && wrap(m, site, &body) &&
                cc_il_encode(&body, &out->bytes, &out->offsets, &error) &&
                cc_list_body(&body, m->import, &constant, &out->after);
    if (!made && out->problem.size == 0)
        cc_il_print_error(error.code ? error : (cc_il_error){CC_IL_ERROR_NO_MEMORY, 0},
                          &out->problem);
    cc_il_body_free(&body);
    return made;
}

bool cc_make_wrapped_body(ModuleID module, mdMethodDef method, cc_wrap_site *site,
                          cc_probed_body *out)
{
    maker m = {.import = cc_module_metadata(module), .problem = &out->problem};
    m.emit = m.import ? cc_open_emitter(module) : NULL;
    if (!m.emit)
        return has_no(&m, "the module's metadata cannot be extended");
    bool made = make(&m, module, method, site, out);
    CC_RELEASE(m.emit);
    return made;
}
