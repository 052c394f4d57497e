/* One call through the layer, in either direction. It lives in the forwarder's frame, and each
 * thread's calls in progress form a chain. */
#pragma once

#include "layer/core/method.h"

/* What a loader's inner libraries have done in a callback; see turn.h. */
typedef struct cc_handed {
    struct cc_turn *turn; /* in progress */
    uint64_t time;        /* of all the turns */
    /* By the stopwatch: the turns that were slow by themselves, the others, and the longest other.
     */
    uint64_t slow_time, quick_time, longest_time;
    uintptr_t longest_function;
    bool was_used; /* one of them had more than a stub, and did not answer E_NOTIMPL */
} cc_handed;

typedef struct cc_call {
    cc_activity activity;
    void *self;     /* the layer's object that was called */
    void *target;   /* the object that it stands for */
    uintptr_t site; /* the subject's code: where it called from, or the function being called */
    uintptr_t arguments[CC_MAX_ARGUMENTS]; /* as they will be forwarded */
    intptr_t result;
    bool withheld; /* it is not forwarded */
    bool answered; /* the layer has made the request on the subject's behalf, and set `result` */
    bool chained;  /* false if it interrupted the layer's own work, and so goes unchecked */

    struct cc_call *outer;
    uint64_t started;
    uint64_t measuring_time; /* spent on its stack, and so no part of its cost */
    /* Of a callback, in nanoseconds; see stopwatch.h. */
    uint64_t subjects_time, unsettled_time;
    bool stack_is_wiped; /* below a callback, so that its use can be measured */

    cc_handed handed;

    /* What is valid only during this callback. */
    FrameInfo frame_info;
    HookInfo hook_info;
    FunctionID hooked;

    /* Of an API call: a function and context that were replaced by the layer's. */
    uintptr_t subject_function;
    void *subject_context;
    bool opens_cursor;
    bool is_to_fail; /* an injector will spoil its answer */
} cc_call;

static inline const cc_method *cc_method_of(const cc_call *call)
{
    return &cc_methods[call->activity];
}

static inline const char *cc_call_name(const cc_call *call)
{
    return cc_activity_name(call->activity);
}

static inline HRESULT cc_result_of(const cc_call *call)
{
    return (HRESULT)call->result;
}

/* Whether a callback reached the subject, and the subject returned success. */
static inline bool cc_subject_succeeded(const cc_call *callback)
{
    return !callback->withheld && SUCCEEDED(cc_result_of(callback));
}

/* A loader may pass on one inner library's E_NOTIMPL, though another has used the callback. */
static inline bool cc_is_implemented(const cc_call *callback)
{
    return cc_result_of(callback) != E_NOTIMPL || callback->handed.was_used;
}

static inline bool cc_is_reference_call(const cc_call *call)
{
    return cc_is_reference_method(call->activity);
}

static inline bool cc_is_info_call(const cc_call *call)
{
    return cc_is_info_method(call->activity);
}

/* Tells apart findings about the arguments of the methods behind one call site. */
static inline uint64_t cc_argument_key(const cc_call *call, int index)
{
    return (uint64_t)call->activity * CC_MAX_ARGUMENTS + (uint64_t)index;
}

/* The call is not forwarded, and gives this result. */
static inline void cc_withhold(cc_call *call, HRESULT result)
{
    call->withheld = true;
    call->result = result;
}

/* How many values an argument holds: 1, or an array's length; 0 for a null pointer. */
static inline size_t cc_value_count(const cc_call *call, int index)
{
    const cc_parameter *parameter = &cc_method_of(call)->parameters[index];
    if (parameter->is_pointer && call->arguments[index] == 0)
        return 0;
    return parameter->length < 0 ? 1 : (uint32_t)call->arguments[parameter->length];
}

/* Whether an argument is null, and is not an array of no length. */
static inline bool cc_is_missing(const cc_call *call, int index)
{
    int length = cc_method_of(call)->parameters[index].length;
    return call->arguments[index] == 0 && (length < 0 || (uint32_t)call->arguments[length] > 0);
}

/* One of an argument's values, for a parameter that means an ID. */
uintptr_t cc_value_at(const cc_call *call, int index, size_t place);
