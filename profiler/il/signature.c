/* A recursive descent over the grammar, which prints as it reads. Every type takes at least one
 * byte, so a hostile count ends with the blob. */
#include "il/signature.h"

#include <inttypes.h>

enum {
    MAX_DEPTH = 128,
    MAX_RANK = 32, /* the runtime's limit */
    MAX_ROW = 0xffffff
};

/* The first byte of a signature. */
enum {
    KIND_MASK = 0x0f,
    KIND_FIELD = 0x06,
    KIND_LOCALS = 0x07,
    KIND_INSTANTIATION = 0x0a,
    FLAG_GENERIC = 0x10,
    FLAG_HAS_THIS = 0x20,
    FLAG_EXPLICIT_THIS = 0x40
};

/* The element types that are not primitives (ECMA-335 II.23.1.16). */
enum {
    ELEMENT_POINTER = 0x0f,
    ELEMENT_BYREF = 0x10,
    ELEMENT_VALUETYPE = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_TYPE_VARIABLE = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_GENERIC = 0x15,
    ELEMENT_FUNCTION_POINTER = 0x1b,
    ELEMENT_VECTOR = 0x1d,
    ELEMENT_METHOD_VARIABLE = 0x1e,
    ELEMENT_MODREQ = 0x1f,
    ELEMENT_MODOPT = 0x20,
    ELEMENT_INTERNAL = 0x21, /* then a pointer; in signatures that the runtime builds itself */
    ELEMENT_SENTINEL = 0x41,
    ELEMENT_PINNED = 0x45
};

static const char *const primitives[] = {
    [0x01] = "void",    [0x02] = "bool",   [0x03] = "char",     [0x04] = "int8",
    [0x05] = "uint8",   [0x06] = "int16",  [0x07] = "uint16",   [0x08] = "int32",
    [0x09] = "uint32",  [0x0a] = "int64",  [0x0b] = "uint64",   [0x0c] = "float32",
    [0x0d] = "float64", [0x0e] = "string", [0x16] = "typedref", [0x18] = "nint",
    [0x19] = "nuint",   [0x1c] = "object",
};

/* By the kind in the first byte; null where that is not a method's. */
static const char *const conventions[KIND_MASK + 1] = {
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
    const uint8_t *bytes;
    size_t size;
    size_t position;
    unsigned depth;
    const cc_il_metadata *metadata;
    cc_buffer *out;
} reader;

/* What a method signature states before its return type. */
typedef struct method_head {
    uint8_t flags;
    uint32_t type_parameters;
    uint32_t parameters;
} method_head;

static bool print_type(reader *r);

void cc_il_print_token(uint32_t token, const cc_il_metadata *metadata, cc_buffer *out)
{
    if (!metadata || !metadata->append_token(metadata->context, token, out))
        cc_buffer_printf(out, "0x%08" PRIx32, token);
}

/* Returns true, so that it chains with the steps that can fail. */
static bool emit(reader *r, const char *text)
{
    cc_buffer_puts(r->out, text);
    return true;
}

static bool read_byte(reader *r, uint8_t *byte)
{
    if (r->position == r->size)
        return false;
    *byte = r->bytes[r->position++];
    return true;
}

/* Consumes the next byte if it is `byte`. */
static bool accept(reader *r, uint8_t byte)
{
    if (r->position == r->size || r->bytes[r->position] != byte)
        return false;
    r->position++;
    return true;
}

/* A compressed number: 1, 2 or 4 bytes, big-endian, whose top bits are 0, 10 or 110. */
static bool read_number(reader *r, uint32_t *number)
{
    uint8_t byte;
    if (!read_byte(r, &byte) || byte >= 0xe0)
        return false;
    unsigned more = byte < 0x80 ? 0 : byte < 0xc0 ? 1 : 3;
    *number = more == 0 ? byte : byte & 0x3fU;
    for (; more > 0; more--) {
        if (!read_byte(r, &byte))
            return false;
        *number = *number << 8 | byte;
    }
    return true;
}

/* A row number above two bits that choose among TypeDef, TypeRef and TypeSpec. */
static bool read_type_token(reader *r, uint32_t *token)
{
    static const uint32_t tables[] = {0x02000000, 0x01000000, 0x1b000000};
    uint32_t coded;
    if (!read_number(r, &coded) || coded % 4 >= CC_LENGTH(tables) || coded / 4 > MAX_ROW)
        return false;
    *token = tables[coded % 4] | coded / 4;
    return true;
}

static bool skip_modifiers(reader *r)
{
    uint32_t token;
    while (accept(r, ELEMENT_MODREQ) || accept(r, ELEMENT_MODOPT)) {
        if (!read_type_token(r, &token))
            return false;
    }
    return true;
}

/* Skips a count and that many numbers, one for each of the first dimensions of an array. */
static bool skip_dimensions(reader *r, uint32_t rank)
{
    uint32_t count;
    if (!read_number(r, &count) || count > rank)
        return false;
    for (uint32_t ignored; count > 0; count--) {
        if (!read_number(r, &ignored))
            return false;
    }
    return true;
}

