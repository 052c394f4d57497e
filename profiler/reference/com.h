/* The COM objects through which the runtime creates the profiler. */
#pragma once

#include "api/api.h"
#include "os/thread.h"

/* A library's one export. */
CC_EXPORT HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object);

/* DllGetClassObject for a library whose CLSID is `own`. */
HRESULT cc_get_class_object(const GUID *own, const GUID *clsid, const GUID *iid, void **object);
