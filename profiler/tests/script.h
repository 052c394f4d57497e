/* Ways for a script to log events when there is no runtime to ask for names. */
#pragma once

#include "log/describe.h"
#include "trace/event_id.h"

/* The symbol for a name, which is the app's unless it starts with "System.". */
uint32_t symbol(const char *name);
/* A live ID that has this name. */
uintptr_t named_id(cc_id_kind kind, const char *name);

/* EVENT(Name, fields...) writes an event from the numbers and symbols that encode its fields. */
#define EVENT(...) EVENT_WITH_END(__VA_ARGS__, UINT64_MAX)
#define EVENT_WITH_END(name, ...) write_event(CC_EVENT_##name, (const uint64_t[]){__VA_ARGS__})
void write_event(cc_event_id event, const uint64_t *numbers);