static bool print_array_shape(reader *r)
{
    uint32_t rank;
    if (!read_number(r, &rank) || rank == 0 || rank > MAX_RANK)
        return false;
    if (!skip_dimensions(r, rank)) /* the sizes */
        return false;
    if (!skip_dimensions(r, rank)) /* the lower bounds */
        return false;
    emit(r, rank == 1 ? "[*" : "[");
    for (uint32_t i = 1; i < rank; i++)
        emit(r, ",");
    return emit(r, "]");
}

static bool print_type_arguments(reader *r)
{
    uint32_t count;
    if (!read_number(r, &count) || count == 0)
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
        if (allow_sentinel && accept(r, ELEMENT_SENTINEL)) {
            emit(r, "..., ");
            allow_sentinel = false;
        }
        if (!print_type(r))
            return false;
    }
    return emit(r, ")");
}

static bool read_method_head(reader *r, method_head *head)
{
    *head = (method_head){0};
    return read_byte(r, &head->flags) && conventions[head->flags & KIND_MASK] &&
           (!(head->flags & FLAG_GENERIC) || read_number(r, &head->type_parameters)) &&
           read_number(r, &head->parameters);
}

/* `name` goes between the return type and the parameters. */
static bool print_method(reader *r, const char *name)
{
    method_head head;
    if (!read_method_head(r, &head))
        return false;
    if (head.flags & FLAG_HAS_THIS)
        emit(r, "instance ");
    if (head.flags & FLAG_EXPLICIT_THIS)
        emit(r, "explicit ");
    emit(r, conventions[head.flags & KIND_MASK]);
    if (!print_type(r))
        return false;
    emit(r, name);
    if (head.flags & FLAG_GENERIC)
        cc_buffer_printf(r->out, "<[%" PRIu32 "]>", head.type_parameters);
    return print_list(r, head.parameters, true);
}

static bool print_named_type(reader *r, uint8_t element)
{
    if (element == ELEMENT_INTERNAL && r->size - r->position >= sizeof(void *)) {
        r->position += sizeof(void *);
        return emit(r, "internal");
    }
    uint32_t token;
    if ((element != ELEMENT_CLASS && element != ELEMENT_VALUETYPE) || !read_type_token(r, &token))
        return false;
    cc_il_print_token(token, r->metadata, r->out);
    return true;
}

static bool print_variable(reader *r, const char *prefix)
{
    uint32_t index;
    if (!read_number(r, &index))
        return false;
    cc_buffer_printf(r->out, "%s%" PRIu32, prefix, index);
    return true;
}

static bool print_element(reader *r, uint8_t element)
{
    if (element < CC_LENGTH(primitives) && primitives[element])
        return emit(r, primitives[element]);
    switch (element) {
    case ELEMENT_POINTER:
        return print_type(r) && emit(r, "*");
    case ELEMENT_BYREF:
        return print_type(r) && emit(r, "&");
    case ELEMENT_VECTOR:
        return print_type(r) && emit(r, "[]");
    case ELEMENT_PINNED:
        return print_type(r) && emit(r, " pinned");
    case ELEMENT_ARRAY:
        return print_type(r) && print_array_shape(r);
    case ELEMENT_TYPE_VARIABLE:
        return print_variable(r, "!");
    case ELEMENT_METHOD_VARIABLE:
        return print_variable(r, "!!");
    case ELEMENT_GENERIC:
        return read_byte(r, &element) && print_named_type(r, element) && print_type_arguments(r);
    case ELEMENT_FUNCTION_POINTER:
        return emit(r, "method ") && print_method(r, " *");
    default:
        return print_named_type(r, element);
    }
}

static bool print_type(reader *r)
{
    uint8_t element;
    if (r->depth == MAX_DEPTH || !skip_modifiers(r) || !read_byte(r, &element))
        return false;
    r->depth++;
    bool ok = print_element(r, element);
    r->depth--;
    return ok;
}

static bool print_parameters(reader *r)
{
    size_t size = r->out->size;
    method_head head;
    if (!read_method_head(r, &head) || !print_type(r))
        return false;
    cc_buffer_truncate(r->out, size); /* the return type was printed only to get past it */
    return print_list(r, head.parameters, true);
}

static bool print_signature(reader *r)
{
    uint32_t count;
    if (accept(r, KIND_FIELD))
        return print_type(r);
    if (accept(r, KIND_LOCALS))
        return read_number(r, &count) && print_list(r, count, false);
    if (accept(r, KIND_INSTANTIATION))
        return print_type_arguments(r);
    return print_method(r, "");
}

static bool print_blob(bool (*print)(reader *), const uint8_t *bytes, size_t size,
                       const cc_il_metadata *metadata, cc_buffer *out)
{
    reader r = {.bytes = bytes, .size = size, .metadata = metadata, .out = out};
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
