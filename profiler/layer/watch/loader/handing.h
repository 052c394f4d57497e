/* Follows the calls that a loader makes to a profiler object of an inner library. */
#pragma once

#include "api/api.h"

/* The object is new, and the library with this number made it. Nothing is done unless the object
 * has an interface that the layer knows. */
void cc_follow_object(IUnknown *object, unsigned library);
/* For an object that the loader has given to the runtime as its own. */
void cc_leave_object(IUnknown *object);

/* Any reference that the answer took is given back. Null if the object lacks the interface. */
void *cc_peek_interface(IUnknown *object, const GUID *iid);
