/* Injection: the layer makes the runtime hostile in the one way that the process's plan names.
 *
 * A plan comes in the environment: its kind in CORCHECK_INJECT, and each of its arguments in
 * CORCHECK_INJECT_name. Each kind is an injector, in a file of its own.
 *
 * The harness makes its plans from a survey: a run in which nothing is injected, and each injector
 * counts its openings. An opening is something that the subject does, and that the injector could
 * turn against it. */
#pragma once

#include "layer/core/injection.h"
#include "layer/inject/counters.h"

typedef struct cc_injector {
    const char *kind;
    /* Reads the plan's arguments, before the subject is loaded. False if they are wrong. */
    bool (*start)(void);
    cc_injection *at; /* null if it strikes only in the C library */
    /* Comes at every point of a survey, without `start`. It may be null, as may `start`. */
    void (*note_opening)(cc_point point, const cc_call *call);
    /* Takes the place of `start` in a survey, to intercept the C library. It may be null. */
    void (*start_survey)(void);
    struct cc_injector *next;
} cc_injector;

extern cc_injector *cc_injectors; /* in the order of their kinds */

void cc_add_injector(cc_injector *injector);

/* The arguments are the members of a cc_injector. */
#define CC_REGISTER_INJECTOR(...)                                                                  \
    __attribute__((constructor)) static void register_injector(void)                               \
    {                                                                                              \
        static cc_injector injector = {__VA_ARGS__};                                               \
        cc_add_injector(&injector);                                                                \
    }

/* For `start`: an argument of the plan; "" or 0 if it has none of that name. */
const char *cc_plan_text(const char *name);
uint64_t cc_plan_number(const char *name);
/* Finds the method that the argument names, without its interface. */
bool cc_plan_activity(const char *argument, bool is_api, cc_activity *found);
