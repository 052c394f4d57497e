#include "il/blob.h"

#include "il/metadata.h"

enum {
    MAX_RANK = 32, /* the runtime's limit */
    LAST_UNMANAGED_KIND = 0x04,
    KIND_UNMANAGED = 0x09,
    KIND_UNMANAGED_VARARG = 0x0b
};

bool cc_il_is_primitive(uint8_t element)
{
    return (element >= CC_ELEMENT_VOID && element <= CC_ELEMENT_STRING) ||
           element == CC_ELEMENT_TYPEDREF || element == CC_ELEMENT_NINT ||
           element == CC_ELEMENT_NUINT || element == CC_ELEMENT_OBJECT;
}

bool cc_il_is_method_kind(uint8_t flags)
{
    unsigned kind = flags & CC_SIG_KIND_MASK;
    return kind <= LAST_UNMANAGED_KIND || kind == CC_SIG_VARARG || kind == KIND_UNMANAGED ||
           kind == KIND_UNMANAGED_VARARG;
}

uint8_t cc_il_peek(const cc_il_blob *blob)
{
    return blob->failed || blob->left == 0 ? 0 : *blob->at;
}

void cc_il_skip_bytes(cc_il_blob *blob, size_t count)
{
    blob->failed |= count > blob->left;
    if (!blob->failed) {
        blob->at += count;
        blob->left -= count;
    }
}

uint8_t cc_il_take_byte(cc_il_blob *blob)
{
    uint8_t byte = cc_il_peek(blob);
    cc_il_skip_bytes(blob, 1);
    return byte;
}

bool cc_il_accept(cc_il_blob *blob, uint8_t byte)
{
    return cc_il_peek(blob) == byte && cc_il_take_byte(blob) == byte && !blob->failed;
}

/* 1, 2 or 4 bytes, big-endian, whose top bits are 0, 10 or 110. */
uint32_t cc_il_take_number(cc_il_blob *blob)
{
    uint32_t first = cc_il_take_byte(blob);
    blob->failed |= first >= 0xe0;
    uint32_t number = first < 0x80 ? first : first & 0x3f;
    for (int more = first < 0x80 ? 0 : first < 0xc0 ? 1 : 3; more > 0; more--)
        number = number << 8 | cc_il_take_byte(blob);
    return blob->failed ? 0 : number;
}

/* A row number above two bits that choose the table. */
uint32_t cc_il_take_type_token(cc_il_blob *blob)
{
    static const uint32_t tables[] = {CC_TABLE_TYPE_DEF, CC_TABLE_TYPE_REF, CC_TABLE_TYPE_SPEC};
    uint32_t coded = cc_il_take_number(blob);
    blob->failed |= coded % 4 >= CC_LENGTH(tables) || CC_TOKEN_ROW(coded / 4) != coded / 4;
    return blob->failed ? 0 : CC_TOKEN(tables[coded % 4], coded / 4);
}

cc_il_method_head cc_il_take_method_head(cc_il_blob *blob)
{
    cc_il_method_head head = {.flags = cc_il_take_byte(blob)};
    blob->failed |= !cc_il_is_method_kind(head.flags);
    if (head.flags & CC_SIG_GENERIC)
        head.type_parameters = cc_il_take_number(blob);
    head.parameters = cc_il_take_number(blob);
    return head;
}

/* A count and that many numbers, one for each of the first dimensions of an array. */
static void skip_dimensions(cc_il_blob *blob, uint32_t rank)
{
    uint32_t count = cc_il_take_number(blob);
    blob->failed |= count > rank;
    for (; count > 0 && !blob->failed; count--)
        cc_il_take_number(blob);
}

uint32_t cc_il_take_array_shape(cc_il_blob *blob)
{
    uint32_t rank = cc_il_take_number(blob);
    blob->failed |= rank == 0 || rank > MAX_RANK;
    skip_dimensions(blob, rank); /* the sizes */
    skip_dimensions(blob, rank); /* the lower bounds */
    return blob->failed ? 0 : rank;
}

void cc_il_skip_modifiers(cc_il_blob *blob)
{
    while (cc_il_accept(blob, CC_ELEMENT_MODREQ) || cc_il_accept(blob, CC_ELEMENT_MODOPT))
        cc_il_take_type_token(blob);
}

static void skip_types(cc_il_blob *blob, uint32_t count, unsigned depth)
{
    blob->failed |= depth > CC_SIG_MAX_DEPTH;
    for (; count > 0 && !blob->failed; count--) {
        cc_il_skip_modifiers(blob);
        uint8_t element = cc_il_take_byte(blob);
        switch (element) {
        case CC_ELEMENT_POINTER:
        case CC_ELEMENT_BYREF:
        case CC_ELEMENT_VECTOR:
        case CC_ELEMENT_SENTINEL:
        case CC_ELEMENT_PINNED:
            skip_types(blob, 1, depth + 1);
            break;
        case CC_ELEMENT_VALUETYPE:
        case CC_ELEMENT_CLASS:
        case CC_ELEMENT_TYPE_VARIABLE:
        case CC_ELEMENT_METHOD_VARIABLE:
            cc_il_take_number(blob);
            break;
        case CC_ELEMENT_ARRAY:
            skip_types(blob, 1, depth + 1);
            cc_il_take_array_shape(blob);
            break;
        case CC_ELEMENT_GENERIC:
            skip_types(blob, 1, depth + 1);
            skip_types(blob, cc_il_take_number(blob), depth + 1);
            break;
        case CC_ELEMENT_FUNCTION_POINTER:
            skip_types(blob, 1 + cc_il_take_method_head(blob).parameters, depth + 1);
            break;
        default:
            blob->failed |= !cc_il_is_primitive(element);
        }
    }
}

void cc_il_skip_types(cc_il_blob *blob, uint32_t count)
{
    skip_types(blob, count, 0);
}

void cc_il_append_number(cc_buffer *out, uint32_t number)
{
    unsigned size = number < 0x80 ? 1 : number < 0x4000 ? 2 : 4;
    number |= size == 1 ? 0 : size == 2 ? 0x8000 : 0xc0000000;
    while (size-- > 0)
        cc_buffer_append(out, &(uint8_t){(uint8_t)(number >> 8 * size)}, 1);
}

uint32_t cc_il_generic_type(cc_il_blob type)
{
    if (!cc_il_accept(&type, CC_ELEMENT_GENERIC))
        return 0;
    cc_il_take_byte(&type);
    return cc_il_take_type_token(&type);
}
