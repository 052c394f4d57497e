#include "trace/event.h"

/* Numbers are LEB128: seven bits a byte, lowest first, with the top bit set on all but the last. */
enum {
    MORE = 0x80,
    LONGEST_NUMBER = 10
};

void cc_put_number(cc_buffer *record, uint64_t number)
{
    uint8_t bytes[LONGEST_NUMBER];
    size_t size = 0;
    for (; number >= MORE; number >>= 7)
        bytes[size++] = (uint8_t)(number | MORE);
    bytes[size++] = (uint8_t)number;
    cc_buffer_append(record, bytes, size);
}

void cc_put_bytes(cc_buffer *record, const void *bytes, size_t size)
{
    size = bytes ? size : 0;
    cc_put_number(record, size);
    cc_buffer_append(record, bytes, size);
}

static bool take_number(cc_field *from, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64 && from->at < from->end; shift += 7) {
        uint8_t byte = *from->at++;
        *number |= (uint64_t)(byte & ~MORE) << shift;
        if (!(byte & MORE))
            return true;
    }
    return false;
}

static bool take_symbol(cc_field *from, uint32_t *symbol)
{
    uint64_t number;
    bool taken = take_number(from, &number);
    *symbol = (uint32_t)number;
    return taken && number <= UINT32_MAX;
}

static bool take_value(cc_field *from, cc_value *value)
{
    cc_field_kind kind = from->type->kind;
    *value = (cc_value){0};
    if (kind == CC_FIELD_SYMBOL || kind == CC_FIELD_THREAD)
        return take_symbol(from, &value->symbol);
    if (!take_number(from, &value->number))
        return false;
    if (kind == CC_FIELD_OBJECT)
        return take_symbol(from, &value->symbol);
    if (kind < CC_FIELD_TEXT)
        return true;
    if (value->number > (uint64_t)(from->end - from->at))
        return false;
    value->bytes = (const char *)from->at;
    from->at += value->number;
    return true;
}

bool cc_field_next(cc_field *array, cc_value *value)
{
    if (array->count == 0)
        return false;
    array->count--;
    return take_value(array, value);
}

bool cc_event_decode(cc_event *event, const uint8_t *fields, size_t size, uint32_t last_symbol)
{
    const cc_event_type *type = &cc_event_types[event->id];
    cc_field rest = {.at = fields, .end = fields + size};
    for (unsigned i = 0; i < type->field_count; i++) {
        rest.type = &type->fields[i];
        rest.count = 1;
        if (rest.type->is_array && !take_number(&rest, &rest.count))
            return false;
        cc_field *field = &event->fields[i];
        *field = rest;
        while (rest.count > 0) {
            if (!cc_field_next(&rest, &field->value) || field->value.symbol > last_symbol)
                return false;
        }
        field->end = rest.at;
    }
    return (size_t)(rest.end - rest.at) < sizeof(uint32_t);
}
