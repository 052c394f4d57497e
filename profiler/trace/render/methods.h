/* The methods of a call trace, numbered from 0 as they are met. One method can have several
 * symbols, as when its assembly is loaded twice, so symbols with one name are one method. */
#pragma once

#include <stdio.h>

#include "trace/hook_events.h"

typedef struct cc_method {
    uint32_t symbol;
    cc_buffer name;      /* as the text view shows it */
    cc_buffer quoted;    /* as a JSON string */
    bool dispatches;     /* it is part of the runtime's managed exception dispatcher */
    uint8_t roles;       /* bits from trace/roles.h */
    uint32_t resumption; /* the number of the method that stands for its resumptions, or 0 */
    size_t open;         /* its frames on the stack that is being followed */
    uint64_t calls;      /* for the view's own use */
} cc_method;

/* Start with `trace` set, and the rest zeroed. */
typedef struct cc_methods {
    const cc_trace *trace;
    cc_buffer items;           /* cc_method */
    cc_map by_symbol, by_name; /* to the method's number, from 1 */
    cc_map suspending;         /* the symbols of the functions that were seen to suspend */
    bool failed;
} cc_methods;

#define CC_NO_METHOD UINT32_MAX

/* The method's number; CC_NO_METHOD if memory ran out. */
uint32_t cc_method_for(cc_methods *methods, uint32_t symbol);
/* The number of a method of its own, "NAME (resumed)", so that no view takes a resumption for a
 * call. CC_NO_METHOD if memory ran out. */
uint32_t cc_resumption_of(cc_methods *methods, uint32_t method);
/* Valid until the next method is added. */
static inline cc_method *cc_method_at(const cc_methods *methods, uint32_t number)
{
    return &CC_ITEMS(&methods->items, cc_method)[number];
}
/* Returns false if memory ran out at any time. */
bool cc_methods_free(cc_methods *methods);

/* Writes the thread's name as a JSON string: "t1:main". */
void cc_put_thread_json(cc_methods *methods, uint32_t thread, FILE *out);
