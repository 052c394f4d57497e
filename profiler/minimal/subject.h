/* The COM side of a small profiler, for the repros and the tests. It accepts any CLSID, and counts
 * its references. */
#pragma once

#include "api/api.h"

typedef struct subject_definition {
    ICorProfilerCallback11Vtbl callbacks; /* those left null succeed and do nothing */
    unsigned version;                     /* of the newest ICorProfilerCallback that it offers */
} subject_definition;

/* Each subject has this. It is called before the profiler is created; `version` starts as 11. */
void subject_define(subject_definition *subject, const GUID *clsid);

/* Null if the runtime does not have that interface. */
void *subject_query(void *object, const GUID *iid);

/* The default, for a subject that replaces it to call. */
HRESULT subject_query_interface(ICorProfilerCallback11 *self, const GUID *iid, void **object);
uint32_t subject_references(void);
