/* An app can pin an object and pass its address to the profiler, unseen by the layer. */
#pragma once

#include "api/api.h"

/* Whether the object is of a kind that apps pin: a string, or an array of value types. False if the
 * subject was never given its class. Do not ask during a collection. */
bool cc_is_pinnable(ICorProfilerInfo12 *info, ObjectID object);
