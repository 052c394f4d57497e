/* The com rules: the subject's references to the runtime's objects, and its own QueryInterface. */
#pragma once

#include "layer/core/wrapper.h"

/* Before a request. It also counts AddRef and Release. */
void cc_check_reference(cc_call *request);
/* When a request has returned an interface. */
void cc_com_acquired(const cc_call *request, cc_facet *facet);
/* After a request that may have begun a metadata enumeration. */
void cc_note_cursors(const cc_call *request);
/* After Shutdown. */
void cc_check_leaks(void);
/* For a library that has gone, and taken its pointers with it. */
void cc_forget_references(void);

/* Whether the subject's answer to a QueryInterface is an interface that can be used. Call this one
 * outside the layer's own work. */
bool cc_check_query_answer(IUnknown *subject, HRESULT result, const void *answer);
/* Asks the subject for what the runtime does not. It has said yes to `versions[newest]`. */
void cc_check_interfaces(IUnknown *subject, const GUID *const *versions, size_t newest);
