#include "reference/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/unicode.h"
#include "log/describe.h"
#include "log/visit.h"
#include "log/wide.h"

enum {
    LONGEST_STRING = 1024,
    MOST_BYTES = 256
};

static const struct {
    const char *name;
    uint32_t size;
} elements[CC_ELEMENT_OBJECT + 1] = {
    [CC_VALUE_BOOL] = {"bool", 1},         [CC_VALUE_CHAR] = {"char", 2},
    [CC_VALUE_INT8] = {"int8", 1},         [CC_VALUE_UINT8] = {"uint8", 1},
    [CC_VALUE_INT16] = {"int16", 2},       [CC_VALUE_UINT16] = {"uint16", 2},
    [CC_VALUE_INT32] = {"int32", 4},       [CC_VALUE_UINT32] = {"uint32", 4},
    [CC_VALUE_INT64] = {"int64", 8},       [CC_VALUE_UINT64] = {"uint64", 8},
    [CC_VALUE_FLOAT32] = {"float32", 4},   [CC_VALUE_FLOAT64] = {"float64", 8},
    [CC_ELEMENT_NINT] = {"nint", 8},       [CC_ELEMENT_NUINT] = {"nuint", 8},
    [CC_ELEMENT_POINTER] = {"pointer", 8}, [CC_ELEMENT_BYREF] = {"ref", 8},
    [CC_ELEMENT_OBJECT] = {"object", 8},
};

/* A struct's fields, as the runtime laid them out. */
typedef struct layout {
    cc_type_scope scope;
    cc_buffer fields; /* COR_FIELD_OFFSET */
} layout;

/* 0 if it is not known. */
uint32_t cc_value_size(cc_value_type type)
{
    if (type <= CC_LAST_ELEMENT)
        return type < CC_LENGTH(elements) ? elements[type].size : 0;
    uint32_t count, size;
    return SUCCEEDED(CC_CALL(cc_info(), GetClassLayout, type, NULL, 0, &count, &size)) ? size : 0;
}

static bool read_layout(ClassID class, layout *out)
{
    uint32_t count, size;
    out->scope.of_fields = true;
    if (!cc_type_scope_of(class, &out->scope) ||
        FAILED(CC_CALL(cc_info(), GetClassLayout, class, NULL, 0, &count, &size)) || count == 0)
        return false;
    COR_FIELD_OFFSET *fields = cc_buffer_extend(&out->fields, count * sizeof *fields);
    return fields &&
           SUCCEEDED(CC_CALL(cc_info(), GetClassLayout, class, fields, count, &count, &size));
}

static cc_value_type read_field(const cc_type_scope *scope, mdToken field, cc_buffer *name)
{
    const uint8_t *bytes = NULL;
    uint32_t size = 0;
    cc_wide wide;
    for (cc_wide_begin(&wide); cc_wide_pending(&wide);)
        wide.result = CC_CALL(scope->metadata, GetFieldProps, field, NULL, wide.units, wide.room,
                              &wide.length, NULL, &bytes, &size, NULL, NULL, NULL);
    cc_il_blob signature = {bytes, size, .failed = !cc_wide_finish(&wide, name)};
    return cc_il_accept(&signature, CC_SIG_FIELD) ? cc_value_type_take(&signature, scope)
                                                  : CC_VALUE_UNKNOWN;
}

static void log_text(cc_value_log *log, const char *type, const char *text)
{
    WCHAR storage[64];
    cc_buffer units = cc_buffer_over(storage, sizeof storage);
    cc_append_utf8_as_utf16(&units, text);
    log->event(log->function, cc_buffer_text(&log->name), type,
               units.failed ? 0 : (uint32_t)CC_COUNT(&units, WCHAR) - 1, CC_ITEMS(&units, WCHAR));
    cc_buffer_free(&units);
}

void cc_log_valueless(cc_value_log *log, const char *type)
{
    log_text(log, type, "");
}

static void log_bytes(cc_value_log *log, const uint8_t *bytes, uint32_t size)
{
    cc_buffer text = {0};
    for (uint32_t i = 0; i < size && i < MOST_BYTES; i++)
        cc_buffer_printf(&text, "%02x", bytes[i]);
    cc_buffer_puts(&text, size > MOST_BYTES ? "..." : "");
    log_text(log, "bytes", cc_buffer_text(&text));
    cc_buffer_free(&text);
}

static void log_string(cc_value_log *log, const uint8_t *string)
{
    uint32_t length_offset, text_offset, length;
    if (FAILED(CC_CALL(cc_info(), GetStringLayout2, &length_offset, &text_offset))) {
        cc_log_valueless(log, "unavailable");
        return;
    }
    memcpy(&length, string + length_offset, sizeof length);
    char type[48] = "string";
    if (length > LONGEST_STRING) {
        (void)snprintf(type, sizeof type, "string, %d of %" PRIu32, LONGEST_STRING, length);
        length = LONGEST_STRING;
    }
    log->event(log->function, cc_buffer_text(&log->name), type, length,
               (const WCHAR *)(const void *)(string + text_offset));
}

