/* What the layer has seen of each method's code: who compiled it, and what bodies it was given.
 * A method is its definition, whatever its instantiations. All is dropped when its module unloads.
 */
#pragma once

#include "base/buffer.h"
#include "layer/core/origin.h"
#include "layer/state/moment.h"

typedef struct cc_method_id {
    ModuleID module;
    mdMethodDef token;
} cc_method_id;

typedef struct cc_bytes {
    const uint8_t *start;
    size_t size;
} cc_bytes;

/* The native code that a method has had, and the ReJITs that were requested for it. */
typedef struct cc_method_past {
    bool compiled;
    FunctionID only_compiled; /* if just one of its FunctionIDs has been; otherwise 0 */
    bool precompiled;         /* its ReadyToRun code was used */
    bool rejit_requested;
    bool inliners_requested;
    bool has_inlined;     /* it was allowed to inline another method */
    cc_method_id inliner; /* the first caller that was allowed to inline it */
    cc_method_id latest_inliner;
} cc_method_past;

/* One call of ICorProfilerInfo::SetILFunctionBody. It does not change once it is `standing`. */
typedef struct cc_handover {
    cc_method_id method;
    const uint8_t *address; /* which the runtime keeps */
    cc_buffer copy;         /* of the body, as the layer last saw it */
    cc_origin origin;
    cc_moment moment;
    FunctionID compiling; /* if it came in this method's JITCompilationStarted */
    cc_method_past past;  /* at the time of the call */
    bool from_allocator;
    bool references_judged; /* the one change to a standing handover, under the lock */
    struct cc_handover *older;
    struct cc_handover *fallback; /* the one that was standing before it */
} cc_handover;

typedef struct cc_method_state {
    cc_method_past past;
    bool has_original; /* `original` was looked up; it is empty for a method that a profiler defined
                        */
    cc_bytes original;
    cc_handover *latest;   /* that the runtime took; the head of the list that owns them */
    cc_handover *standing; /* the latest that passed the rules */
    bool awaits_use;       /* `latest` came outside a callback, and was not yet a valid body */
    bool read_back;        /* GetILFunctionBody has given the subject the standing body */
    /* The body of the latest ReJIT, which is empty if it brought none. Read it under the lock. */
    cc_buffer rejit_body;
    cc_origin rejit_origin;
    bool compiled_before_rejit;
    bool refused_by_jit; /* the trace says so already, of the latest body */
} cc_method_state;

/* False for a dynamic method. */
bool cc_method_of_function(FunctionID function, cc_method_id *method);

/* The method's state, made if it is new, with the lock held until cc_methods_unlock. Call nothing
 * of the runtime's in between. */
cc_method_state *cc_method_lock(cc_method_id method);
void cc_methods_unlock(void);
/* The methods of a module, or with 0 of all, whose standing body has not had its references judged.
 */
cc_buffer cc_methods_with_unjudged_references(ModuleID module);
/* A copy, which is zeroed for an unknown method. */
cc_method_state cc_method_now(cc_method_id method);

/* The body that the method had before any rewrite. Call it before the first one is forwarded. */
cc_bytes cc_original_body(cc_method_id method);
/* From .NET 11 on, a P/Invoke is compiled like any method, but only ever from the runtime's IL. */
bool cc_is_pinvoke(cc_method_id method);

/* A copy of a body of the subject's. Free `bytes`. */
typedef struct cc_given_body {
    cc_buffer bytes;
    cc_origin origin;
    bool had_compiled; /* the method had been compiled from an earlier body */
} cc_given_body;

/* Whether the subject has tried to give any method a body. It costs nothing to ask. */
bool cc_has_given_bodies(void);
/* Whether the JIT would compile a body of the subject's that is not the original, for a ReJIT or
 * for the method's first version. `copy` may be null. */
bool cc_given_body_of(cc_method_id method, bool is_rejit, cc_given_body *copy);

static inline cc_bytes cc_bytes_of(const cc_buffer *buffer)
{
    return (cc_bytes){(const uint8_t *)buffer->data, buffer->size};
}

static inline bool cc_bytes_equal(cc_bytes a, cc_bytes b)
{
    return a.size == b.size &&
           (a.size == 0 || (a.start && b.start && memcmp(a.start, b.start, a.size) == 0));
}

static inline bool cc_is_same_method(cc_method_id a, cc_method_id b)
{
    return a.module == b.module && a.token == b.token;
}
