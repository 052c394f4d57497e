/* Injection: the layer makes the runtime hostile in the one way that the process's plan names.
 *
 * A plan comes in the environment: its kind in CORCHECK_INJECT, and each of its arguments in
 * CORCHECK_INJECT_name. Each kind is an injector, in a file of its own. */
#pragma once

#include "layer/core/call.h"
#include "trace/counters.h"
#include "trace/format.h"

/* In the order of their coming. Only at CC_REQUEST_CHECKED is the thread inside cc_work_begin; at
 * the others it holds nothing of the layer's, and may block. errno is kept for the injector. */
typedef enum cc_point {
    CC_REQUEST_ARRIVES,  /* before any rule has looked at it */
    CC_REQUEST_CHECKED,  /* the rules have let it pass; the injector may withhold it */
    CC_REQUEST_RETURNED, /* unless withheld; before the layer notes and wraps its outputs */
    CC_REQUEST_LEAVES,   /* last of all, even if withheld */

    /* The first and the last come for a withheld callback too, which is one that only the layer
     * asked for. */
    CC_CALLBACK_ARRIVES,  /* before the layer has noted anything */
    CC_CALLBACK_ENTERS,   /* the subject is next, and gets the arguments as they are left */
    CC_CALLBACK_RETURNED, /* before the layer notes deaths, or Shutdown */
    CC_CALLBACK_LEAVES,
} cc_point;

typedef struct cc_injector {
    const char *kind;
    /* Reads the plan's arguments, before the subject is loaded. False if they are wrong. */
    bool (*start)(void);
    void (*at)(cc_point point, cc_call *call);
    struct cc_injector *next;
} cc_injector;

void cc_add_injector(cc_injector *injector);

#define CC_REGISTER_INJECTOR(injector)                                                             \
    __attribute__((constructor)) static void register_##injector(void)                             \
    {                                                                                              \
        cc_add_injector(&(injector));                                                              \
    }

/* For `start`: an argument of the plan; "" or 0 if it has none of that name. */
const char *cc_plan_text(const char *name);
uint64_t cc_plan_number(const char *name);

/* Counts one injection, with a line that tells the user what was done; keep to a few distinct
 * lines. Call it before doing the harm: the count outlasts a crash, and a run with none proves
 * nothing. */
void cc_inject_fired(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The counter with this meaning, made at its first use. If there is no room for it, the counter of
 * dropped counters; null without memory. Call it inside cc_work_begin. */
cc_counter *cc_inject_counter(cc_counter_meaning meaning);
void cc_inject_count(cc_counter *counter);

/* For the layer's wiring. */

extern const cc_injector *cc_active_injector;

/* Logs an error if the plan cannot be followed. */
void cc_inject_start(void);
void cc_inject_now(cc_point point, cc_call *call);

static inline void cc_inject(cc_point point, cc_call *call)
{
    if (cc_active_injector && call->chained)
        cc_inject_now(point, call);
}