static void log_object(cc_value_log *log, const uint8_t *reference)
{
    const uint8_t *object;
    memcpy((void *)&object, reference, sizeof object);
    ClassID class = 0;
    cc_description described = {0};
    if (!object)
        cc_log_valueless(log, "null");
    else if (FAILED(CC_CALL(cc_info(), GetClassFromObject, (ObjectID)object, &class)))
        cc_log_valueless(log, "unavailable");
    else if (cc_is_core_class(class, "System.String"))
        log_string(log, object);
    else
        log_text(log, "object",
                 cc_describe(CC_ID_CLASS, class, &described) ? cc_buffer_text(&described.name)
                                                             : "?");
    cc_buffer_free(&described.name);
}

/* With the fewest digits that read back as the same number. */
static void print_float(char *text, size_t room, double number, bool is_single)
{
    if (__builtin_isnan(number)) {
        (void)snprintf(text, room, "nan");
        return;
    }
    for (int digits = is_single ? 6 : 15; digits <= 17; digits++) {
        (void)snprintf(text, room, "%.*g", digits, number);
        if ((is_single ? (double)strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
}

static void log_number(cc_value_log *log, cc_value_type type, const uint8_t *bytes)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } number = {0};
    memcpy(&number, bytes, elements[type].size);
    uint64_t sign = UINT64_C(1) << (8 * elements[type].size - 1);
    char text[32];
    switch (type) {
    case CC_VALUE_BOOL:
        (void)snprintf(text, sizeof text, "%s", number.bits ? "true" : "false");
        break;
    case CC_VALUE_INT8:
    case CC_VALUE_INT16:
    case CC_VALUE_INT32:
    case CC_VALUE_INT64:
    case CC_ELEMENT_NINT:
        (void)snprintf(text, sizeof text, "%" PRId64, (int64_t)((number.bits ^ sign) - sign));
        break;
    case CC_VALUE_FLOAT32:
        print_float(text, sizeof text, number.single, true);
        break;
    case CC_VALUE_FLOAT64:
        print_float(text, sizeof text, number.wide, false);
        break;
    case CC_ELEMENT_POINTER:
        (void)snprintf(text, sizeof text, "0x%" PRIx64, number.bits);
        break;
    default:
        (void)snprintf(text, sizeof text, "%" PRIu64, number.bits);
    }
    log_text(log, elements[type].name, text);
}

/* As the programmer knows it: an enum has no field, and a property's is named after it. */
static void append_field_name(cc_buffer *path, const char *name)
{
    const char *property_end = strstr(name, ">k__BackingField");
    if (name[0] == '<' && property_end)
        cc_buffer_printf(path, ".%.*s", (int)(property_end - name - 1), name + 1);
    else if (strcmp(name, "value__") != 0)
        cc_buffer_printf(path, ".%s", name);
}

/* Up to the next field, or to the struct's end. */
static uint32_t room_at(const layout *own, uint32_t offset, uint32_t size)
{
    uint32_t end = size;
    for (size_t i = 0; i < CC_COUNT(&own->fields, COR_FIELD_OFFSET); i++) {
        uint32_t other = CC_ITEMS(&own->fields, COR_FIELD_OFFSET)[i].offset;
        if (other > offset && other < end)
            end = other;
    }
    return offset < end ? end - offset : 0;
}

static void log_fields(cc_value_log *log, const layout *own, const uint8_t *bytes, uint32_t size)
{
    size_t count = CC_COUNT(&own->fields, COR_FIELD_OFFSET), path = log->name.size;
    for (size_t i = 0; i < count; i++) {
        COR_FIELD_OFFSET field = CC_ITEMS(&own->fields, COR_FIELD_OFFSET)[i];
        cc_buffer name = {0};
        cc_value_type type = read_field(&own->scope, field.field, &name);
        uint32_t field_size = cc_value_size(type);
        /* An inline array, or a fixed buffer, declares only its first element. */
        if (count == 1 && (field_size == 0 || 2 * field_size <= size)) {
            log_bytes(log, bytes, size);
        } else {
            append_field_name(&log->name, cc_buffer_text(&name));
            if (field_size > 0 && field.offset + field_size <= size)
                cc_log_value(log, type, bytes + field.offset, field_size);
            else
                log_bytes(log, bytes + field.offset, room_at(own, field.offset, size));
            cc_buffer_truncate(&log->name, path);
        }
        cc_buffer_free(&name);
    }
}

static void log_struct(cc_value_log *log, ClassID class, const uint8_t *bytes, uint32_t size)
{
    layout own = {0};
    if (read_layout(class, &own))
        log_fields(log, &own, bytes, size);
    else
        log_bytes(log, bytes, size);
    cc_buffer_free(&own.fields);
}

void cc_log_value(cc_value_log *log, cc_value_type type, const uint8_t *bytes, uint32_t size)
{
    if (!bytes || size == 0)
        cc_log_valueless(log, "unavailable");
    else if (cc_value_size(type) != size)
        log_bytes(log, bytes, size);
    else if (type > CC_LAST_ELEMENT)
        log_struct(log, type, bytes, size);
    else if (type == CC_ELEMENT_OBJECT)
        log_object(log, bytes);
    else if (type == CC_ELEMENT_BYREF)
        cc_log_valueless(log, "ref"); /* it may point past an array's end, or at nothing yet */
    else if (type == CC_VALUE_CHAR)
        log->event(log->function, cc_buffer_text(&log->name), "char", 1,
                   &(WCHAR){(WCHAR)(bytes[0] | bytes[1] << 8)});
    else
        log_number(log, type, bytes);
}
