#include "trace/render/methods.h"

#include "base/pattern.h"
#include "trace/render/print.h"

static uint64_t hash_of(const cc_name *name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < name->size; i++)
        hash = (hash ^ (uint8_t)name->text[i]) * 0x100000001b3;
    return hash >> 2 | UINT64_C(1) << 62;
}

/* Returns its number from 1, or 0. */
static uint64_t add(cc_methods *methods, uint32_t symbol, const char *suffix)
{
    cc_method *method = cc_buffer_extend(&methods->items, sizeof *method);
    if (!method)
        return 0;
    const cc_name *name = cc_trace_name_of(methods->trace, symbol);
    method->symbol = symbol;
    cc_print_symbol(&method->name, methods->trace, symbol);
    cc_buffer_puts(&method->name, suffix);
    cc_buffer whole = {0};
    cc_buffer_append(&whole, name->text ? name->text : "?", name->text ? name->size : 1);
    cc_buffer_puts(&whole, suffix);
    cc_print_quoted(&method->quoted, whole.data, whole.size);
    methods->failed |= whole.failed;
    cc_buffer_free(&whole);
    const char *text = cc_buffer_text(&method->name);
    method->dispatches = cc_starts_with(text, "System.Runtime.EH::") ||
                         cc_starts_with(text, "System.Runtime.StackFrameIterator::");
    methods->failed |= method->name.failed || method->quoted.failed;
    return CC_COUNT(&methods->items, cc_method);
}

static uint64_t find_by_name(cc_methods *methods, uint32_t symbol)
{
    const cc_name *name = cc_trace_name_of(methods->trace, symbol);
    /* Two methods that the runtime would not name are still two. */
    if (!name->text)
        return add(methods, symbol, "");
    uint64_t key = hash_of(name), place;
    for (; (place = cc_map_get(&methods->by_name, key)) != 0; key++) {
        uint32_t other = cc_method_at(methods, (uint32_t)place - 1)->symbol;
        if (cc_trace_compare_names(methods->trace, symbol, other) == 0)
            return place;
    }
    place = add(methods, symbol, "");
    return cc_map_put(&methods->by_name, key, place) ? place : 0;
}

uint32_t cc_method_for(cc_methods *methods, uint32_t symbol)
{
    uint64_t key = (uint64_t)symbol + 1;
    uint64_t place = cc_map_get(&methods->by_symbol, key);
    if (place == 0) {
        place = find_by_name(methods, symbol);
        methods->failed |= place == 0 || !cc_map_put(&methods->by_symbol, key, place);
        if (place != 0)
            cc_method_at(methods, (uint32_t)place - 1)->roles |=
                cc_trace_name_of(methods->trace, symbol)->roles;
    }
    return (uint32_t)place - 1;
}

uint32_t cc_resumption_of(cc_methods *methods, uint32_t method)
{
    if (cc_method_at(methods, method)->resumption == 0) {
        uint64_t place = add(methods, cc_method_at(methods, method)->symbol, " (resumed)");
        methods->failed |= place == 0;
        cc_method_at(methods, method)->resumption = (uint32_t)place - 1;
    }
    return cc_method_at(methods, method)->resumption;
}

bool cc_methods_free(cc_methods *methods)
{
    for (uint32_t i = 0; i < CC_COUNT(&methods->items, cc_method); i++) {
        cc_buffer_free(&cc_method_at(methods, i)->name);
        cc_buffer_free(&cc_method_at(methods, i)->quoted);
    }
    cc_buffer_free(&methods->items);
    cc_map_free(&methods->by_symbol);
    cc_map_free(&methods->by_name);
    cc_map_free(&methods->suspending);
    return !methods->failed;
}

void cc_put_thread_json(cc_methods *methods, uint32_t thread, FILE *out)
{
    const cc_trace *trace = methods->trace;
    const cc_name *name = cc_trace_name_of(trace, cc_trace_thread_of(trace, thread)->symbol);
    cc_buffer text = {0}, quoted = {0};
    cc_buffer_printf(&text, "t%u:", (unsigned)thread);
    if (thread != CC_MAIN_THREAD && name->size > 0)
        cc_buffer_append(&text, name->text, name->size);
    else
        cc_print_thread_role(&text, trace, thread);
    cc_print_quoted(&quoted, text.data, text.size);
    (void)fputs(cc_buffer_text(&quoted), out);
    methods->failed |= text.failed || quoted.failed;
    cc_buffer_free(&text);
    cc_buffer_free(&quoted);
}
