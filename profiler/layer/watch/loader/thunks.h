/* Functions of the layer's that take the place of an inner library's, or of a loader's. A thunk
 * goes into the vtable itself, so the object keeps its address, its fields and its type. */
#pragma once

#include "layer/core/inner.h"

/* As many integers as any callback takes. A function that takes fewer ignores the rest. */
typedef struct cc_thunk_call {
    uintptr_t arguments[13];
} cc_thunk_call;

typedef struct cc_thunk {
    intptr_t (*behaviour)(const struct cc_thunk *thunk, const cc_thunk_call *call);
    uintptr_t function; /* that it stands for */
    cc_inner *inner;
    unsigned library; /* whose object it belongs to */
    bool is_empty;    /* the function only returns a constant */
} cc_thunk;

/* The code of a thunk like `wanted`; or `wanted.function`, if that is one or there is no room. */
uintptr_t cc_thunk_for(cc_thunk wanted);
/* The function that the code stands for, or the code itself if it is no thunk. */
uintptr_t cc_without_thunk(uintptr_t code);
/* Whether some function went without. */
bool cc_thunks_ran_out(void);

/* Calls the function that the thunk stands for. */
intptr_t cc_thunk_forward(const cc_thunk *thunk, const cc_thunk_call *call);
