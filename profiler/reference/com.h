/* The COM objects through which the runtime creates the profiler. */
#pragma once

#include "api/api.h"
#include "os/thread.h"

/* A library's one export. */
CC_EXPORT HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object);

/* Opens the trace that CORCHECK_TRACE names, if it names one and that is not open yet. */
bool cc_open_trace(void);

/* DllGetClassObject for a library whose CLSID is `own`. */
HRESULT cc_get_class_object(const GUID *own, const GUID *clsid, const GUID *iid, void **object);
