/* Events as lines of text. */
#pragma once

#include "trace/reader.h"

typedef enum cc_style {
    CC_STYLE_FULL,
    CC_STYLE_CANONICAL, /* without what differs from run to run */
} cc_style;

/* "Name key=value ...", then any listings, indented; ends with a newline. */
void cc_print_event(cc_buffer *out, const cc_trace *trace, const cc_event *event, cc_style style);
/* One value that is not a listing. */
void cc_print_value(cc_buffer *out, const cc_trace *trace, const cc_field_type *type,
                    const cc_value *value, cc_style style);
/* "null" for symbol 0, and "?" for one that has no name. */
void cc_print_symbol(cc_buffer *out, const cc_trace *trace, uint32_t symbol);
/* What the canonical view calls the thread with this number. */
void cc_print_thread_role(cc_buffer *out, const cc_trace *trace, uint32_t thread);

/* Text from the app as valid UTF-8 that cannot start a line or command a terminal. */
void cc_print_escaped(cc_buffer *out, const char *text, size_t size);
/* The same in quotes, which is also a JSON string. */
void cc_print_quoted(cc_buffer *out, const char *text, size_t size);
