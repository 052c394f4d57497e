/* Logs every managed thread's stack at intervals, if CORCHECK_SAMPLE_INTERVAL is set. */
#pragma once

#include "api/api.h"

/* The mask flags that it needs. */
COR_PRF_MONITOR cc_sampler_events(void);
bool cc_sampler_start(void);
void cc_sampler_stop(void);
