/* The objects that the subject gets in place of the runtime's.
 *
 * A runtime object has one family, with a facet for each of its interfaces, so COM identity is
 * kept. Families are never freed, which lets a stale pointer be recognised; one is used again when
 * the runtime uses its object's address again. */
#pragma once

#include <stdatomic.h>

#include "layer/core/call.h"

typedef struct cc_facet {
    const void *vtbl;
    IUnknown *real;
    struct cc_family *family;
} cc_facet;

typedef struct cc_family {
    cc_facet facets[CC_WRAPPED_COUNT];
    atomic_int references; /* that the subject holds */
    atomic_bool lent;      /* it came as a callback's argument, and needs no reference to be used */
    atomic_bool expired;   /* that callback has returned */
    atomic_bool escaped;   /* the subject also has it unwrapped, so our count may be wrong */
    _Atomic uintptr_t acquired_at, released_at; /* the latest call sites */
    _Atomic cc_activity acquired_by;
    struct cc_family *next;
} cc_family;

extern const void *const cc_wrapper_vtables[CC_WRAPPED_COUNT];

static inline cc_wrapped cc_kind_of(const cc_facet *facet)
{
    return (cc_wrapped)(facet - facet->family->facets);
}

bool cc_is_enumerator(cc_wrapped kind);
bool cc_is_wrapper(const IUnknown *object);
/* Replaces each wrapper among the request's inputs with the runtime's own object. */
void cc_unwrap_arguments(cc_call *request);

bool cc_returns_interface(cc_activity activity);
/* Where the argument at `index` holds an interface that the request has returned; or null. */
IUnknown **cc_returned_interface(const cc_call *request, int index);

/* Every family that was ever made, linked by `next`. */
cc_family *cc_families(void);
