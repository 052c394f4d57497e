#include "trace/render/json.h"

#include <inttypes.h>
#include <string.h>

#include "trace/format.h"
#include "trace/render/print.h"

void cc_json_next(cc_buffer *json)
{
    if (json->size > 0 && !strchr("[{", json->data[json->size - 1]))
        cc_buffer_puts(json, ", ");
}

void cc_json_open(cc_buffer *json)
{
    cc_json_next(json);
    cc_buffer_puts(json, "{");
}

static void add_key(cc_buffer *json, const char *key)
{
    cc_json_next(json);
    cc_buffer_printf(json, "\"%s\": ", key);
}

void cc_json_flag(cc_buffer *json, const char *key, bool value)
{
    add_key(json, key);
    cc_buffer_puts(json, value ? "true" : "false");
}

void cc_json_number(cc_buffer *json, const char *key, uint64_t number)
{
    add_key(json, key);
    cc_buffer_printf(json, "%" PRIu64, number);
}

void cc_json_text(cc_buffer *json, const char *key, cc_text text)
{
    add_key(json, key);
    cc_print_quoted(json, text.start, text.size);
}

void cc_json_text_or_null(cc_buffer *json, const char *key, cc_text text)
{
    add_key(json, key);
    if (text.size > 0)
        cc_print_quoted(json, text.start, text.size);
    else
        cc_buffer_puts(json, "null");
}

void cc_json_thread(cc_buffer *json, const cc_trace *trace, uint32_t thread)
{
    cc_buffer label = {0};
    cc_buffer_printf(&label, "t%" PRIu32 ":", thread);
    /* A thread can have counters and no events. */
    if (cc_map_get(&trace->thread_places, thread))
        cc_print_thread_role(&label, trace, thread);
    else
        cc_buffer_puts(&label, thread == CC_MAIN_THREAD ? "main" : "unnamed");
    cc_json_text(json, "thread", (cc_text){label.data, label.size});
    cc_buffer_free(&label);
}
