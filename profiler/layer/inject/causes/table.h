/* The ways in which a correct request can fail, from profiler/api/failures*.api. */
#pragma once

#include "layer/core/call.h"

typedef struct cc_failure cc_failure;

/* Whether a failure's cause could hold at this request. It runs inside cc_work_begin, before the
 * request is forwarded, and changes nothing that the subject can see. */
typedef bool cc_condition(const cc_failure *failure, const cc_call *request);

/* Begins the definition of one. */
#define CC_CONDITION(name)                                                                         \
    bool cc_if_##name(__attribute__((unused)) const cc_failure *failure,                           \
                      __attribute__((unused)) const cc_call *request)

typedef struct cc_failure_output {
    int index;
    const void *value; /* null if it stays unset, though the failure is late */
    size_t size;
    bool fills; /* each element of the array gets the value */
} cc_failure_output;

struct cc_failure {
    cc_activity activity;
    const char *kind; /* of the injector that uses it; "request" if only a test asks for it */
    const char *name; /* of the result; null ends the table */
    HRESULT result;
    cc_condition *const *conditions; /* null ends them */
    /* Calls the runtime's own method, for the conditions that need to. */
    HRESULT (*ask)(void *target, const uintptr_t *arguments);

    bool late;    /* the call is made, and then spoilt */
    bool partway; /* a stack walk is broken off */
    bool passing; /* its cause does not last */
    int output_count;
    const cc_failure_output *outputs;

    /* For a name that does not fit: the room that holds any real one, and two parameters. */
    uint32_t below;
    int text, length;
};

extern const cc_failure cc_failures[];

/* The first row of that kind for the method, with that result unless `name` is null; or null. */
const cc_failure *cc_find_failure(const char *kind, cc_activity activity, const char *name);

/* Whether the runtime could answer this request so. Call it inside cc_work_begin, before the
 * request is forwarded. */
bool cc_failure_fits(const cc_failure *failure, const cc_call *request);

/* A failure that is not late withholds the request here. A late one needs `finish` too. */
void cc_failure_begin(const cc_failure *failure, cc_call *request);
/* Call it at CC_REQUEST_LEAVES, so that the rules see only the runtime's own answer. False if the
 * runtime has refused the request, or cut the name, by itself. */
bool cc_failure_finish(const cc_failure *failure, cc_call *request);
