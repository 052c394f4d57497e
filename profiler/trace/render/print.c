#include "trace/render/print.h"

#include <inttypes.h>
#include <string.h>

#include "api/types.h"
#include "base/unicode.h"
#include "trace/format.h"

static bool needs_escape(uint32_t character)
{
    bool control = character < 0x20 || (character >= 0x7f && character <= 0x9f);
    bool surrogate = character >= 0xd800 && character <= 0xdfff;
    /* Line separators, and the marks that reverse the direction of the text after them. */
    bool reorders = (character >= 0x2028 && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return control || surrogate || reorders;
}

static void escape(cc_buffer *out, const char *text, size_t size, char quote)
{
    if (size == 0)
        return;
    const char *plain = text;
    for (const char *end = text + size; text < end;) {
        const char *start = text;
        uint32_t character = cc_utf8_next(&text, end);
        bool literal = character == '\\' || (quote && character == (uint32_t)quote);
        if (!literal && character != CC_NOT_A_CHARACTER && !needs_escape(character))
            continue;
        cc_buffer_append(out, plain, (size_t)(start - plain));
        plain = text;
        if (literal)
            cc_buffer_printf(out, "\\%c", (char)character);
        else
            cc_buffer_printf(out, "\\u%04x", character == CC_NOT_A_CHARACTER ? 0xfffd : character);
    }
    cc_buffer_append(out, plain, (size_t)(text - plain));
}

void cc_print_escaped(cc_buffer *out, const char *text, size_t size)
{
    escape(out, text, size, '\0');
}

void cc_print_quoted(cc_buffer *out, const char *text, size_t size)
{
    cc_buffer_puts(out, "\"");
    escape(out, text, size, '"');
    cc_buffer_puts(out, "\"");
}

void cc_print_symbol(cc_buffer *out, const cc_trace *trace, uint32_t symbol)
{
    const cc_name *name = cc_trace_name_of(trace, symbol);
    if (name->text)
        cc_print_escaped(out, name->text, name->size);
    else
        cc_buffer_puts(out, symbol ? "?" : "null");
}

static void print_role(cc_buffer *out, uint32_t thread, const cc_name *name)
{
    if (thread == CC_MAIN_THREAD)
        cc_buffer_puts(out, "main");
    else if (name->size > 0)
        cc_print_escaped(out, name->text, name->size);
    else
        cc_buffer_puts(out, "unnamed");
}

void cc_print_thread_role(cc_buffer *out, const cc_trace *trace, uint32_t thread)
{
    print_role(out, thread, cc_trace_name_of(trace, cc_trace_thread_of(trace, thread)->symbol));
}

static void print_thread(cc_buffer *out, const cc_trace *trace, uint32_t symbol, cc_style style)
{
    const cc_name *name = cc_trace_name_of(trace, symbol);
    if (symbol == 0) {
        cc_buffer_puts(out, "null");
        return;
    }
    if (style == CC_STYLE_FULL && name->thread != 0)
        cc_buffer_printf(out, "t%" PRIu32 ":", name->thread);
    print_role(out, name->thread, name);
}

static void print_object(cc_buffer *out, const cc_trace *trace, const cc_value *value,
                         cc_style style)
{
    if (value->symbol == 0 && value->number != 0)
        cc_buffer_puts(out, "?");
    else
        cc_print_symbol(out, trace, value->symbol);
    if (style == CC_STYLE_FULL && value->number != 0)
        cc_buffer_printf(out, "@0x%" PRIx64, value->number);
}

static void print_enum(cc_buffer *out, const cc_member *members, uint64_t number)
{
    while (members->name && members->value != number)
        members++;
    if (members->name)
        cc_buffer_puts(out, members->name);
    else
        cc_buffer_printf(out, "%" PRIu64, number);
}

static void print_flags(cc_buffer *out, const cc_member *members, uint64_t bits)
{
    const char *separator = "";
    for (; members->name; members++) {
        if (bits & members->value) {
            cc_buffer_printf(out, "%s%s", separator, members->name);
            bits &= ~members->value;
            separator = "|";
        }
    }
    if (bits != 0)
        cc_buffer_printf(out, "%s0x%" PRIx64, separator, bits);
    else if (!*separator)
        cc_buffer_puts(out, "NONE");
}

static void print_hex(cc_buffer *out, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        cc_buffer_printf(out, "%02x", ((const uint8_t *)bytes)[i]);
}

static void print_guid(cc_buffer *out, const cc_value *value)
{
    GUID guid;
    if (value->number != sizeof guid) {
        cc_buffer_puts(out, "null");
        return;
    }
    memcpy(&guid, value->bytes, sizeof guid);
    cc_buffer_printf(out, "%08x-%04x-%04x-", guid.first, guid.second, guid.third);
    print_hex(out, guid.rest, 2);
    cc_buffer_puts(out, "-");
    print_hex(out, guid.rest + 2, sizeof guid.rest - 2);
}

void cc_print_value(cc_buffer *out, const cc_trace *trace, const cc_field_type *type,
                    const cc_value *value, cc_style style)
{
    switch (type->kind) {
    case CC_FIELD_BOOL:
        cc_buffer_puts(out, value->number ? "true" : "false");
        break;
    case CC_FIELD_STATUS:
        if (value->number == 0)
            cc_buffer_puts(out, "S_OK");
        else
            cc_buffer_printf(out, "0x%08" PRIx64, value->number);
        break;
    case CC_FIELD_ENUM:
        print_enum(out, type->members, value->number);
        break;
    case CC_FIELD_FLAGS:
        print_flags(out, type->members, value->number);
        break;
    case CC_FIELD_ADDRESS:
        cc_buffer_printf(out, "0x%" PRIx64, value->number);
        break;
    case CC_FIELD_SYMBOL:
        cc_print_symbol(out, trace, value->symbol);
        break;
    case CC_FIELD_THREAD:
        print_thread(out, trace, value->symbol, style);
        break;
    case CC_FIELD_OBJECT:
        print_object(out, trace, value, style);
        break;
    case CC_FIELD_TEXT:
        cc_print_quoted(out, value->bytes, value->number);
        break;
    case CC_FIELD_BYTES:
        cc_buffer_puts(out, "<");
        print_hex(out, value->bytes, value->number);
        cc_buffer_puts(out, ">");
        break;
    case CC_FIELD_GUID:
        print_guid(out, value);
        break;
    default:
        cc_buffer_printf(out, "%" PRIu64, value->number);
    }
}

static void print_array(cc_buffer *out, const cc_trace *trace, cc_field array, cc_style style)
{
    /* Of a stack, the canonical view shows the app's own frames. */
    bool app_only = style == CC_STYLE_CANONICAL && array.type->kind == CC_FIELD_OBJECT;
    const char *separator = "";
    cc_buffer_puts(out, "[");
    for (cc_value value; cc_field_next(&array, &value);) {
        if (app_only && !cc_trace_name_of(trace, value.symbol)->app)
            continue;
        cc_buffer_puts(out, separator);
        cc_print_value(out, trace, array.type, &value, style);
        separator = ", ";
    }
    cc_buffer_puts(out, "]");
}

static void print_field(cc_buffer *out, const cc_trace *trace, const cc_event *event,
                        const cc_field *field, cc_style style)
{
    cc_field_kind kind = field->type->kind;
    bool canonical = style == CC_STYLE_CANONICAL;
    if (kind == CC_FIELD_LISTING ||
        (canonical && (kind == CC_FIELD_ADDRESS || kind == CC_FIELD_VOLATILE)))
        return;
    cc_buffer_puts(out, " ");
    cc_buffer_puts(out, field->type->name);
    cc_buffer_puts(out, "=");
    if (field->type->is_array) {
        print_array(out, trace, *field, style);
    } else if (canonical && kind == CC_FIELD_OS_THREAD) {
        bool own = field->value.number == cc_trace_thread_of(trace, event->thread)->os_thread;
        cc_buffer_puts(out, own ? "self" : "other");
    } else {
        cc_print_value(out, trace, field->type, &field->value, style);
    }
}

static void print_listing(cc_buffer *out, const cc_field *field)
{
    cc_buffer_printf(out, "  %s:\n", field->type->name);
    const char *line = field->value.bytes;
    for (size_t left = field->value.number; left > 0;) {
        const char *newline = memchr(line, '\n', left);
        size_t size = newline ? (size_t)(newline - line) : left;
        cc_buffer_puts(out, "    ");
        cc_print_escaped(out, line, size);
        cc_buffer_puts(out, "\n");
        size += newline != NULL;
        line += size;
        left -= size;
    }
}

void cc_print_event(cc_buffer *out, const cc_trace *trace, const cc_event *event, cc_style style)
{
    const cc_event_type *type = &cc_event_types[event->id];
    cc_buffer_puts(out, type->name);
    for (unsigned i = 0; i < type->field_count; i++)
        print_field(out, trace, event, &event->fields[i], style);
    cc_buffer_puts(out, "\n");
    for (unsigned i = 0; i < type->field_count; i++) {
        if (type->fields[i].kind == CC_FIELD_LISTING)
            print_listing(out, &event->fields[i]);
    }
}
