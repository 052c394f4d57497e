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
static uint64_t add(cc_methods *methods, uint32_t symbol)
{
    cc_method *method = cc_buffer_extend(&methods->items, sizeof *method);
    if (!method)
        return 0;
    const cc_name *name = cc_trace_name_of(methods->trace, symbol);
    method->symbol = symbol;
    cc_print_symbol(&method->name, methods->trace, symbol);
    if (name->text)
        cc_print_quoted(&method->quoted, name->text, name->size);
    else
        cc_buffer_puts(&method->quoted, "\"?\"");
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
        return add(methods, symbol);
    uint64_t key = hash_of(name), place;
    for (; (place = cc_map_get(&methods->by_name, key)) != 0; key++) {
        uint32_t other = cc_method_at(methods, (uint32_t)place - 1)->symbol;
        if (cc_trace_compare_names(methods->trace, symbol, other) == 0)
            return place;
    }
    place = add(methods, symbol);
    return cc_map_put(&methods->by_name, key, place) ? place : 0;
}

uint32_t cc_method_for(cc_methods *methods, uint32_t symbol)
{
    uint64_t key = (uint64_t)symbol + 1;
    uint64_t place = cc_map_get(&methods->by_symbol, key);
    if (place == 0) {
        place = find_by_name(methods, symbol);
        methods->failed |= place == 0 || !cc_map_put(&methods->by_symbol, key, place);
    }
    return (uint32_t)place - 1;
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

#define HOOKS(version)                                                                             \
    [CC_EVENT_FunctionEnter##version] = CC_WORD_ENTER,                                             \
    [CC_EVENT_FunctionLeave##version] = CC_WORD_LEAVE,                                             \
    [CC_EVENT_FunctionTailcall##version] = CC_WORD_TAILCALL

cc_word_tag cc_hook_of(cc_event_id event)
{
    static const cc_word_tag hooks[CC_EVENT_LIMIT] = {HOOKS(), HOOKS(2), HOOKS(3),
                                                      HOOKS(3WithInfo)};
    return hooks[event];
}
