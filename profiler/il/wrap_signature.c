#include "il/wrap_signature.h"

#include "base/token.h"
#include "il/wrap.h"

static uint32_t plain_type_token(cc_il_blob type)
{
    uint8_t element = cc_il_take_byte(&type);
    bool is_named = element == CC_ELEMENT_CLASS || element == CC_ELEMENT_VALUETYPE;
    uint32_t token = is_named ? cc_il_take_type_token(&type) : 0;
    return CC_TOKEN_ROW(token) != 0 && CC_TOKEN_TABLE(token) != CC_TABLE_TYPE_SPEC ? token : 0;
}

bool cc_il_result_of_type(cc_il_blob blob, cc_il_result *result)
{
    cc_il_skip_modifiers(&blob);
    cc_il_blob type = blob;
    cc_il_skip_types(&blob, 1);
    if (blob.failed)
        return false;
    *result =
        (cc_il_result){CC_IL_RESULT_VALUE, type.at, type.left - blob.left, plain_type_token(type)};
    if (*type.at == CC_ELEMENT_VOID)
        result->kind = CC_IL_RESULT_NONE;
    else if (*type.at == CC_ELEMENT_BYREF || *type.at == CC_ELEMENT_TYPEDREF)
        result->kind = CC_IL_RESULT_REFERENCE;
    return true;
}

bool cc_il_find_result(const uint8_t *signature, size_t size, cc_il_result *result)
{
    cc_il_blob blob = {signature, .left = size};
    cc_il_take_method_head(&blob);
    return cc_il_result_of_type(blob, result);
}

const char *cc_il_add_locals(const uint8_t *original, size_t size, const cc_buffer *added,
                             uint16_t count, cc_buffer *out, uint16_t *first)
{
    static const uint8_t none[] = {CC_SIG_LOCALS, 0};
    cc_il_blob blob = {size > 0 ? original : none, .left = size > 0 ? size : sizeof none};
    blob.failed = cc_il_take_byte(&blob) != CC_SIG_LOCALS;
    uint32_t had = cc_il_take_number(&blob);
    if (had + count > CC_IL_MAX_LOCALS)
        return "it has no room for more locals";
    cc_il_blob types = blob;
    cc_il_skip_types(&blob, had);
    if (blob.failed)
        return "the signature of its locals is malformed";

    *first = (uint16_t)had;
    cc_buffer_append(out, none, 1);
    cc_il_append_number(out, had + count);
    cc_buffer_append(out, types.at, types.left - blob.left);
    cc_buffer_append(out, added->data, added->size);
    return out->failed || added->failed ? "memory ran out" : NULL;
}
