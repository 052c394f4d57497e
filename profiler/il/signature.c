/* A recursive descent over the grammar, which prints as it reads. Every type takes at least one
 * byte, so a hostile count ends with the blob. */
#include "il/signature.h"

#include <inttypes.h>

#include "il/blob.h"

static const char *const primitives[] = {
    [0x01] = "void",    [0x02] = "bool",   [0x03] = "char",     [0x04] = "int8",
    [0x05] = "uint8",   [0x06] = "int16",  [0x07] = "uint16",   [0x08] = "int32",
    [0x09] = "uint32",  [0x0a] = "int64",  [0x0b] = "uint64",   [0x0c] = "float32",
    [0x0d] = "float64", [0x0e] = "string", [0x16] = "typedref", [0x18] = "nint",
    [0x19] = "nuint",   [0x1c] = "object",
};

/* By the kind in the first byte. */
static const char *const conventions[CC_SIG_KIND_MASK + 1] = {
    [0x0] = "",
    [0x1] = "unmanaged cdecl ",
    [0x2] = "unmanaged stdcall ",
    [0x3] = "unmanaged thiscall ",
    [0x4] = "unmanaged fastcall ",
    [0x5] = "vararg ",
    [0x9] = "unmanaged ",
    [0xb] = "unmanaged vararg ",
};

typedef struct reader {
    cc_il_blob blob;
    unsigned depth;
    const cc_il_metadata *metadata;
    cc_buffer *out;
} reader;

static bool print_type(reader *r);

void cc_il_print_token(uint32_t token, const cc_il_metadata *metadata, cc_buffer *out)
{
    if (!metadata || !metadata->append_token(metadata->context, token, out))
        cc_buffer_printf(out, "0x%08" PRIx32, token);
}

/* Returns whether all is well so far, so that it chains with the steps that can fail. */
static bool emit(reader *r, const char *text)
{
    cc_buffer_puts(r->out, text);
    return !r->blob.failed;
}

static bool print_array_shape(reader *r)
{
    uint32_t rank = cc_il_take_array_shape(&r->blob);
    emit(r, rank == 1 ? "[*" : "[");
    for (uint32_t i = 1; i < rank; i++)
        emit(r, ",");
    return emit(r, "]");
}

static bool print_type_arguments(reader *r)
{
    uint32_t count = cc_il_take_number(&r->blob);
    if (count == 0)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        emit(r, i == 0 ? "<" : ",");
        if (!print_type(r))
            return false;
    }
    return emit(r, ">");
}

/* Parameters or locals. A sentinel, which is not counted, marks where optional arguments start. */
static bool print_list(reader *r, uint32_t count, bool allow_sentinel)
{
    emit(r, "(");
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0)
            emit(r, ", ");
        if (allow_sentinel && cc_il_accept(&r->blob, CC_ELEMENT_SENTINEL)) {
            emit(r, "..., ");
            allow_sentinel = false;
        }
        if (!print_type(r))
            return false;
    }
    return emit(r, ")");
}

/* `name` goes between the return type and the parameters. */
static bool print_method(reader *r, const char *name)
{
    cc_il_method_head head = cc_il_take_method_head(&r->blob);
    if (r->blob.failed)
        return false;
    if (head.flags & CC_SIG_HAS_THIS)
        emit(r, "instance ");
    if (head.flags & CC_SIG_EXPLICIT_THIS)
        emit(r, "explicit ");
    emit(r, conventions[head.flags & CC_SIG_KIND_MASK]);
    if (!print_type(r))
        return false;
    emit(r, name);
    if (head.flags & CC_SIG_GENERIC)
        cc_buffer_printf(r->out, "<[%" PRIu32 "]>", head.type_parameters);
    return print_list(r, head.parameters, true);
}

