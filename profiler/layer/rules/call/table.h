/* What each failure of each method means. It is generated from api/refusals.api. */
#pragma once

#include "layer/core/call.h"

typedef enum cc_harm {
    CC_HARM_NONE, /* an ordinary answer, which is no finding */
    CC_HARM_WARNING,
    CC_HARM_IF_ACTION, /* a query can be asked again elsewhere, but what was not done is lost */
    CC_HARM_ERROR,
} cc_harm;

typedef struct cc_refusal {
    const HRESULT *results;                  /* 0 ends the list; an empty one stands for any */
    bool (*applies)(const cc_call *request); /* may be null */
    cc_harm harm;
    cc_rule rule;
    bool bare;        /* the message names the method without its interface */
    const char *text; /* the cause, and perhaps a line with the cure */
} cc_refusal;

typedef struct cc_refusal_list {
    const cc_refusal *const *rows; /* null ends the list; its last row fits any failure */
    const cc_rule *rules;          /* those of the rows; CC_RULE_COUNT ends the list */
} cc_refusal_list;

typedef struct cc_named_value {
    const char *name; /* null ends a list */
    uint64_t value;
} cc_named_value;

/* `rows` is null for a method that returns no HRESULT. */
extern const cc_refusal_list cc_refusals[CC_METHOD_COUNT];
extern const cc_named_value cc_failure_names[];
extern const cc_named_value cc_flag_names[];
