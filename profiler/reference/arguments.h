/* Logs the values that hooked methods take and return, if CORCHECK_ARGUMENTS is set. */
#pragma once

#include "api/api.h"

/* The mask flags that it needs. */
COR_PRF_MONITOR cc_arguments_events(void);
/* Call this before the hooks are registered. */
bool cc_arguments_start(ICorProfilerInfo12 *info);
