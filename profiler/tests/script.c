#include "script.h"

#include "base/map.h"
#include "base/pattern.h"
#include "log/symbols.h"
#include "trace/event.h"
#include "trace/writer.h"

static uint64_t hash(const char *name)
{
    uint64_t sum = 1;
    while (*name)
        sum = sum * 131 + (uint8_t)*name++;
    return sum;
}

static uint32_t give_name(uint32_t to, const char *name)
{
    cc_buffer text = {0};
    cc_buffer_puts(&text, name);
    cc_trace_name(to, !cc_starts_with(name, "System."), &text);
    cc_buffer_free(&text);
    return to;
}

uint32_t symbol(const char *name)
{
    static cc_map known;
    if (cc_map_get(&known, hash(name)) == 0)
        cc_map_put(&known, hash(name), give_name(cc_trace_new_symbol(), name));
    return (uint32_t)cc_map_get(&known, hash(name));
}

uintptr_t named_id(cc_id_kind kind, const char *name)
{
    give_name(cc_symbol(kind, hash(name), CC_EARLY), name);
    return hash(name);
}

void write_event(cc_event_id event, const uint64_t *numbers)
{
    cc_buffer fields = {0};
    while (*numbers != UINT64_MAX)
        cc_put_number(&fields, *numbers++);
    cc_trace_write(event, &fields);
    cc_buffer_free(&fields);
}
