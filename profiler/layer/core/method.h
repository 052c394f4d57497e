/* What the API table says of each method, for the checks that apply to all of them. */
#pragma once

#include "api/api.h"
#include "layer/tables.h"
#include "log/symbols.h"

typedef enum cc_meaning {
    CC_MEANS_NOTHING,
    /* The IDs whose lives are followed. */
    CC_MEANS_DOMAIN,
    CC_MEANS_ASSEMBLY,
    CC_MEANS_MODULE,
    CC_MEANS_CLASS,
    CC_MEANS_FUNCTION,
    CC_MEANS_THREAD,
    CC_MEANS_HANDLE,

    CC_MEANS_OBJECT,
    CC_MEANS_FRAME_INFO,
    CC_MEANS_HOOK_INFO,
    CC_MEANS_INTERFACE,
    CC_MEANS_CURSOR, /* of a metadata enumeration */
} cc_meaning;

/* A set of meanings. */
#define CC_MEANING(name) (1U << CC_MEANS_##name)
#define CC_ANY_ID (2 * CC_MEANING(OBJECT) - CC_MEANING(DOMAIN))

typedef struct cc_parameter {
    const char *name;
    cc_meaning meaning; /* of the value, or of what it points to */
    cc_life life;
    bool is_pointer; /* that the receiver reads or writes through */
    bool is_output;
    bool required;     /* the runtime uses it without testing for null */
    bool tested;       /* the runtime refuses the call if it is null */
    bool may_be_zero;  /* an ID for which 0 has a meaning */
    bool names_target; /* an ID or a token that says what the call is about */
    int length;        /* for an array, the index of the parameter that is its length; else -1 */
    int filled;        /* of the output that says how many were written; or -1 */
    unsigned stride;   /* the size of what it points to, for IDs, tokens, GUIDs, callbacks; or 0 */
    const GUID *iid;   /* of an interface that is returned; null if the caller chooses it */
    int iid_from;      /* then, the index of the parameter by which it does */
} cc_parameter;

typedef struct cc_method {
    const char *name;     /* "Initialize", "ICorProfilerInfo::GetModuleInfo" */
    bool is_api;          /* the subject calls it, and the runtime implements it */
    bool is_action;       /* not a query: if it is refused, something does not happen */
    cc_wrapped interface; /* CC_WRAPPED_COUNT for a callback, and for the methods of IUnknown */
    unsigned slot;
    cc_activity goal; /* the first of the methods that are ways to do the same thing */
    COR_PRF_MONITOR
    flags;      /* if not 0, the subject gets the callback only if its mask has one of these */
    int status; /* the index of the parameter that says whether a load failed; or -1 */
    unsigned inputs, outputs; /* the sets of the parameters' meanings */
    int parameter_count;
    const cc_parameter *parameters;
} cc_method;

typedef struct cc_rule_entry {
    const char *id;
    bool is_error;
} cc_rule_entry;

typedef struct cc_wrapped_iid {
    const GUID *iid; /* null ends the list */
    cc_wrapped as;
} cc_wrapped_iid;

extern const cc_method cc_methods[CC_METHOD_COUNT];
extern const cc_rule_entry cc_rules[CC_RULE_COUNT];
extern const cc_wrapped_iid cc_wrapped_iids[];

static inline bool cc_is_followed(cc_meaning meaning)
{
    return meaning >= CC_MEANS_DOMAIN && meaning <= CC_MEANS_HANDLE;
}

/* The API's constants for "no parent" and "global", which stand where an ID would. */
static inline bool cc_is_placeholder(uintptr_t id)
{
    return id <= UINT32_MAX && id >= UINT32_MAX - 2;
}

static inline const char *cc_activity_name(cc_activity activity)
{
    return cc_methods[activity].name;
}

/* A method's name without its interface. */
static inline const char *cc_bare_name(cc_activity activity)
{
    const char *colon = strrchr(cc_activity_name(activity), ':');
    return colon ? colon + 1 : cc_activity_name(activity);
}

/* QueryInterface, AddRef or Release, which all wrapped interfaces share. */
static inline bool cc_is_reference_method(cc_activity activity)
{
    return activity == CC_API_IUnknown_QueryInterface || activity == CC_API_IUnknown_AddRef ||
           activity == CC_API_IUnknown_Release;
}

/* One of ICorProfilerInfo's own methods, in any version. */
static inline bool cc_is_info_method(cc_activity activity)
{
    return cc_methods[activity].interface == CC_WRAPPED_INFO;
}
