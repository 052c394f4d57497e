/* The ways in which a correct request can fail, from profiler/api/failures.api. */
#pragma once

#include "layer/core/call.h"

typedef struct cc_failure_output {
    int index;
    const void *value; /* null if it stays unset, though the failure is late */
    size_t size;
    bool fills; /* each element of the array gets the value */
} cc_failure_output;

typedef struct cc_failure {
    cc_activity activity;
    const char *name; /* of the result; null ends the table */
    HRESULT result;
    bool late;    /* the call is made, and then spoilt */
    bool passing; /* its cause does not last */
    int output_count, callback_count;
    const cc_failure_output *outputs;
    const cc_activity *callbacks; /* the only ones in which it happens, if there are any */

    /* For a name that does not fit: the room that holds any real one, and two parameters. */
    uint32_t below;
    int text, length;
} cc_failure;

extern const cc_failure cc_failures[];

/* Whether the runtime could answer this request so. Call it once for each request to the failure's
 * method, from any site, before it is forwarded and inside cc_work_begin. */
bool cc_failure_fits(const cc_failure *failure, const cc_call *request);

/* A failure that is not late withholds the request here. A late one needs `finish` too, once the
 * runtime has answered. */
void cc_failure_begin(const cc_failure *failure, cc_call *request);
/* False if the runtime has refused the request, or cut the name, by itself. */
bool cc_failure_finish(const cc_failure *failure, cc_call *request);