static bool print_named_type(reader *r, uint8_t element)
{
    if (element == CC_ELEMENT_INTERNAL) {
        cc_il_skip_bytes(&r->blob, sizeof(void *));
        return emit(r, "internal");
    }
    uint32_t token = cc_il_take_type_token(&r->blob);
    if ((element != CC_ELEMENT_CLASS && element != CC_ELEMENT_VALUETYPE) || r->blob.failed)
        return false;
    cc_il_print_token(token, r->metadata, r->out);
    return true;
}

static bool print_variable(reader *r, const char *prefix)
{
    cc_buffer_printf(r->out, "%s%" PRIu32, prefix, cc_il_take_number(&r->blob));
    return !r->blob.failed;
}

static bool print_element(reader *r, uint8_t element)
{
    if (element < CC_LENGTH(primitives) && primitives[element])
        return emit(r, primitives[element]);
    switch (element) {
    case CC_ELEMENT_POINTER:
        return print_type(r) && emit(r, "*");
    case CC_ELEMENT_BYREF:
        return print_type(r) && emit(r, "&");
    case CC_ELEMENT_VECTOR:
        return print_type(r) && emit(r, "[]");
    case CC_ELEMENT_PINNED:
        return print_type(r) && emit(r, " pinned");
    case CC_ELEMENT_ARRAY:
        return print_type(r) && print_array_shape(r);
    case CC_ELEMENT_TYPE_VARIABLE:
        return print_variable(r, "!");
    case CC_ELEMENT_METHOD_VARIABLE:
        return print_variable(r, "!!");
    case CC_ELEMENT_GENERIC:
        return print_named_type(r, cc_il_take_byte(&r->blob)) && print_type_arguments(r);
    case CC_ELEMENT_FUNCTION_POINTER:
        return emit(r, "method ") && print_method(r, " *");
    default:
        return print_named_type(r, element);
    }
}

static bool print_type(reader *r)
{
    cc_il_skip_modifiers(&r->blob);
    uint8_t element = cc_il_take_byte(&r->blob);
    if (r->depth == CC_SIG_MAX_DEPTH || r->blob.failed)
        return false;
    r->depth++;
    bool ok = print_element(r, element);
    r->depth--;
    return ok;
}

static bool print_parameters(reader *r)
{
    size_t size = r->out->size;
    cc_il_method_head head = cc_il_take_method_head(&r->blob);
    if (!print_type(r))
        return false;
    cc_buffer_truncate(r->out, size); /* the return type was printed only to get past it */
    return print_list(r, head.parameters, true);
}

static bool print_signature(reader *r)
{
    if (cc_il_accept(&r->blob, CC_SIG_FIELD))
        return print_type(r);
    if (cc_il_accept(&r->blob, CC_SIG_LOCALS))
        return print_list(r, cc_il_take_number(&r->blob), false);
    if (cc_il_accept(&r->blob, CC_SIG_INSTANTIATION))
        return print_type_arguments(r);
    return print_method(r, "");
}

static bool print_blob(bool (*print)(reader *), const uint8_t *bytes, size_t size,
                       const cc_il_metadata *metadata, cc_buffer *out)
{
    reader r = {.blob = {bytes, .left = size}, .metadata = metadata, .out = out};
    size_t out_size = out->size;
    if (print(&r) && !out->failed)
        return true;
    cc_buffer_truncate(out, out_size);
    return false;
}

bool cc_il_print_parameters(const uint8_t *signature, size_t size, const cc_il_metadata *metadata,
                            cc_buffer *out)
{
    return print_blob(print_parameters, signature, size, metadata, out);
}

bool cc_il_print_signature(const uint8_t *signature, size_t size, const cc_il_metadata *metadata,
                           cc_buffer *out)
{
    return print_blob(print_signature, signature, size, metadata, out);
}

bool cc_il_print_type(const uint8_t *signature, size_t size, const cc_il_metadata *metadata,
                      cc_buffer *out)
{
    return print_blob(print_type, signature, size, metadata, out);
}
